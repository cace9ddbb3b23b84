// Whether a difference between two moments is no more than the sum of changes that are on record.

import { append } from '../../core/lists.ts';
import { type Change, endsOf, isFolderTime } from '../runs/record.ts';
import { sameEntry } from '../snapshot/file-state.ts';

/** A file is known again by its name, and under another name by its inode. */
const keysOf = (change: Change): (string | number)[] => [
  ...endsOf(change),
  ...[change.before, change.after].flatMap((state) => state?.inode ?? []),
];

/** Tells whether a change begins where one of `known` began, and ends where one of them ended. */
export function followsFrom(known: readonly Change[]): (change: Change) => boolean {
  const byKey = new Map<string | number, Change[]>();
  for (const change of known) for (const key of keysOf(change)) append(byKey, key, change);
  return (change) => {
    const related = keysOf(change).flatMap((key) => byKey.get(key) ?? []);
    const agrees = (other: Change, side: 'before' | 'after'): boolean =>
      (sameEntry(other[side], change[side]) && (!isFolderTime(change) || other[side]?.mtime === change[side]?.mtime)) ||
      (!change[side] && other.to !== undefined);
    return related.some((other) => agrees(other, 'before')) && related.some((other) => agrees(other, 'after'));
  };
}
