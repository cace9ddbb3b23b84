// The tool calls of one reply: each goes down the path in turn, and those that need a yes are asked about in one list.
import type { Settings } from '../config/schema.ts';
import { Cancelled, errorSentence } from '../core/errors.ts';
import { Excerpt } from '../core/excerpt.ts';
import { clipped } from '../core/words.ts';
import type { ToolCall } from '../model/model.ts';
import { type Decision, type Offer, type Proposal, WORD } from '../workflow/front.ts';
import type { Policy } from '../workflow/policy.ts';
import { consider, prepare } from '../workflow/prepare.ts';
import { recordUnrun } from '../workflow/record.ts';
import type { Request, Step } from './events.ts';
import { declined, Refused, toolPolicy } from './policy.ts';
import { ASKING_TOOL } from './tools/asking.ts';
import { EDITING_TOOLS } from './tools/editing.ts';
import { READING_TOOLS } from './tools/reading.ts';
import { SHELL_TOOL } from './tools/shell.ts';
import type { Action, Result, Tool, Workplace } from './tools/tool.ts';

interface Job {
  call: ToolCall;
  tool: Tool | undefined;
  step: Step;
  /** What the user was shown, and their word on it. */
  answer?: { shown: Offer; approved: boolean };
}

interface Question {
  job: Job;
  action: Action;
  offer: Offer;
}

export function enabledTools({ tools }: Settings): Tool[] {
  return [...READING_TOOLS, ...EDITING_TOOLS, SHELL_TOOL, ASKING_TOOL].filter(({ name }) => tools[name] !== 'disabled');
}

function requestFor({ job, action, offer: { proposal, outlook, confirmation } }: Question): Request {
  const about = { step: job.step, concern: action.concern, edit: action.edit };
  return action.onlyLooks ? { ...about, confirmation: 'key' } : { ...about, confirmation, proposal, outlook };
}

/** A tool's failure is for the model to deal with. */
function asResult(error: unknown): Result {
  if (error instanceof Cancelled) throw error;
  if (error instanceof Refused) return error.result;
  return { text: `Error: ${errorSentence(error)}`, status: 'failed', outcome: errorSentence(error) };
}

export class Batch {
  private readonly jobs: Job[];
  private readonly place: Workplace;
  private readonly onResult: (call: ToolCall, step: Step, result: Result) => void;

  constructor(calls: ToolCall[], place: Workplace, onResult: Batch['onResult']) {
    this.place = place;
    this.onResult = onResult;
    this.jobs = calls.map((call) => ({
      call,
      tool: enabledTools(place.session.settings).find(({ name }) => name === call.name),
      step: { id: call.id, tool: call.name, subject: '', status: 'waiting' },
    }));
  }

  /** Every call gets a result, also when the turn is cancelled. */
  async run(): Promise<void> {
    try {
      for (const job of this.jobs) {
        if (this.place.signal.aborted) throw new Cancelled();
        this.end(job, await this.attend(job).catch(asResult));
      }
    } finally {
      for (const job of this.jobs.filter(({ step }) => /waiting|running/.test(step.status)))
        this.end(job, { text: 'The user cancelled this.', status: 'declined', outcome: 'cancelled' });
      this.report(true);
    }
  }

  private report(ended: boolean = false): void {
    this.place.front.emit({ type: 'steps', steps: this.jobs.map(({ step }) => ({ ...step })), ended });
  }

  private end(job: Job, result: Result): void {
    Object.assign(job.step, { status: result.status ?? 'done', outcome: result.outcome });
    this.onResult(job.call, job.step, { ...result, text: new Excerpt(this.place.room + 200).add(result.text).text });
    this.report();
  }

  /** What the call would do as things stand now. An earlier step, or the user, may have changed that. */
  private async actionOf({ tool, call, step }: Job): Promise<Action> {
    if (!tool)
      throw new Refused({ text: `There is no tool ${call.name} here.`, status: 'blocked', outcome: 'not available' });
    const action = await tool.prepare(call.arguments, this.place);
    step.subject = action.subject;
    return action;
  }

  private policyFor({ tool, answer }: Job, action: () => Action): Policy {
    return toolPolicy(this.place.session.settings, tool?.name, action, answer !== undefined);
  }

  /** The later jobs that need a yes, as far as they can be checked yet. */
  private async questionsAfter(first: Job): Promise<Question[]> {
    const questions: Question[] = [];
    for (const job of this.jobs.slice(this.jobs.indexOf(first) + 1).filter(({ answer }) => !answer)) {
      const action = await this.actionOf(job).catch(() => undefined);
      if (!action) continue;
      const [offer, ruling] = await consider(
        action.proposal,
        this.place.session,
        this.policyFor(job, () => action),
      );
      if (ruling === 'ask') questions.push({ job, action, offer });
    }
    return questions;
  }

  private async ask(first: Question): Promise<Decision> {
    const { front, signal } = this.place;
    const questions = [first, ...(await this.questionsAfter(first.job))];
    this.report();
    const ids = await front.approve(questions.map(requestFor), signal);
    for (const { job, action, offer } of questions) {
      const question = `This cannot be taken back in full: ${clipped(action.subject, 200)}\nType ${WORD} to run it.`;
      const saysWord = async (): Promise<boolean> =>
        (await front.inquire([{ question, kind: 'text', options: [] }], signal))[0]?.trim() === WORD;
      const approved = ids.includes(job.step.id) && (offer.confirmation !== 'word' || (await saysWord()));
      job.answer = { shown: offer, approved };
    }
    if (!first.job.answer?.approved) throw declined();
    return { action: 'run' };
  }

  private async attend(job: Job): Promise<Result> {
    const { session } = this.place;
    if (job.answer?.approved === false) {
      recordUnrun(job.answer.shown.proposal, session);
      throw declined();
    }
    let action = await this.actionOf(job);
    const renew = async (): Promise<Proposal> => {
      action = await this.actionOf(job);
      return action.proposal;
    };
    const approval = await prepare(
      { proposal: action.proposal, renew, agreed: job.answer?.shown },
      { ...session, front: { ...session.front, decide: (offer) => this.ask({ job, action, offer }) } },
      this.policyFor(job, () => action),
    );
    if (!approval) return { text: 'This is a dry run, so it was not done.', status: 'declined', outcome: 'dry run' };
    job.step.status = 'running';
    this.report();
    const result = await action.perform(approval, job.step.id);
    if (action.edit && !job.answer) this.place.front.emit({ type: 'edited', edit: action.edit });
    return result;
  }
}
