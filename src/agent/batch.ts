// The tool calls of one reply: check each, ask about those that need it in one list, and do them in order.
import type { Settings } from '../config/schema.ts';
import { Cancelled, errorSentence } from '../core/errors.ts';
import { Excerpt } from '../core/excerpt.ts';
import { rank } from '../core/verdict.ts';
import { clipped } from '../core/words.ts';
import type { ToolCall } from '../model/model.ts';
import { STALE, WORD } from '../workflow/front.ts';
import { recordUnrun } from '../workflow/record.ts';
import type { Request, Step } from './events.ts';
import { ASKING_TOOL } from './tools/asking.ts';
import { EDITING_TOOLS } from './tools/editing.ts';
import { READING_TOOLS } from './tools/reading.ts';
import { SHELL_TOOL } from './tools/shell.ts';
import type { Action, Result, Tool, Workplace } from './tools/tool.ts';

interface Job {
  call: ToolCall;
  tool: Tool | undefined;
  step: Step;
  /** The action as the user saw it, and their word on it. */
  ruling?: { shown: Action; approved: boolean };
}

export function enabledTools({ tools }: Settings): Tool[] {
  return [...READING_TOOLS, ...EDITING_TOOLS, SHELL_TOOL, ASKING_TOOL].filter(({ name }) => tools[name] !== 'disabled');
}

const riskOf = ({ proposal }: Action): number => rank(proposal?.verdict.risk ?? 'low');
const isBlocked = (action: Action): boolean => riskOf(action) === rank('blocked');

function covers(shown: Action, now: Action): boolean {
  const seen = new Set(shown.reaches);
  return (
    riskOf(now) <= riskOf(shown) &&
    now.stake === shown.stake &&
    (now.confirmation !== 'word' || shown.confirmation === 'word') &&
    (now.reaches ?? []).every((path) => seen.has(path))
  );
}

export class Batch {
  private readonly jobs: Job[];
  private readonly place: Workplace;
  private readonly settings: Settings;
  private readonly onResult: (call: ToolCall, step: Step, result: Result) => void;

  constructor(calls: ToolCall[], place: Workplace, onResult: Batch['onResult']) {
    this.place = place;
    this.settings = place.session.settings;
    this.onResult = onResult;
    this.jobs = calls.map((call) => ({
      call,
      tool: enabledTools(this.settings).find(({ name }) => name === call.name),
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

  /** `auto` is what --yes is: high risk is still asked about. */
  private needsWord({ tool }: Job, action: Action): boolean {
    const policy = (tool && this.settings.tools[tool.name]) ?? 'safe';
    if (isBlocked(action) || (this.settings.dry_run && action.proposal && !action.isSafe)) return false;
    return policy === 'auto' ? riskOf(action) >= rank('high') : policy === 'ask' || !action.isSafe;
  }

  private async prepare(job: Job): Promise<Action | undefined> {
    const action = await job.tool?.prepare(job.call.arguments, this.place, !job.ruling);
    job.step.subject = action?.subject ?? '';
    return action;
  }

  /** Asks about this job and about the later ones that need it, as far as they can be checked yet. */
  private async ask(first: Job, action: Action): Promise<void> {
    const { front, signal } = this.place;
    const asked: [Job, Action][] = [[first, action]];
    for (const job of this.jobs.slice(this.jobs.indexOf(first) + 1).filter(({ ruling }) => !ruling)) {
      const later = await this.prepare(job).catch(() => undefined);
      if (later && this.needsWord(job, later)) asked.push([job, later]);
    }
    this.report();
    const requests = asked.map(
      ([{ step }, { confirmation = 'key', concern, proposal, outlook, edit }]): Request => ({
        step,
        confirmation,
        concern,
        proposal,
        outlook,
        edit,
      }),
    );
    const ids = await front.approve(requests, signal);
    for (const [job, shown] of asked) {
      const question = `This cannot be taken back in full: ${clipped(shown.subject, 200)}\nType ${WORD} to run it.`;
      const saysWord = async (): Promise<boolean> =>
        (await front.inquire([{ question, kind: 'text', options: [] }], signal))[0]?.trim() === WORD;
      job.ruling = {
        shown,
        approved: ids.includes(job.step.id) && (shown.confirmation !== 'word' || (await saysWord())),
      };
    }
  }

  private unrun({ proposal, edit }: Action, result: Result): Result {
    if (proposal && !edit && !this.settings.dry_run) recordUnrun(proposal, this.place.session);
    return result;
  }

  private async attend(job: Job): Promise<Result> {
    if (job.ruling?.approved === false)
      return this.unrun(job.ruling.shown, {
        text: 'The user declined this. Do not try it in another way.',
        status: 'declined',
      });
    // An earlier step, or the user while the question stood, may have changed what this one would do.
    const action = await this.prepare(job);
    if (!action)
      return { text: `There is no tool ${job.call.name} here.`, status: 'blocked', outcome: 'not available' };
    if (isBlocked(action)) {
      const reason = action.proposal?.verdict.reasons[0]?.message;
      return this.unrun(action, {
        text: `This is blocked, and was not run. ${reason}`,
        status: 'blocked',
        outcome: reason,
      });
    }
    if (this.settings.dry_run && action.proposal && !action.isSafe)
      return { text: 'This is a dry run, so it was not done.', status: 'declined', outcome: 'dry run' };
    const { shown } = job.ruling ?? {};
    if (this.needsWord(job, action) && !(shown && covers(shown, action))) {
      if (shown) this.place.front.emit({ type: 'notice', text: STALE });
      await this.ask(job, action);
      return this.attend(job);
    }
    job.step.status = 'running';
    this.report();
    const result = await action.perform(job.step.id);
    if (action.edit && !shown) this.place.front.emit({ type: 'edited', edit: action.edit });
    return result;
  }
}

/** A tool's failure is for the model to deal with. */
function asResult(error: unknown): Result {
  if (error instanceof Cancelled) throw error;
  return { text: `Error: ${errorSentence(error)}`, status: 'failed', outcome: errorSentence(error) };
}
