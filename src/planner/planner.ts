import type { Settings } from '../config/schema.ts';
import type { Context } from '../context/context.ts';
import { DriftError } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { clipped } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import type { Message, Model } from '../model/model.ts';
import { check } from '../safety/check.ts';
import { fatalFault } from './faults.ts';
import { openingMessages, REPLY_SCHEMA, type ReplyFormat, replyFor, replyFormat } from './prompt.ts';
import { commandSoFar, readPlan, Unreadable } from './reply.ts';

export interface PlanningTask {
  request: string;
  context: Context;
  world: World;
  /** The plan is for `drift find`, which runs only what is proved read-only. */
  searchOnly: boolean;
  onCommand?(soFar: string): void;
}

interface Attempt {
  text: string;
  plan?: Plan;
  /** Completes "The reply …". A plan with a fault is still worth showing. */
  fault?: string;
}

const MOST_TOKENS: Record<ReplyFormat, number> = { text: 200, json: 700 };

/** One request's conversation with the model. */
export class Planner {
  private readonly model: Model;
  private readonly settings: Settings;
  private readonly task: PlanningTask;
  private readonly format: ReplyFormat;
  private readonly messages: Message[];
  /** All that the user has said, in which a seeming placeholder is a real name. */
  private said: string;

  constructor(model: Model, settings: Settings, task: PlanningTask) {
    this.model = model;
    this.settings = settings;
    this.task = task;
    this.format = replyFormat(model, settings);
    this.messages = openingMessages({ ...task, shell: task.world.shell === 'zsh' ? 'zsh' : 'bash' }, this.format);
    this.said = `${task.request}\n${task.context.piped}`;
  }

  /** Asks, and asks once more with the fault named. It never makes a plan up. */
  async propose(): Promise<Plan> {
    const first = await this.attempt(this.messages);
    if (first.plan && !first.fault) return first.plan;
    const second = await this.attempt([
      ...this.messages,
      { role: 'assistant', content: clipped(first.text, 600) },
      { role: 'user', content: `That reply ${first.fault}. Answer again: ${this.task.request}` },
    ]);
    const plan = second.plan ?? first.plan;
    if (plan) return plan;
    throw new DriftError(
      `${this.model.name} gave no usable command in two tries: its reply ${second.fault}.`,
      'Say it another way, with the real names, or choose a stronger model with DRIFT_MODEL.',
    );
  }

  /** Goes on from `plan` with the user's answer to its questions, or with a change to it. */
  continueFrom(plan: Plan, words: string): Promise<Plan> {
    const questions = plan.clarification_needed?.map(({ question }) => question).join(' ');
    this.said += `\n${words}`;
    this.messages.push(
      { role: 'assistant', content: questions ?? replyFor(commandsOf(plan), this.format) },
      { role: 'user', content: questions ? words : `Change that command: ${words}` },
    );
    return this.propose();
  }

  private async attempt(messages: Message[]): Promise<Attempt> {
    const { onCommand } = this.task;
    const { text, finished } = await this.model.chat({
      messages,
      schema: this.format === 'json' ? REPLY_SCHEMA : undefined,
      maxTokens: MOST_TOKENS[this.format],
      temperature: this.settings.temperature,
      topP: this.settings.top_p,
      onText: onCommand && ((soFar) => onCommand(commandSoFar(soFar))),
    });
    if (!finished) return { text, fault: 'was cut off before its end' };
    try {
      return { text, ...this.judge(readPlan(text, this.format)) };
    } catch (error) {
      if (error instanceof Unreadable) return { text, fault: error.message };
      throw error;
    }
  }

  private judge(plan: Plan): Omit<Attempt, 'text'> {
    const commands = commandsOf(plan);
    const fault = commands.map((command) => fatalFault(command, this.said)).find(Boolean);
    if (fault) return plan.clarification_needed ? { plan: { ...plan, commands: [] } } : { fault };
    const strays = this.task.searchOnly && !check(commands, this.task.world, this.settings.rules).verdict.readOnly;
    return { plan, fault: strays ? 'may change something, and this is only a search' : undefined };
  }
}
