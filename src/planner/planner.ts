import type { Settings } from '../config/schema.ts';
import type { Context } from '../context/context.ts';
import { DriftError } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { clipped } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import { chatUntilCircles } from '../model/circles.ts';
import type { Message, Model } from '../model/model.ts';
import { type Candidate, examine } from './examine.ts';
import {
  FIXED_EXAMPLES,
  openingMessages,
  REPLY_SCHEMA,
  type ReplyFormat,
  replyFor,
  replyFormat,
  stableMessages,
} from './prompt.ts';
import type { Recipe } from './recipes.ts';
import { commandSoFar, readPlan, Unreadable } from './reply.ts';

export interface PlanningTask {
  request: string;
  context: Context;
  world: World;
  /** The plan is for `drift find`, which runs only what is proved read-only. */
  searchOnly: boolean;
  /** The failed command that the request is to correct. */
  corrects?: string | undefined;
  /** The exchange that the request points back at. */
  earlier?: Recipe | undefined;
  instructions: string;
  onCommand?(soFar: string): void;
}

export interface Attempt {
  text: string;
  candidate?: Candidate;
  /** Why there is no candidate. It completes "The reply …". */
  fault?: string;
}

/** What one attempt adds to the conversation. */
export interface Approach {
  /** Shown as earlier exchanges, which a small model varies. */
  recipes: Recipe[];
  /** Shown beside the request, where it mostly keeps it. */
  hint?: Recipe | undefined;
  followUp: Message[];
  temperature?: number;
}

const MOST_TOKENS: Record<ReplyFormat, number> = { text: 200, json: 700 };
/** No further attempt starts after this long. */
const REPAIR_MS = 12_000;

const PLAIN: Approach = { recipes: [], followUp: [] };

const weightOf = ({ doubts }: Candidate): number => doubts.reduce((sum, { weight }) => sum + weight, 0);

/** One request's conversation with the model. */
export class Planner {
  private readonly model: Model;
  private readonly settings: Settings;
  private readonly task: PlanningTask;
  private readonly format: ReplyFormat;
  /** The user's answers and revisions, with the replies that they follow. */
  private readonly turns: Message[] = [];
  private said: string;

  constructor(model: Model, settings: Settings, task: PlanningTask) {
    this.model = model;
    this.settings = settings;
    this.task = task;
    this.format = replyFormat(model, settings);
    // The words of a failed command are no details that its correction has to keep.
    this.said = task.corrects ? '' : task.request;
  }

  /** Asks until an answer is clean, within bounds of number and time, and returns the best. It never makes a plan up. */
  async propose(): Promise<Candidate> {
    const situation = {
      ...this.task,
      revised: this.turns.length > 0,
      format: this.format,
      remote: this.model.remoteHost !== undefined,
      skip: this.settings.skip,
    };
    // A model that can carry JSON knows the everyday commands, and its first answer need not wait for a search.
    const first = this.format === 'text' ? (await import('./approach.ts')).approachAfter([], situation) : PLAIN;
    const attempts = [await this.attempt(first)];
    const deadline = Date.now() + REPAIR_MS;
    // Among equals the earliest wins.
    const candidates = (): Candidate[] =>
      attempts.flatMap(({ candidate }) => candidate ?? []).sort((a, b) => weightOf(a) - weightOf(b));
    const goesOn = (): boolean => {
      const [best] = candidates();
      return best
        ? best.doubts.length > 0 && attempts.length < this.settings.attempts && Date.now() < deadline
        : attempts.length < 2;
    };
    while (goesOn()) {
      const approach = (await import('./approach.ts')).approachAfter(attempts, situation);
      // A server that fails now takes nothing from the answer that is already there.
      const attempt = await this.attempt(approach).catch((error: unknown) => {
        if (candidates().length === 0 || !(error instanceof DriftError)) throw error;
      });
      if (!attempt) break;
      attempts.push(attempt);
    }
    const [best] = candidates();
    if (best) return best;
    throw new DriftError(
      `${this.model.name} gave no usable command in two tries: its reply ${attempts.at(-1)?.fault}.`,
      'Say it another way, with the real names, or choose a stronger model with DRIFT_MODEL.',
    );
  }

  /** Goes on from `plan` with the user's answer to its questions, or with a change to it. */
  continueFrom(plan: Plan, words: string): Promise<Candidate> {
    const questions = plan.clarification_needed?.map(({ question }) => question).join(' ');
    // A revision can overrule any detail of what was said before, so the command is held to the new words alone.
    this.said = questions ? `${this.said}\n${words}` : `then ${words}`;
    this.turns.push(
      { role: 'assistant', content: questions ?? replyFor(commandsOf(plan), this.format) },
      { role: 'user', content: questions ? words : `Change that command: ${words}` },
    );
    return this.propose();
  }

  private async attempt({ recipes, hint, followUp, temperature }: Approach): Promise<Attempt> {
    const { onCommand, world } = this.task;
    const opening = openingMessages(
      { ...this.task, recipes, hint, shell: world.shell === 'zsh' ? 'zsh' : 'bash' },
      this.format,
    );
    const { text, finished } = await chatUntilCircles(this.model, {
      messages: [...opening, ...this.turns, ...followUp],
      stableMessages: stableMessages(this.format),
      schema: this.format === 'json' ? REPLY_SCHEMA : undefined,
      maxTokens: MOST_TOKENS[this.format],
      temperature: temperature ?? this.settings.temperature,
      topP: this.settings.top_p,
      onText: onCommand && ((soFar) => onCommand(commandSoFar(soFar))),
    });
    if (!finished) return { text: clipped(text, 300), fault: 'was cut off before its end' };
    try {
      return {
        text,
        candidate: await examine(readPlan(text, this.format), {
          ...this.task,
          said: this.said,
          settings: this.settings,
          examples: [...FIXED_EXAMPLES, ...recipes, ...(hint ? [hint] : [])],
          isSmall: this.format === 'text',
          tries: this.settings.trial === 'always' || (this.settings.trial === 'auto' && this.format === 'text'),
        }),
      };
    } catch (error) {
      if (error instanceof Unreadable) return { text: clipped(text, 600), fault: error.message };
      throw error;
    }
  }
}
