// The first phase: show the plan, and loop on edits and revisions until it is confirmed or turned down.
import { Cancelled, DriftError, errorSentence } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { rank } from '../core/risk.ts';
import { type RecordCall, recordCallOf } from '../effects/record-call.ts';
import type { Confirmation, Decision, Offer, Proposal, Session } from './front.ts';
import type { Impact } from './impact.ts';
import { objectTo } from './memory.ts';
import type { Policy, Ruling } from './policy.ts';
import { assess, checked, questionError } from './proposal.ts';
import { recordUnrun } from './run/record.ts';

export interface Task {
  proposal: Proposal;
  revise?(plan: Plan, words: string): Promise<Proposal>;
  askModel?(): Promise<Proposal>;
  /** The label names the profile and its host. */
  stronger?: { label: string; isOnlyForDoubts?: boolean; ask(): Promise<Proposal> } | undefined;
  /** The proposal as things stand after a wait, where that takes more than checking its commands again. */
  renew?(): Promise<Proposal>;
  /** The front end can act on the decision `sandbox`. */
  offersSandbox?: boolean;
  /** The front end can act on the decision `verb`. */
  runsVerbs?: boolean;
  /** What a person has agreed to already, in a list of several. */
  agreed?: Offer | undefined;
}

/** A call of Drift's own, which the front end starts, and which shows and asks by itself. */
export interface VerbDecision {
  action: 'verb';
  call: RecordCall;
  /** They pass the policy's ruling on. */
  flags: string[];
  isShown: boolean;
}

export interface Approval {
  proposal: Proposal;
  /** As the files are now. */
  impact: Impact | undefined;
  decision: Extract<Decision, { action: 'run' | 'take' | 'sandbox' }> | VerbDecision;
}

const STALE = 'Files have changed since you were asked, so here is what the command would do now.';

const impacts = (): Promise<typeof import('./impact.ts')> => import('./impact.ts');

/** A blocked plan is never rehearsed, and a read-only one has nothing to preview. */
const hasImpact = ({ verdict }: Proposal): boolean => verdict.risk !== 'blocked' && !verdict.readOnly;

function confirmationFor({ verdict, harmIsUndoable }: Proposal, impact: Impact | undefined): Confirmation {
  if (verdict.risk !== 'high') return verdict.risk === 'low' ? 'enter' : 'key';
  return harmIsUndoable && impact?.coverage.full ? 'key' : 'word';
}

function offerOf(proposal: Proposal, impact?: Impact): Offer {
  return { proposal, impact, confirmation: confirmationFor(proposal, impact) };
}

export async function previewed(proposal: Proposal, session: Session, watched: boolean): Promise<Offer> {
  if (!hasImpact(proposal)) return offerOf(proposal);
  const { impactNow, impactOf } = await impacts();
  // A guarded command is waiting to run, and nobody reads a preview of it.
  const impact = proposal.origin ? impactNow(proposal, undefined, session) : impactOf(proposal, session, watched);
  return offerOf(proposal, await impact);
}

/** Notes what the offer reaches now, so that it can be told later whether that has grown. */
async function withReach(offer: Offer): Promise<Offer> {
  return { ...offer, reach: offer.impact && (await impacts()).reachOf(offer.proposal, offer.impact) };
}

/** Shows the proposal with its preview, and returns the policy's word on it. */
export async function consider(proposal: Proposal, session: Session, policy: Policy): Promise<[Offer, Ruling]> {
  const { front, world } = session;
  await front.showPlan(proposal);
  const refusal = policy.forbids(proposal);
  if (refusal) return [offerOf(proposal), refusal];
  const offer = await previewed(proposal, session, policy.isWatched(proposal));
  // The preview of a command that has failed its trial would only tell that failure again.
  if (offer.impact && !proposal.notes?.hasFailed) await front.showImpact(offer.impact, world);
  const ruling = await policy.rule(offer);
  return [ruling === 'ask' ? await withReach(offer) : offer, ruling];
}

/** Whether a yes to `shown` is a yes to what would happen now. */
function covers(shown: Offer, now: Offer): boolean {
  const seen = new Set(shown.reach);
  return (
    rank(now.proposal.verdict.risk) <= rank(shown.proposal.verdict.risk) &&
    now.proposal.precondition === shown.proposal.precondition &&
    (now.confirmation !== 'word' || shown.confirmation === 'word') &&
    (now.reach ?? []).every((path) => seen.has(path))
  );
}

/** Files can change while a person thinks, so the command is read again, though not rehearsed again. */
async function afterWait({ proposal: shown, impact }: Offer, task: Task, session: Session): Promise<Offer> {
  const proposal = (await task.renew?.()) ?? checked(shown, session);
  return offerOf(proposal, hasImpact(proposal) ? (await impacts()).impactNow(proposal, impact, session) : undefined);
}

function edited(
  { query, plan, unrepeatable, notes, corrects }: Proposal,
  commands: string[],
  session: Session,
): Proposal {
  const steps = commands.map(
    (command) => plan.commands.find((step) => step.command === command) ?? { command, description: '' },
  );
  const assessed = assess(query, { ...plan, commands: steps, summary: '', explanation: '' }, session);
  const isChanged = commands.join('\n') !== commandsOf(plan).join('\n');
  // Only a plan with notes answers a request.
  if (notes && isChanged) objectTo(query, plan, session);
  return {
    ...assessed,
    notes: isChanged ? undefined : notes,
    unrepeatable,
    corrects: corrects ?? (notes && isChanged ? commandsOf(plan).join('\n') : undefined),
  };
}

