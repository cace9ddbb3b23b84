// The tool calls of one reply: each goes down the path in turn, and those that need a yes are asked about in one list.
import { Cancelled } from '../core/errors.ts';
import { Excerpt } from '../core/excerpt.ts';
import { clipped } from '../core/words.ts';
import type { ToolCall } from '../model/model.ts';
import { type Decision, type Offer, type Proposal, WORD } from '../workflow/front.ts';
import type { Policy } from '../workflow/policy.ts';
import { type Approval, consider, prepare } from '../workflow/prepare.ts';
import { titleOf } from '../workflow/proposal.ts';
import { recordUnrun } from '../workflow/run/record.ts';
import type { ApprovalRequest, ToolStep } from './events.ts';
import { allowableKinds } from './permissions/permissions.ts';
import { declined, policyOf, Refused, toolPolicy } from './permissions/policy.ts';
import { changeProject, projectAt } from './permissions/project-settings.ts';
import { failureText } from './project.ts';
import type { Tool, ToolAction, ToolResult, Workspace } from './tools/tool.ts';

interface Job {
  call: ToolCall;
  step: ToolStep;
  /** What the user was shown, and their word on it. */
  answer?: { shown: Offer; approved: boolean };
}

interface PendingApproval {
  job: Job;
  action: ToolAction;
  offer: Offer;
}

/** A tool's failure is for the model to deal with. */
function asResult(error: unknown): ToolResult {
  if (error instanceof Cancelled) throw error;
  if (error instanceof Refused) return error.result;
  return { text: `Error: ${failureText(error)}`, status: 'failed', outcome: failureText(error) };
}

/** Sub-agents that are asked for one after another work at the same time. All else waits its turn. */
function inGroups(jobs: Job[]): Job[][] {
  const groups: Job[][] = [];
  for (const [index, job] of jobs.entries()) {
    if (job.call.name === 'delegate' && jobs[index - 1]?.call.name === 'delegate') groups.at(-1)?.push(job);
    else groups.push([job]);
  }
  return groups;
}

export class Batch {
  private readonly jobs: Job[];
  private readonly place: Workspace;
  private readonly onResult: (call: ToolCall, step: ToolStep, result: ToolResult) => void;

  constructor(calls: ToolCall[], place: Workspace, onResult: Batch['onResult']) {
    this.place = place;
    this.onResult = onResult;
    this.jobs = calls.map((call) => ({ call, step: { id: call.id, tool: call.name, subject: '', status: 'waiting' } }));
  }

  /** Every call gets a result, also when the turn is cancelled. */
  async run(): Promise<void> {
    try {
      for (const group of inGroups(this.jobs)) {
        const work = group.map(async (job) => this.end(job, await this.runJob(job).catch(asResult)));
        // Each has to record its runs before the turn can end.
        await Promise.allSettled(work);
        await Promise.all(work);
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

  private end(job: Job, result: ToolResult): void {
    Object.assign(job.step, { status: result.status ?? 'done', outcome: result.outcome });
    this.onResult(job.call, job.step, { ...result, text: new Excerpt(this.place.room + 200).add(result.text).text });
    this.report();
  }

  private toolOf({ call, step }: Job): Tool {
    const tool = this.place.tools.find(({ name }) => name === call.name);
    if (tool) return tool;
    step.isUnknownTool = true;
    throw new Refused({ text: `There is no tool ${call.name} here.`, status: 'blocked', outcome: 'not available' });
  }

  /** What the call would do as things stand now. An earlier step, or the user, may have changed that. */
  private async actionOf(job: Job): Promise<ToolAction> {
    const action = await this.toolOf(job).prepare(job.call.arguments, this.place);
    job.step.subject = action.subject;
    return action;
  }

  private policyFor(job: Job, action: () => ToolAction): Policy {
    return toolPolicy(this.place, this.toolOf(job), action, job.answer !== undefined);
  }

  /** The later jobs that need a yes, as far as they can be checked yet. */
  private async questionsAfter(first: Job): Promise<PendingApproval[]> {
    const questions: PendingApproval[] = [];
    for (const job of this.jobs.slice(this.jobs.indexOf(first) + 1).filter(({ answer }) => !answer)) {
      // Whatever is wrong with it is met again, and reported, when its own turn comes.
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

  private async requestFor({ job, action, offer }: PendingApproval): Promise<ApprovalRequest> {
    const { proposal, impact } = offer;
    const about = { step: job.step, concern: action.concern, edit: action.edit };
    if (proposal.work && !impact) return about;
    const mayAllow = !action.alwaysAsks && policyOf(this.toolOf(job), this.place.session.settings) === 'safe';
    return {
      ...about,
      proposal,
      // An edit is shown by its diff.
      impact: impact && proposal.work ? { ...impact, preview: action.preview } : impact,
      always: mayAllow ? await allowableKinds(offer, this.place) : undefined,
    };
  }

  private async ask(first: PendingApproval): Promise<Decision> {
    const { front, signal, root } = this.place;
    const questions = [first, ...(await this.questionsAfter(first.job))];
    const requests = await Promise.all(questions.map((question) => this.requestFor(question)));
    this.report();
    const verdicts = await front.approve(requests, signal);
    const kinds = requests.flatMap(({ step, always = [] }) => (verdicts.always.includes(step.id) ? always : []));
    if (kinds.length > 0)
      changeProject(root, { allowed: [...new Set([...(projectAt(root).allowed ?? []), ...kinds])] });
    for (const { job, action, offer } of questions) {
      const question = `This cannot be taken back in full: ${clipped(action.subject, 200)}\nType ${WORD} to run it.`;
      const saysWord = async (): Promise<boolean> =>
        (await front.inquire([{ question, kind: 'text', options: [] }], signal))[0]?.trim() === WORD;
      const approved = verdicts.approved.includes(job.step.id) && (offer.confirmation !== 'word' || (await saysWord()));
      job.answer = { shown: offer, approved };
    }
    if (!first.job.answer?.approved) throw declined();
    return { action: 'run' };
  }

  private async approved(job: Job): Promise<[ToolAction, Approval | undefined]> {
    const { session, signal } = this.place;
    if (signal.aborted) throw new Cancelled();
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
    if (signal.aborted) throw new Cancelled();
    return [action, approval];
  }

  private async runJob(job: Job): Promise<ToolResult> {
    const { turn, front } = this.place;
    const release = await turn.callLock.acquire();
    try {
      const [action, approval] = await this.approved(job);
      if (!approval) return { text: 'This is a dry run, so it was not done.', status: 'declined', outcome: 'dry run' };
      const { verdict, work } = approval.proposal;
      if (verdict.readOnly) release();
      else if (!approval.impact?.coverage.full)
        turn.unseen.add(work ? titleOf(work, this.place.session.world) : action.subject);
      turn.hasUsedTools = true;
      job.step.status = 'running';
      this.report();
      const result = await action.perform(approval, job.step, () => this.report());
      if (result.hasChangedFiles) turn.changes++;
      if (action.edit && !job.answer) front.emit({ type: 'edited', edit: action.edit });
      return result;
    } finally {
      release();
    }
  }
}
