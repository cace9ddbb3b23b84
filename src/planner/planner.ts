import type { Settings } from '../config/schema.ts';
import type { Context } from '../context/context.ts';
import { DriftError } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import type { Reporter } from '../core/reporter.ts';
import { clipped } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import { chatUntilRepetition } from '../model/middleware/repetition.ts';
import { isSmall, type Message, type Model, type Reply, type Token } from '../model/model.ts';
import { type Choice, choose, isSettled } from './choose.ts';
import { confidenceOf, forksOf, unsureDoubts } from './confidence.ts';
import { type Candidate, type CheckedPlan, examine } from './examine.ts';
import {
  answerMessages,
  type Manner,
  mannerOf,
  REPLY_SCHEMA,
  type ReplyFormat,
  requestMessages,
  revisionMessages,
  standingMessages,
} from './prompt.ts';
import { type Recipe, recipesNear } from './recipes.ts';
import { commandSoFar, readPlan, Unreadable } from './reply.ts';

export interface PlanningTask<Reading extends CheckedPlan> {
  request: string;
  context: Context;
  world: World;
  /** The plan is for `drift find`, which runs only what is proved read-only. */
  searchOnly: boolean;
  /** The failed command that the request is to correct. */
  corrects?: string | undefined;
  /** The exchange that the request points back at. */
  earlier?: Recipe | undefined;
  reporter: Reporter;
  check(plan: Plan): Reading;
  onCommand?(soFar: string): void;
}

export interface Attempt<Reading extends CheckedPlan = CheckedPlan> {
  text: string;
  /** Where the engine tells how likely each was. */
  tokens?: Token[] | undefined;
  candidate?: Candidate<Reading>;
  /** Why there is no candidate. It completes "The reply …". */
  fault?: string;
}

/** How one attempt differs from the first. */
interface Approach {
  followUp?: Message[];
  /** The reply starts with these. */
  start?: Token[];
  temperature?: number;
  omitsInstructions?: boolean;
  /** The attempt is made unseen, beside an answer that may be on the screen, and this ends it. */
  signal?: AbortSignal | undefined;
}

/** For a caller that shows an answer before the attempts are over. */
export interface Interim<Reading extends CheckedPlan> {
  /** Called with the best so far, before each further attempt, and before the first answer's trial if that only reads. */
  onChoice(choice: Choice<Reading>): void;
  signal: AbortSignal;
}

const MOST_TOKENS: Record<ReplyFormat, number> = { text: 200, json: 700 };
/** No further attempt starts after this long. */
const REPAIR_MS = 12_000;
const ANOTHER_SAMPLE = 0.5;

export class NoUsableCommand extends DriftError {}

/** One request's conversation with the model. */
export class Planner<Reading extends CheckedPlan> {
  private readonly model: Model;
  private readonly settings: Settings;
  private readonly task: PlanningTask<Reading>;
  private readonly manner: Manner;
  /** The request, and then the user's answers and revisions with the replies that they follow. */
  private readonly turns: Message[];
  private said: string;
  private isRevised = false;
  private revises: string | undefined;

  constructor(model: Model, settings: Settings, task: PlanningTask<Reading>) {
    const { context, request, earlier, corrects } = task;
    this.model = model;
    this.settings = settings;
    this.task = task;
    this.manner = mannerOf(model, settings);
    const recipes = settings.skip.includes('recipes') ? [] : recipesNear(request, context.card.tools);
    this.turns = requestMessages(this.manner, {
      ...task,
      ...context,
      samples: settings.skip.includes('samples') ? [] : context.samples,
      examples: earlier ? [...recipes, earlier] : recipes,
    });
    // The words of a failed command are no details that its correction has to keep.
    this.said = corrects ? '' : request;
  }

  /** Asks until an answer is settled, within bounds of number and time, and returns the best. It never makes a plan up. */
  async propose(interim?: Interim<Reading>): Promise<Choice<Reading>> {
    const attempts = [await this.attempt({}, interim)];
    const deadline = Date.now() + REPAIR_MS;
    const hasCandidate = (): boolean => attempts.some(({ candidate }) => candidate);
    const goesOn = (): boolean =>
      hasCandidate()
        ? !isSettled(attempts, isSmall(this.model)) && attempts.length < this.settings.attempts && Date.now() < deadline
        : attempts.length < 2;
    while (goesOn() && !interim?.signal.aborted) {
      const soFar = choose(attempts, isSmall(this.model));
      if (soFar) interim?.onChoice(soFar);
      const approach = { ...(await this.approachAfter(attempts)), signal: soFar && interim?.signal };
      // A server that fails now takes nothing from the answer that is already there.
      const attempt = await this.attempt(approach).catch((error: unknown) => {
        if (!soFar || !(error instanceof DriftError || interim?.signal.aborted)) throw error;
      });
      if (!attempt) break;
      attempts.push(attempt);
    }
    const choice = choose(attempts, isSmall(this.model));
    if (choice) return choice;
    throw new NoUsableCommand(
      `${this.model.name} gave no usable command in two tries: its reply ${attempts.at(-1)?.fault}.`,
      'Say it another way, with the real names, or choose a stronger model with DRIFT_MODEL.',
    );
  }

