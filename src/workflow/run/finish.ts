// The third phase: after the command, compare and record.
import { renameSync, rmSync } from 'node:fs';
import type { Settings } from '../../config/schema.ts';
import { isAgent } from '../../core/authors.ts';
import { errorMessage, orUndefined } from '../../core/errors.ts';
import { commandsOf } from '../../core/plan.ts';
import type { Reporter } from '../../core/reporter.ts';
import { byteSize, count, listed } from '../../core/words.ts';
import { type HistoryRow, rowsSince, shortId } from '../../store/history/history.ts';
import { abandonedRuns } from '../../store/runs/abandoned.ts';
import {
  beforePath,
  type Change,
  canUndo,
  loadSnapshot,
  removeSnapshot,
  type Snapshot,
  sparePath,
  undoState,
} from '../../store/runs/record.ts';
import { markSettled } from '../../store/runs/unsettled.ts';
import { closeSnapshot } from '../../store/snapshot/snapshot.ts';
import { type Dropped, heldBytes, limitsOf, pruneIfDue } from '../../store/storage/prune.ts';
import { commandOf, runLabel } from '../undo/timeline.ts';
import { record } from './record.ts';

/** Above this, the user hears how much a run has left in the store. */
const NOTABLE_BYTES = 50_000_000;

function reportHeld({ id, files }: Snapshot, settings: Settings, reporter: Reporter): void {
  const isGone = ({ before, after }: Change): boolean =>
    Boolean(before?.held ?? (before?.saved && before.content !== after?.content));
  const held = files.filter(isGone).reduce((sum, { before }) => sum + (before?.size ?? 0), 0);
  const { bytes: cap, days } = limitsOf(settings);
  if (held <= Math.min(NOTABLE_BYTES, cap) && heldBytes(id) === 0) return;
  const otherwise =
    held > cap
      ? `they go with the next run that changes a file, because the setting store_max_mb allows ${byteSize(cap)} for undo`
      : `they stay for up to ${count(days, 'day')}`;
  reporter.notice(
    `${byteSize(held)} are held for undo. \`drift cleanup ${shortId(id)}\` frees that space. Otherwise ${otherwise}.`,
  );
}

function reportDropped(dropped: readonly Dropped[], settings: Settings, reporter: Reporter): void {
  const { bytes, days } = limitsOf(settings);
  const causes = { size: `To keep the copies for undo under ${byteSize(bytes)}`, age: `After ${count(days, 'day')}` };
  for (const [cap, cause] of Object.entries(causes)) {
    const runs = dropped
      // Guarded commands pass the age cap every day.
      .filter((run) => run.cap === cap && !(cap === 'age' && run.row?.by))
      .map(({ id, row }) => runLabel({ id, command: commandOf(row) }));
    if (runs.length > 0) reporter.notice(`${cause}, ${listed(runs, 2)} can no longer be undone.`);
  }
}

/** Whether a guarded run that changed no saved file leaves nothing that an undo should speak of. */
function isOfNoAccount({ row, beyond = [], gaps = [], scope }: Snapshot): boolean {
  return scope !== undefined || !isAgent(row?.by) || beyond.length + gaps.length === 0;
}

const isInHistory = ({ id, sizes }: Snapshot): boolean => rowsSince(sizes?.history ?? 0).some((row) => row.id === id);

/** Adds the run to the history, unless it is there, and lets go of what only a running run needs. */
function file(snapshot: Snapshot, row: HistoryRow, reporter: Reporter): void {
  const { id, scope } = snapshot;
  const isRecorded = isInHistory(snapshot);
  const isIdle = row.by !== undefined && undoState(snapshot) === 'no changes' && isOfNoAccount(snapshot);
  if (isIdle && !scope && !isRecorded) {
    removeSnapshot(id);
    if (isAgent(row.by)) record({ ...row, snapshot_id: null, unchanged: true }, reporter);
    return;
  }
  if (!(isRecorded || isIdle || record(row, reporter))) return;
  if (scope) return void orUndefined(() => renameSync(beforePath(id), sparePath(id)));
  rmSync(beforePath(id), { force: true });
  markSettled(id);
}

/** Returns the snapshot, if the run has one and it could be closed. With `mayGoOn`, it can be compared again later. */
export async function finish(
  begun: HistoryRow,
  exitCode: number | null,
  settings: Settings,
  reporter: Reporter,
  mayGoOn: boolean = false,
): Promise<Snapshot | undefined> {
  const row = {
    ...begun,
    exit_code: exitCode,
    duration_ms: exitCode === null ? undefined : (begun.duration_ms ?? Date.now() - Date.parse(begun.timestamp)),
  };
  let snapshot = row.snapshot_id ? loadSnapshot(row.snapshot_id) : undefined;
  try {
    if (snapshot?.state === 'running') {
      const { roots = [], gaps = [] } = snapshot;
      snapshot = await closeSnapshot({ ...snapshot, scope: mayGoOn ? { roots, gaps } : undefined }, row, settings);
    }
  } catch (error) {
    reporter.notice(
      `What changed could not be recorded yet (${errorMessage(error)}). Put that right, and \`drift undo\` will try again.`,
    );
  }
  if (snapshot?.state !== 'done') {
    if (!(snapshot && isInHistory(snapshot))) record(row, reporter);
    return undefined;
  }
  file(snapshot, row, reporter);
  const { id, damage } = snapshot;
  if (damage) reporter.notice(`The run ${shortId(id)} cannot be undone: ${damage}.`);
  if (!canUndo(snapshot)) return snapshot;
  reportDropped(orUndefined(() => pruneIfDue(settings, snapshot)) ?? [], settings, reporter);
  reportHeld(snapshot, settings, reporter);
  return snapshot;
}

/** Finishes or reports the runs whose Drift was killed. */
export async function settleAbandoned(settings: Settings, reporter: Reporter): Promise<void> {
  for (const { row, ran } of abandonedRuns()) {
    const command = commandsOf(row.plan).join('; ');
    if (ran && !(await finish(row, row.exit_code, settings, reporter))) continue;
    // A guarded command does not wait for a Drift that fails, and is often left without a last word.
    if (row.by) continue;
    reporter.notice(
      ran
        ? `Drift was interrupted while \`${command}\` ran. What has changed since is now recorded.`
        : `Drift was interrupted while it saved the files for \`${command}\`. The command never ran, and nothing was changed.`,
    );
  }
}
