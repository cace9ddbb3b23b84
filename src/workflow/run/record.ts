import { v4 as uuid } from 'uuid';
import { errorMessage } from '../../core/errors.ts';
import { commandsOf, planOf } from '../../core/plan.ts';
import type { Reporter } from '../../core/reporter.ts';
import { isChange } from '../../effects/effects.ts';
import { terminalId } from '../../runner/terminal.ts';
import { keepCorrection } from '../../store/history/corrections.ts';
import { appendRow, type HistoryRow } from '../../store/history/history.ts';
import type { Proposal, Session } from '../front.ts';

function recordedText({ query, plan, origin, recordedAs }: Proposal): Pick<HistoryRow, 'query' | 'plan'> {
  if (!origin && recordedAs === undefined) return { query, plan };
  return { query, plan: { ...planOf(recordedAs ?? commandsOf(plan).join('\n')), risk: plan.risk } };
}

/** Drift's verbs record what they do to files themselves, so undo has no reason to stop at a line that only calls them. */
function isOnlyDrift({ effects: { complete, files, consequences } }: Proposal): boolean {
  const realms = new Set(consequences.map(({ realm }) => realm));
  realms.delete('shell');
  return complete && !files.some(isChange) && realms.size === 1 && realms.has('drift');
}

export function newRow(proposal: Proposal, { world, turn, sandbox }: Session): HistoryRow {
  const { verdict, origin, corrects, isLearned } = proposal;
  // A correction is recalled from one row alone, so that forgetting that row is enough.
  const unrepeatable = proposal.unrepeatable || isLearned;
  const where = { cwd: origin?.startedIn ?? world.cwd, terminal: terminalId() };
  return {
    id: uuid(),
    timestamp: new Date().toISOString(),
    ...recordedText(proposal),
    executed: false,
    exit_code: null,
    snapshot_id: null,
    ...where,
    read_only: verdict.readOnly,
    unchanged: isOnlyDrift(proposal) || undefined,
    unrepeatable: unrepeatable || origin !== undefined || undefined,
    corrected: unrepeatable ? undefined : corrects,
    sandbox,
    by: origin?.by,
    prompt: origin?.prompt,
    turn: origin?.turn ?? turn,
  };
}

/** A history that cannot be written must not hide how the command ended. Returns whether it was written. */
export function record(row: HistoryRow, reporter: Reporter): boolean {
  try {
    appendRow(row);
    if (row.corrected !== undefined && row.exit_code === 0) keepCorrection(row);
    return true;
  } catch (error) {
    reporter.notice(`This could not be added to the history (${errorMessage(error)}).`);
    return false;
  }
}

/** A plan that was refused or cancelled is kept too, so that the request is not lost. */
export function recordUnrun(proposal: Proposal, session: Session): void {
  if (!session.settings.dry_run && !proposal.work) record(newRow(proposal, session), session.front);
}
