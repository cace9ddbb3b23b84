// Closes a run after its command, often in another process than opened it. One that may have gone on is reopened first.

import { copyFileSync, existsSync, rmSync, truncateSync } from 'node:fs';
import { v4 as uuid } from 'uuid';
import type { Settings } from '../../config/schema.ts';
import { attempt, DENIED, DISK_FULL, errorMessage, MISSING, UNREACHABLE } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import type { Owner } from '../../core/processes.ts';
import { ownerOf } from '../../core/processes.ts';
import type { Reporter } from '../../core/reporter.ts';
import { saveCheckpoint } from '../../store/changes/earlier.ts';
import { rowsSince } from '../../store/history/history.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { lockingPaths } from '../../store/runs/locks.ts';
import { loadRun, removeRun, saveRun } from '../../store/runs/pending.ts';
import {
  checkpointPath,
  isRestoring,
  isWhole,
  manifestPath,
  removeSnapshot,
  reservePath,
  restoresPath,
  type Snapshot,
  saveSnapshot,
  snapshotPath,
  undoState,
} from '../../store/runs/record.ts';
import { isRecorded, type Run } from '../../store/runs/run.ts';
import { secondsSince } from '../../store/runs/time.ts';
import { passOnLinks, release, releaseUnneeded } from '../../store/storage/hard-links.ts';
import { compareRun } from './compare.ts';
import { afterRecording } from './notices.ts';
import { record } from './record.ts';

/** How much is known of the command's end. `sure` makes the record final; the others are the states that it waits in. */
export type End = 'sure' | 'background' | 'unconfirmed';

export interface Recorder {
  settings: Settings;
  front: Reporter;
}

/** Drops a run whose command never started. */
export function discardRun({ row }: Run): void {
  removeSnapshot(row.id);
  removeRun(row.id);
}

/** What an undo has taken away must stay within reach of redo, so anything further is a run of its own. */
function reopened(run: Run, recorded: Snapshot | undefined): Run {
  if (recorded?.sequence.restored === undefined || run.state === 'ended') return run;
  const id = uuid();
  const next: Run = { ...run, isResumed: true, row: { ...run.row, id, snapshot_id: id } };
  makePrivateFolder(snapshotPath(id));
  for (const pathOf of [manifestPath, restoresPath])
    attempt(MISSING, () => copyFileSync(pathOf(recorded.id), pathOf(id)));
  passOnLinks(recorded, id);
  saveRun(next);
  finalise(run, recorded);
  return next;
}

/** Lets go of what only a pending run needs. */
export function finalise({ row }: Run, snapshot: Snapshot | undefined): void {
  removeRun(row.id);
  if (!snapshot) return void removeSnapshot(row.id);
  releaseUnneeded(snapshot);
  for (const pathOf of [manifestPath, checkpointPath, restoresPath, reservePath])
    rmSync(pathOf(row.id), { force: true });
}

const isInHistory = ({ row, historyBytes: since }: Run): boolean => rowsSince(since).some(({ id }) => id === row.id);

/** Writes the record and the history's row, each if it is wanted, and moves the run to its next state. */
function store(run: Run, snapshot: Snapshot, end: End, front: Reporter): void {
  const { row } = run;
  const wasListed = isInHistory(run);
  // An agent runs its tests a hundred times a day, and a person types as many lines.
  const isEmpty =
    !wasListed &&
    undoState(snapshot) === 'no changes' &&
    (run.isResumed || (row.by !== undefined && snapshot.beyond.length + snapshot.others.length === 0));
  if (!isEmpty) saveSnapshot(snapshot);
  if (!isEmpty && !wasListed && !record(row, front)) return;
  if (end !== 'sure') {
    saveRun({ ...run, state: end });
    // It has most likely been refused, so its files keep no link that they can do without.
    for (const path of (end === 'unconfirmed' && run.baseline?.spareLinks) || []) release(row.id, path);
    return;
  }
  if (isEmpty && !run.isResumed && (row.by !== 'shell' || !isWhole(snapshot)))
    record({ ...row, snapshot_id: null, unchanged: true, uncovered: !isWhole(snapshot) || undefined }, front);
  finalise(run, isEmpty ? undefined : snapshot);
}

