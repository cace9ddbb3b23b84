// Whether a difference between two moments is no more than the sum of changes that are on record.

import { append } from '../../core/lists.ts';
import { type Change, endsOf, isFolderTime } from '../runs/record.ts';
import { type FileState, isSameThing, sameEntry, stateAt } from '../snapshot/file-state.ts';

/** A file is known again by its name, and under another name by its inode. */
const keysOf = (change: Change): string[] => [
  ...endsOf(change),
  ...[change.before, change.after].flatMap((state) => (state ? `${state.inode} ${state.born}` : [])),
];

export function relatedTo(known: readonly Change[]): (change: Change) => boolean {
  const keys = new Set(known.filter((change) => !isFolderTime(change)).flatMap(keysOf));
  return (change) => keysOf(change).some((key) => keys.has(key));
}

/** A move explains that a file has gone only if the file is still there. */
const isAtOneEnd = (move: Change, file: FileState | undefined): boolean =>
  endsOf(move).some((path) => isSameThing(stateAt(path), file));

type Side = 'before' | 'after';

/** Tells whether a change begins where one of `known` began, and ends where one of them ended. */
export function followsFrom(
  known: readonly Change[],
  sides: Side[] = ['before', 'after'],
): (change: Change) => boolean {
  const byKey = new Map<string, Change[]>();
  for (const change of known) for (const key of keysOf(change)) append(byKey, key, change);
  return (change) => {
    const related = keysOf(change).flatMap((key) => byKey.get(key) ?? []);
    const agrees = (other: Change, side: Side): boolean =>
      (sameEntry(other[side], change[side]) && (!isFolderTime(change) || other[side]?.mtime === change[side]?.mtime)) ||
      (!change[side] && other.to !== undefined && (side === 'before' || isAtOneEnd(other, change.before)));
    return sides.every((side) => related.some((other) => agrees(other, side)));
  };
}
