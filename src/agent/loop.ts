// The loop: ask the model, do what it calls for, and show it the results, until it has an answer.
import { Cancelled } from '../core/errors.ts';
import { count } from '../core/words.ts';
import type { ToolCall } from '../model/model.ts';
import type { ChatRecord, Thread } from './chats.ts';
import type { ModelSession } from './model/model-session.ts';
import { Batch } from './tool-calls.ts';
import type { Workspace } from './tools/tool.ts';

export interface Worker {
  thread: Thread;
  engine: ModelSession;
  about: string;
  place: Workspace;
  mostSteps: number;
}

export interface Ending {
  answer: string;
  /** Why it ended without one. */
  stop?: string;
}

const MOST_REPEATS = 3;
const MOST_CALLS = 30;

const keyOf = ({ name, arguments: given }: ToolCall): string => `${name} ${given}`;

export async function work({ thread, engine, about, place, mostSteps }: Worker): Promise<Ending> {
  const add = (entry: ChatRecord): void => {
    thread.entries.push(entry);
    place.turn.save();
  };
  const onBreak = (content: string): void => add({ role: 'assistant', content });
  /** The calls since the last change to a file. */
  let made: string[] = [];
  for (let step = 0; step < mostSteps; step++) {
    const {
      text,
      calls: all,
      areFenced,
      echo,
    } = await engine.reply(thread, { about, tools: place.tools }, place.signal, onBreak);
    const times = (call: ToolCall): number => made.filter((key) => key === keyOf(call)).length;
    // A model that quotes the command which it has just run is explaining, not asking for it again.
    const calls = all.filter((call) => !areFenced || times(call) === 0).slice(0, MOST_CALLS);
    const isStuck = calls.some((call) => times(call) >= MOST_REPEATS);
    add({ role: 'assistant', content: text, calls: calls.length > 0 && !isStuck ? calls : undefined, echo });
    if (isStuck)
      return {
        answer: text,
        stop: 'Drift stopped the model, because it repeats the same call with nothing changed in between.',
      };
    if (calls.length === 0)
      return text.trim() ? { answer: text } : { answer: '', stop: 'The model gave an empty reply.' };
    made.push(...calls.map(keyOf));
    const { changes } = place.turn;
    await new Batch(calls, place, ({ id, name }, done, { text: content }) =>
      add({ role: 'tool', content, answers: { id, name }, step: done }),
    ).run();
    if (place.turn.changes > changes) made = made.filter((key) => calls.some((call) => keyOf(call) === key));
    if (place.signal.aborted) throw new Cancelled();
  }
  return {
    answer: '',
    stop: `The model has reached its limit of ${count(mostSteps, 'step')} (the setting max_steps). Say "go on" for more.`,
  };
}