function lockingScope<T>({ row, baseline }: Run, work: () => T): Promise<T> {
  const paths = baseline?.roots.filter(({ around }) => !around).map(({ path }) => path) ?? [];
  return lockingPaths([...paths, snapshotPath(row.id)], work);
}

/** Notes what a call has changed so far, once, and leaves it open. Returns that, if it is new. */
export async function checkpointRun(run: Run, settings: Settings): Promise<Snapshot | undefined> {
  const { row, baseline } = run;
  if (!baseline || existsSync(checkpointPath(row.id))) return undefined;
  return lockingScope(run, () => {
    if (!loadRun(row.id)) return undefined;
    const snapshot = compareRun(run, baseline, true, loadSnapshot(row.id), settings);
    saveCheckpoint(snapshot);
    return snapshot;
  });
}

function markEnded(run: Run, processes: Owner[]): void {
  if (loadRun(run.row.id)) saveRun({ ...run, state: 'ended', processes });
}

/**
 * Records what the command has changed up to now, also if it was recorded before. It can be repeated if it is cut
 * short. Returns the snapshot, if the run has one and it could be made.
 */
export async function closeRun(
  opened: Run,
  { exitCode, end }: { exitCode: number | null; end: End },
  { settings, front }: Recorder,
): Promise<Snapshot | undefined> {
  const { baseline, row: begun } = opened;
  const duration =
    exitCode === null ? undefined : (begun.duration_ms ?? Math.round(secondsSince(opened.started) * 1000));
  const ended: Run = { ...opened, row: { ...begun, exit_code: exitCode, duration_ms: duration } };
  if (!baseline) {
    record(ended.row, front);
    return void attempt(UNREACHABLE, () => removeRun(begun.id));
  }
  try {
    attempt(MISSING, () => truncateSync(reservePath(begun.id)));
    if (end === 'sure' && !isRecorded(ended)) markEnded(ended, [ownerOf(process.pid)]);
    const snapshot = await lockingScope(opened, () => {
      // Hooks run side by side, so another process may have closed it meanwhile.
      if (!loadRun(begun.id)) return undefined;
      const recorded = loadSnapshot(begun.id);
      // The undo that finishes this one needs the record as it is.
      if (recorded && isRestoring(recorded)) return undefined;
      const run = reopened(ended, recorded);
      const earlier = run === ended ? recorded : undefined;
      // What was worked out before a crash is not worked out again, since the files may have changed meanwhile.
      const made =
        opened.state === 'ended' && earlier ? earlier : compareRun(run, baseline, end !== 'sure', earlier, settings);
      store(run, made, end, front);
      return made;
    });
    if (snapshot) afterRecording(snapshot, settings, front);
    return snapshot;
  } catch (error) {
    front.notice(
      `What changed could not be recorded yet (${errorMessage(error)}). Put that right, and \`drift undo\` will try again.`,
    );
    if (end === 'sure' && !isRecorded(ended)) attempt([...DISK_FULL, ...DENIED], () => markEnded(ended, []));
    return undefined;
  }
}

/** For runs that turn out to have been one turn. */
export function joinInTurn(ids: readonly string[], turn: string): Promise<void> {
  return lockingPaths(
    ids.map((id) => snapshotPath(id)),
    () => {
      for (const id of ids) {
        const [run, snapshot] = [loadRun(id), loadSnapshot(id)];
        if (run) saveRun({ ...run, row: { ...run.row, turn } });
        if (snapshot?.row) saveSnapshot({ ...snapshot, row: { ...snapshot.row, turn } });
      }
    },
  );
}
