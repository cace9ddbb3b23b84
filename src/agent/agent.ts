// The loop: ask the model, do what it calls for, and show it the results, until it has an answer.
import { Cancelled, DriftError, errorSentence } from '../core/errors.ts';
import { count } from '../core/words.ts';
import { isDirectory } from '../effects/locate.ts';
import { projectRoot } from '../effects/world.ts';
import type { Model, ToolCall } from '../model/model.ts';
import type { CarriedState } from '../runner/shell.ts';
import type { Session } from '../workflow/front.ts';
import { unattended } from '../workflow/unattended.ts';
import { Batch } from './batch.ts';
import { type Chat, type Entry, saveChat } from './chats.ts';
import { Engine } from './engine.ts';
import type { AgentFront } from './events.ts';
import { withAttachments } from './prompt.ts';
import type { Workplace } from './tools/tool.ts';

const MOST_REPEATS = 3;
const MOST_CALLS = 30;

const keyOf = ({ name, arguments: given }: ToolCall): string => `${name} ${given}`;

export class Agent {
  readonly chat: Chat;
  readonly root: string;
  readonly session: Session;
  private readonly front: AgentFront;
  private engine: Engine | undefined;
  private shell: CarriedState;

  constructor(chat: Chat, session: Session, front: AgentFront) {
    this.chat = chat;
    this.front = front;
    this.session = unattended(session, (text) => this.notice(text));
    this.root = projectRoot(session.world);
    this.shell = { cwd: session.world.cwd, env: process.env, functions: [], definitions: '' };
  }

  async use(model: Model): Promise<void> {
    this.engine = new Engine(model, await model.abilities(), this, this.front);
  }

  /** Tells the model of something that happened outside the conversation. */
  note(text: string): void {
    this.add({ role: 'user', content: `(${text})`, typed: '' });
  }

  /** One turn. Failures and a cancellation are reported as events. */
  async respond(typed: string, signal: AbortSignal): Promise<void> {
    this.front.emit({ type: 'user', text: typed });
    try {
      const engine = this.engine;
      if (!engine) throw new DriftError('No model is connected.');
      const place = this.workplace(typed, engine.room, signal);
      const content = withAttachments(typed, place.session.world, place.room, (text) => this.notice(text));
      if (!engine.canHold(content))
        throw new DriftError(
          `That message is too long for ${engine.model.name}.`,
          'Put the text in a file, and name that.',
        );
      this.add({ role: 'user', content, typed });
      await this.work(engine, place);
    } catch (error) {
      if (error instanceof Cancelled || signal.aborted) this.notice('Cancelled.');
      else this.front.emit({ type: 'error', text: errorSentence(error) });
    }
  }

  private notice(text: string): void {
    this.front.emit({ type: 'notice', text });
  }

  private add(entry: Entry): void {
    this.chat.entries.push(entry);
    try {
      saveChat(this.chat);
    } catch (error) {
      this.notice(`The conversation could not be saved (${errorSentence(error)}).`);
    }
  }

  private workplace(query: string, room: number, signal: AbortSignal): Workplace {
    const agent = this;
    return {
      root: this.root,
      front: this.front,
      query,
      room,
      signal,
      // A command or an undo may have removed the folder that the shell was in.
      get shell() {
        return isDirectory(agent.shell.cwd) ? agent.shell : { ...agent.shell, cwd: agent.root };
      },
      set shell(state) {
        agent.shell = state;
      },
      get session() {
        const { cwd, env, functions } = this.shell;
        const habits = { aliases: {}, globalAliases: {}, functions, literalHash: false, unusualGlobs: false };
        return {
          ...agent.session,
          world: { ...agent.session.world, cwd, env, habits: functions.length > 0 ? habits : undefined },
        };
      },
    };
  }

  private async work(engine: Engine, place: Workplace): Promise<void> {
    const { max_steps: mostSteps } = this.session.settings;
    /** The calls since the last change to a file. */
    let made: string[] = [];
    for (let step = 0; step < mostSteps; step++) {
      const onBreak = (content: string): void => this.add({ role: 'assistant', content });
      const { text, calls: all, areFenced } = await engine.reply(this.chat, place.signal, onBreak);
      const times = (call: ToolCall): number => made.filter((key) => key === keyOf(call)).length;
      // A model that quotes the command which it has just run is explaining, not asking for it again.
      const calls = all.filter((call) => !areFenced || times(call) === 0).slice(0, MOST_CALLS);
      const isStuck = calls.some((call) => times(call) >= MOST_REPEATS);
      this.add({ role: 'assistant', content: text, calls: calls.length > 0 && !isStuck ? calls : undefined });
      if (isStuck) return this.notice(`Stopped: the model repeats the same call, with nothing changed in between.`);
      if (calls.length === 0) return text.trim() ? undefined : this.notice('The model gave an empty reply.');
      made.push(...calls.map(keyOf));
      await new Batch(calls, place, (call, done, { text: content, run }) => {
        if (run) made = made.filter((key) => calls.some((other) => keyOf(other) === key));
        this.add({ role: 'tool', content, answers: { id: call.id, name: call.name }, step: done, run });
      }).run();
      if (place.signal.aborted) throw new Cancelled();
    }
    this.notice(`Stopped at the limit of ${count(mostSteps, 'step')} (max_steps). Say "go on" for more.`);
  }
}
