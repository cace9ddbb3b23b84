// A run whose command may not have ended is recorded as far as it has come, and can be compared again later.

import { existsSync, renameSync, rmSync } from 'node:fs';
import { v4 as uuid } from 'uuid';
import { makePrivateFolder } from '../../core/files.ts';
import type { HistoryRow } from '../history/history.ts';
import { releaseUnneeded } from '../storage/hard-links.ts';
import {
  beforePath,
  loadSnapshot,
  removeSnapshot,
  type Snapshot,
  saveSnapshot,
  snapshotPath,
  sparePath,
  undoState,
} from './record.ts';
import { markSettled, markUnsettled } from './unsettled.ts';

const LONGEST_WAIT_MS = 86_400_000;

/** Makes a recorded run a running one again. Returns the row to finish it with. */
export function reopened(row: HistoryRow): HistoryRow | undefined {
  const closed = loadSnapshot(row.snapshot_id ?? '');
  if (closed?.state !== 'done') return closed && row;
  if (!closed.scope || !existsSync(sparePath(closed.id))) return undefined;
  // What an undo has taken away must stay within reach of redo, so anything further is a run of its own.
  const id = closed.restored ? uuid() : closed.id;
  const next = { ...row, id, snapshot_id: id, turn: closed.row?.turn };
  makePrivateFolder(snapshotPath(id));
  markUnsettled(id);
  renameSync(sparePath(closed.id), beforePath(id));
  const afresh = { files: [], others: undefined, restored: undefined, journey: undefined, scope: undefined };
  saveSnapshot({ ...closed, ...closed.scope, ...afresh, id, row: next, state: 'running' });
  if (id !== closed.id) markSettled(closed.id);
  return next;
}

/** From now on only a word from its runner has it compared again, and no longer each undo. */
export function stopWatching(snapshot: Snapshot): void {
  releaseUnneeded(snapshot);
  markSettled(snapshot.id);
}

/** Lets go of what was kept for a word that has not come. */
export function expireIfOverdue(id: string): void {
  const snapshot = existsSync(sparePath(id)) ? loadSnapshot(id) : undefined;
  if (!snapshot || Date.now() - Date.parse(snapshot.timestamp) < LONGEST_WAIT_MS) return;
  stopWatching(snapshot);
  rmSync(sparePath(id));
  if (undoState(snapshot) === 'no changes') removeSnapshot(id);
}
