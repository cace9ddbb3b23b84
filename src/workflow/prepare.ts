// The first phase: show the plan, and loop on edits and revisions until it is confirmed or turned down.
import { DriftError, EXIT } from '../core/errors.ts';
import type { Plan } from '../core/plan.ts';
import { isChange } from '../effects/effects.ts';
import { type Confirmation, type Decision, type Notes, type Proposal, type Session, STALE } from './front.ts';
import type { Outlook } from './outlook.ts';
import { assess, questionError, refusalOf } from './propose.ts';
import { recordUnrun } from './record.ts';

export interface Task {
  query: string;
  plan: Plan;
  searchOnly?: boolean;
  revise?(plan: Plan, words: string): Promise<Plan>;
  askModel?(): Promise<Plan>;
  unrepeatable?: boolean;
  notesOn?(plan: Plan): Notes | undefined;
  /** Turns a plan into what will really be shown, checked and run. */
  adapt?(plan: Plan): Plan;
}

export interface Approval {
  proposal: Proposal;
  outlook: Outlook | undefined;
  decision: Extract<Decision, { action: 'run' | 'take' }>;
  /** No time was spent waiting for a person, so the outlook still holds. */
  fresh: boolean;
}

export function confirmationFor({ verdict, harmIsUndoable }: Proposal, outlook: Outlook | undefined): Confirmation {
  if (verdict.risk !== 'high') return verdict.risk === 'low' ? 'enter' : 'key';
  return harmIsUndoable && outlook?.coverage.full ? 'key' : 'word';
}

/** A blocked plan is never rehearsed, and a read-only one has nothing to preview. */
export async function outlookIfAny(
  proposal: Proposal,
  session: Session,
  watched: boolean,
): Promise<Outlook | undefined> {
  const { risk, readOnly } = proposal.verdict;
  return risk === 'blocked' || readOnly
    ? undefined
    : (await import('./outlook.ts')).outlookOf(proposal, session, watched);
}

function withCommands(plan: Plan, commands: string[]): Plan {
  const steps = commands.map(
    (command) => plan.commands.find((step) => step.command === command) ?? { command, description: '' },
  );
  return { ...plan, commands: steps, summary: '', explanation: '' };
}

/** Returns the decision if the flags settle it, and throws if they do not and there is nobody to ask. */
function decidedByFlags({ verdict }: Proposal, { consent, front }: Session): Decision | undefined {
  const isHigh = verdict.risk === 'high';
  if (consent.yes && (consent.force || !isHigh)) return { action: 'run' };
  if (front.interactive) return undefined;
  const cause = consent.yes ? 'it is high risk' : 'there is no terminal to confirm on';
  throw new DriftError(
    `Nothing was run: ${cause}.`,
    `Add ${isHigh ? '--yes --force' : '--yes'} to run it.`,
    EXIT.refused,
  );
}

/** Returns a test of whether a glob or a search has come to match more than it does now. */
async function watchReach(proposal: Proposal, outlook: Outlook | undefined, session: Session): Promise<() => boolean> {
  if (!outlook || !proposal.effects.files.some((file) => isChange(file) && file.glob)) return () => false;
  const { reachOf } = await import('./outlook.ts');
  const shown = new Set(reachOf(proposal, session, outlook.preview));
  return () => reachOf(proposal, session).some((path) => !shown.has(path));
}

/** Undefined after a dry run. Throws if the plan is refused or cancelled. */
export async function prepare(task: Task, session: Session): Promise<Approval | undefined> {
  const { front, settings, consent, world } = session;
  // Only once, or a folder that keeps filling would never let its command run.
  let hasAskedAgain = false;
  for (let { plan } = task; ; ) {
    if (plan.commands.length === 0) throw questionError(plan);
    const proposal = {
      ...assess(task.query, task.adapt?.(plan) ?? plan, session),
      notes: task.notesOn?.(plan),
      unrepeatable: task.unrepeatable,
    };
    const refusal = refusalOf(proposal, task.searchOnly);
    await front.showPlan(proposal, world);
    const watched = settings.dry_run || !consent.yes || (proposal.verdict.risk === 'high' && !consent.force);
    const outlook = refusal ? undefined : await outlookIfAny(proposal, session, watched);
    if (outlook) await front.showOutlook(outlook, world);
    if (settings.dry_run && !refusal) return undefined;

    let decision: Decision;
    let fresh = true;
    let hasGrown = (): boolean => false;
    try {
      if (refusal) throw refusal;
      if (plan.clarification_needed && !front.interactive) throw questionError(plan);
      const automatic = decidedByFlags(proposal, session);
      fresh = automatic !== undefined;
      if (!fresh && !hasAskedAgain) hasGrown = await watchReach(proposal, outlook, session);
      decision =
        automatic ??
        (await front.decide(
          { proposal, outlook, confirmation: confirmationFor(proposal, outlook), canRevise: task.revise !== undefined },
          world,
        ));
    } catch (error) {
      if (!settings.dry_run) recordUnrun(proposal, session);
      throw error;
    }
    if (decision.action === 'edit') plan = withCommands(plan, decision.commands);
    else if (decision.action === 'model') plan = (await task.askModel?.()) ?? plan;
    else if (decision.action === 'revise') plan = (await task.revise?.(plan, decision.words)) ?? plan;
    else if (decision.action === 'take' || !hasGrown()) return { proposal, outlook, decision, fresh };
    else {
      front.notice(STALE);
      hasAskedAgain = true;
    }
  }
}
