// The path for a command that a shell or an agent runs, and that Drift only guards.
import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { isAgent } from '../../core/authors.ts';
import { withLock } from '../../core/lock.ts';
import type { Reporter } from '../../core/reporter.ts';
import { terminalId } from '../../runner/terminal.ts';
import type { HistoryRow } from '../../store/history/history.ts';
import { loadSnapshot, type Snapshot, saveSnapshot } from '../../store/runs/record.ts';
import { reopened, stopWatching } from '../../store/runs/reopening.ts';
import { unsettledIds } from '../../store/runs/unsettled.ts';
import { finish } from './finish.ts';

/**
 * How much is known of a command's end. `sure`: its runner has said so. `likely`: its turn is over, and only a late
 * word will have it compared again. `open`: it may well go on, so each undo compares again first.
 */
export type End = 'sure' | 'likely' | 'open';

/** Hooks run side by side, and an undo may be putting back the very files that are to be compared. */
function alone<T>(work: () => T | Promise<T>): Promise<T> {
  return withLock({ folder: driftPath('locks', 'restore'), kind: 'sole', waitMs: 20_000 }, work);
}

/** Records what the command has changed up to now, also if it was recorded before. */
export function conclude(
  begun: HistoryRow,
  { exitCode, end }: { exitCode: number | null; end: End },
  { settings, front }: { settings: Settings; front: Reporter },
): Promise<Snapshot | undefined> {
  if (!begun.snapshot_id) return finish(begun, exitCode, settings, front);
  return alone(async () => {
    const row = reopened(begun);
    const snapshot = row && (await finish(row, exitCode, settings, front, end !== 'sure'));
    if (snapshot?.scope && end === 'likely') stopWatching(snapshot);
    return snapshot;
  });
}

/** For runs that turn out to have been one turn. */
export function joinInTurn(rows: readonly HistoryRow[], turn: string): Promise<void> {
  return alone(() => {
    for (const snapshot of rows.flatMap(({ snapshot_id: id }) => loadSnapshot(id ?? '') ?? []))
      if (snapshot.row) saveSnapshot({ ...snapshot, row: { ...snapshot.row, turn } });
  });
}

/** Brings the guarded runs up to date that have not surely ended. A line in another terminal is left to its shell. */
export async function catchUp(session: { settings: Settings; front: Reporter }): Promise<void> {
  for (const id of unsettledIds()) {
    const { row, state, restored } = loadSnapshot(id) ?? {};
    const isDue =
      state === 'done' ? !restored : state === 'running' && (isAgent(row?.by) || row?.terminal === terminalId());
    if (row?.by && isDue) await conclude(row, { exitCode: row.exit_code, end: 'open' }, session);
  }
}