  /** Goes on from `plan` with the user's answer to its questions, or with a change to it. */
  continueFrom(plan: Plan, words: string, interim?: Interim<Reading>): Promise<Choice<Reading>> {
    const questions = plan.clarification_needed?.map(({ question }) => question).join(' ');
    // A revision can overrule any detail of what was said before, so the command is held to the new words alone.
    this.said = questions ? `${this.said}\n${words}` : words;
    this.isRevised = true;
    this.revises = questions ? undefined : commandsOf(plan).join('\n');
    this.turns.push(
      ...(questions
        ? answerMessages(this.manner, questions, words)
        : revisionMessages(this.manner, commandsOf(plan), words)),
    );
    return this.propose(interim);
  }

  /** A small model repeats an answer that it is shown, so it starts afresh. A larger one is told its fault. */
  private async approachAfter(attempts: Attempt[]): Promise<Approach> {
    const [first, last] = [attempts[0], attempts.at(-1)] as [Attempt, Attempt];
    // The taught model uses a program that the instructions name even where that cannot do the job, and is then unsure.
    const mayBeMisled =
      this.manner.isTaught && this.settings.instructions && unsureDoubts(first.tokens ?? [], []).length > 0;
    const beforeForks = mayBeMisled ? 2 : 1;
    if (attempts.length < beforeForks) return { omitsInstructions: true };
    const start = this.model.continues ? forksOf(first.tokens ?? [])[attempts.length - beforeForks] : undefined;
    if (start) return { start };
    if (isSmall(this.model) && (last.candidate || this.manner.isTaught))
      return { temperature: ANOTHER_SAMPLE + attempts.length / 5 };
    const { faultNamed } = await import('./repair.ts');
    const situation = { isRevised: this.isRevised, isRemote: this.model.remoteHost !== undefined };
    return { followUp: faultNamed(last, { ...situation, request: this.task.request, skip: this.settings.skip }) };
  }

  private async ask({ followUp = [], start = [], temperature, omitsInstructions, signal }: Approach): Promise<Reply> {
    const { model, manner, settings, task } = this;
    const instructions = omitsInstructions ? '' : settings.instructions;
    const standing = standingMessages(manner, task.context, task.world.shell, { ...settings, instructions });
    const onCommand = signal ? undefined : task.onCommand;
    const begun = start.map(({ text }) => text).join('');
    // A token without text ends a reply.
    if (start.at(-1)?.text === '') return { text: begun, tokens: start, finished: true };
    const reply = await chatUntilRepetition(model, {
      messages: [
        ...standing,
        ...this.turns,
        ...followUp,
        ...(begun ? [{ role: 'assistant' as const, content: begun }] : []),
      ],
      stableMessages: standing.length,
      asTaught: manner.isTaught,
      withLogprobs: isSmall(model) && manner.format === 'text' && !settings.skip.includes('chances'),
      schema: manner.format === 'json' ? REPLY_SCHEMA : undefined,
      maxTokens: MOST_TOKENS[manner.format],
      temperature: temperature ?? settings.temperature,
      topP: settings.top_p,
      signal,
      isWatched: signal !== undefined,
      onText: onCommand && ((soFar) => onCommand(commandSoFar(begun + soFar))),
    });
    return { ...reply, text: begun + reply.text, tokens: reply.tokens && [...start, ...reply.tokens] };
  }

  private async attempt(approach: Approach, interim?: Interim<Reading>): Promise<Attempt<Reading>> {
    const { settings, task } = this;
    const { text, tokens, finished } = await this.ask(approach);
    if (tokens) task.reporter.detail(`Confidence ${confidenceOf(tokens).toFixed(3)}: ${clipped(text, 300)}`);
    if (!finished) return { text: clipped(text, 300), tokens, fault: 'was cut off before its end' };
    try {
      const tries = settings.trial === 'always' || (settings.trial === 'auto' && isSmall(this.model));
      const candidate = await examine(readPlan(text, this.manner.format), {
        ...task,
        said: this.said,
        revises: this.revises,
        settings,
        tries,
        isSmall: isSmall(this.model),
        signal: approach.signal ?? interim?.signal,
        onUntried: (untried) => {
          const choice = interim && choose([{ text, tokens, candidate: untried }], isSmall(this.model));
          if (choice) interim?.onChoice(choice);
        },
      });
      // An answer whose trial was cut short must not pass for a better one.
      approach.signal?.throwIfAborted();
      if (approach.omitsInstructions) candidate.doubts.push({ kind: 'without-instructions' });
      return { text, tokens, candidate };
    } catch (error) {
      if (error instanceof Unreadable) return { text: clipped(text, 600), tokens, fault: error.message };
      throw error;
    }
  }
}