/** What the user gets by asking for a change is their correction, as an edit is. */
async function revised(task: Task, shown: Proposal, words: string, session: Session): Promise<Proposal> {
  objectTo(shown.query, shown.plan, session);
  const proposal = (await task.revise?.(shown.plan, words)) ?? shown;
  const [before, now] = [shown, proposal].map(({ plan }) => commandsOf(plan).join('\n'));
  if (now === before || now === shown.corrects) return { ...proposal, unrepeatable: true };
  return { ...proposal, corrects: shown.corrects ?? before };
}

/** If that model fails, the plan that was shown still stands. */
async function fromStronger({ stronger }: Task, shown: Proposal, { front }: Session): Promise<Proposal> {
  try {
    return (await stronger?.ask()) ?? shown;
  } catch (error) {
    if (!(error instanceof DriftError) || error instanceof Cancelled) throw error;
    front.notice(errorSentence(error));
    return shown;
  }
}

/** A sandbox closes undo's gaps in files. It would only break a command whose work lies elsewhere, such as `kill`. */
async function wouldGainFromSandbox({ impact }: Offer, { settings, sandbox, world }: Session): Promise<boolean> {
  if (!impact || impact.coverage.full || sandbox || !settings.auto_snapshot) return false;
  if (impact.concrete.effects.complete && !impact.coverage.survey?.gaps.length) return false;
  return (await (await import('../sandbox/sandbox.ts')).sandboxFailure(world, false)) === undefined;
}

function withOutput(offer: Offer, session: Session): Offer {
  const { proposal } = offer;
  if (!proposal.verdict.readOnly || proposal.work) return offer;
  const readOutput: Offer['readOutput'] = async (signal) =>
    (await import('../preview/read-output.ts')).readOutput(commandsOf(proposal.plan), proposal, session, signal);
  return { ...offer, readOutput };
}

/** The verb knows nothing of a doubt or a high risk, so those are shown and ruled on here. */
async function verbDecision(
  call: RecordCall,
  proposal: Proposal,
  { front }: Session,
  policy: Policy,
): Promise<VerbDecision> {
  await proposal.further?.stop();
  const isShown = Boolean(proposal.notes?.doubts.length) || proposal.verdict.risk === 'high';
  if (isShown) await front.showPlan({ ...proposal, runnerUp: undefined });
  const ruling = proposal.verdict.readOnly ? undefined : await policy.rule(offerOf(proposal));
  if (isShown && ruling instanceof DriftError) throw ruling;
  const flags = ruling === 'show' ? ['--dry-run'] : ruling === 'run' ? ['--yes'] : [];
  return { action: 'verb', call, flags, isShown };
}

/** Undefined if the plan is only shown. Throws if it is refused or turned down. */
export async function prepare(task: Task, session: Session, policy: Policy): Promise<Approval | undefined> {
  const { front, world } = session;
  let { proposal, agreed } = task;
  // More files are asked about only once, or a folder that keeps filling would never let its command run.
  let watchesReach = true;
  for (;;) {
    if (proposal.plan.commands.length === 0) throw questionError(proposal.plan);
    const call = task.runsVerbs && !policy.forbids(proposal) ? recordCallOf(proposal.effects) : undefined;
    if (call) return { proposal, impact: undefined, decision: await verbDecision(call, proposal, session, policy) };
    const [offer, ruling] = await consider(proposal, session, policy);
    if (ruling === 'show') return void (await front.showOutput?.(withOutput(offer, session)));
    if (ruling === 'run' || (ruling === 'ask' && agreed && covers(agreed, offer)))
      return { ...offer, decision: { action: 'run' } };

    let decision: Decision;
    try {
      if (ruling instanceof DriftError) throw ruling;
      if (agreed) front.notice(STALE);
      agreed = undefined;
      decision = await front.decide(
        {
          ...withOutput(offer, session),
          canSandbox: task.offersSandbox && (await wouldGainFromSandbox(offer, session)),
          canRevise: task.revise !== undefined,
          stronger: task.stronger?.isOnlyForDoubts && !proposal.notes?.doubts.length ? undefined : task.stronger?.label,
        },
        world,
      );
    } catch (error) {
      recordUnrun(proposal, session);
      throw error;
    } finally {
      proposal = { ...((await proposal.further?.stop()) ?? proposal), corrects: proposal.corrects };
    }

    if (decision.action === 'take' || decision.action === 'sandbox') return { ...offer, proposal, decision };
    if (decision.action === 'edit') proposal = edited(proposal, decision.commands, session);
    else if (decision.action === 'model') proposal = (await task.askModel?.()) ?? proposal;
    else if (decision.action === 'stronger') proposal = await fromStronger(task, proposal, session);
    else if (decision.action === 'revise') proposal = await revised(task, proposal, decision.words, session);
    else if (decision.action === 'other')
      proposal = { ...(proposal.runnerUp ?? proposal), runnerUp: { ...proposal, runnerUp: undefined } };
    else {
      const now = await afterWait({ ...offer, proposal }, task, session);
      if (covers(offer, watchesReach ? await withReach(now) : now)) return { ...now, decision };
      front.notice(STALE);
      [proposal, watchesReach] = [now.proposal, false];
    }
  }
}
