// An agent's call that has not returned when the next one starts is compared at that moment. Its second hook may never
// come, and by the end of the turn the later calls have written over its work.

import { readJson, replaceFile } from '../../core/files.ts';
import { rowsSince } from '../history/history.ts';
import { loadSnapshot } from '../runs/load.ts';
import { type Change, checkpointPath, endsOf, isFolderTime, type Snapshot } from '../runs/record.ts';
import type { Run } from '../runs/run.ts';
import { byPath } from './compare.ts';
import { followsFrom } from './known.ts';

export function saveCheckpoint(snapshot: Snapshot): void {
  replaceFile(checkpointPath(snapshot.id), JSON.stringify(snapshot), { flush: true });
}

function changesOfLaterCalls({ row: own, historyBytes }: Run): Change[] {
  return rowsSince(historyBytes)
    .filter(({ by, turn, sequence = 0 }) => by === own.by && turn === own.turn && sequence > own.sequence)
    .flatMap(({ snapshot_id: id }) => (id && loadSnapshot(id)?.files) || [])
    .filter(({ undone }) => !undone);
}

/** The files that were there at the checkpoint, and whose removal a later call has recorded. Undoing that brings them back. */
function madeAndRemoved(checkpoint: Snapshot, latest: Snapshot, later: readonly Change[]): Change[] {
  const standing = new Set(latest.files.flatMap(endsOf));
  const saved = new Set(later.flatMap(({ original, before }) => (before ? original : [])));
  return checkpoint.files.filter(({ original, before }) => !before && saved.has(original) && !standing.has(original));
}

/** The record of a call, given how its scope differs now. */
export function withCheckpoint(latest: Snapshot, run: Run): Snapshot {
  const checkpoint = readJson<Snapshot>(checkpointPath(run.row.id));
  if (!checkpoint || run.caller.kind !== 'agent') return latest;
  const later = changesOfLaterCalls(run);
  const changes = latest.files.filter((change) => !isFolderTime(change));
  if (run.caller.progress === 'waiting' && changes.every(followsFrom([...checkpoint.files, ...later])))
    return { ...checkpoint, row: latest.row };
  return { ...latest, files: [...latest.files, ...madeAndRemoved(checkpoint, latest, later)].sort(byPath) };
}
