// The second phase: save what undo needs.
import { DriftError, EXIT, errorMessage } from '../../core/errors.ts';
import { ownerOf } from '../../core/lock.ts';
import type { HistoryRow } from '../../store/history/history.ts';
import { openSnapshot } from '../../store/snapshot/snapshot.ts';
import type { Session } from '../front.ts';
import type { Approval } from '../prepare.ts';
import { settleAbandoned } from './finish.ts';
import { newRow } from './record.ts';

/** Returns the run's history row, which is all that `finish` needs. `ownerPid` is the process that will run the command. */
export async function begin(
  { proposal, impact, decision }: Approval,
  session: Session,
  ownerPid: number = process.pid,
): Promise<HistoryRow> {
  const { front, settings } = session;
  const row = { ...newRow(proposal, session), executed: true };
  if (!impact || !settings.auto_snapshot || (decision.action === 'run' && decision.withoutSnapshot)) return row;
  await settleAbandoned(settings, front);
  try {
    const { roots, survey, beyond, certainty } = impact.coverage;
    if (!survey) return row;
    const saved = { ...row, snapshot_id: row.id };
    await openSnapshot(
      { row: saved, owner: ownerOf(ownerPid), roots, survey, beyond, blind: certainty === 'blind' },
      front,
    );
    return saved;
  } catch (error) {
    if (proposal.origin) throw error;
    const failure = `Saving the files for undo failed (${errorMessage(error)})`;
    if (front.interactive && (await front.confirm(`${failure}. Run it without undo?`))) return row;
    throw new DriftError(
      `${failure}, so nothing was run.`,
      'Free some space with `drift cleanup`, or add --no-snapshot to run without undo.',
      EXIT.failure,
    );
  }
}
