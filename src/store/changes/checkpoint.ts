// An agent's call that has not returned when the next one starts is compared at that moment. Its second hook may never
// come, and by the end of the turn the later calls have written over its work.

import { readJson, replaceFile } from '../../core/files.ts';
import { append } from '../../core/lists.ts';
import { rowsSince } from '../history/history.ts';
import { loadSnapshot } from '../runs/load.ts';
import { type Change, checkpointPath, endsOf, isFolderTime, type Snapshot } from '../runs/record.ts';
import type { Run } from '../runs/run.ts';
import { sameEntry } from '../snapshot/file-state.ts';
import { byPath } from './compare.ts';

export function saveCheckpoint(snapshot: Snapshot): void {
  replaceFile(checkpointPath(snapshot.id), JSON.stringify(snapshot), { flush: true });
}

function changesOfLaterCalls({ row: own, historyBytes }: Run): Change[] {
  return rowsSince(historyBytes)
    .filter(({ by, turn, sequence = 0 }) => by === own.by && turn === own.turn && sequence > own.sequence)
    .flatMap(({ snapshot_id: id }) => (id && loadSnapshot(id)?.files) || [])
    .filter(({ undone }) => !undone);
}

/** A file is known again by its name, and under another name by its inode. */
const keysOf = (change: Change): (string | number)[] => [
  ...endsOf(change),
  ...[change.before, change.after].flatMap((state) => state?.inode ?? []),
];

/** Whether each of `changes` begins where one of `known` began, and ends where one of them ended. */
function followFrom(changes: readonly Change[], known: readonly Change[]): boolean {
  const byKey = new Map<string | number, Change[]>();
  for (const change of known) for (const key of keysOf(change)) append(byKey, key, change);
  return changes.every((change) => {
    const related = keysOf(change).flatMap((key) => byKey.get(key) ?? []);
    return (['before', 'after'] as const).every((side) =>
      related.some((other) => sameEntry(other[side], change[side]) || (!change[side] && other.to !== undefined)),
    );
  });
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
  if (run.caller.progress === 'waiting' && followFrom(changes, [...checkpoint.files, ...later]))
    return { ...checkpoint, row: latest.row };
  return { ...latest, files: [...latest.files, ...madeAndRemoved(checkpoint, latest, later)].sort(byPath) };
}
