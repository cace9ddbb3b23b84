// A past run's changes, in the terms of a preview.
import { type Entry, kindOf } from '../store/entry.ts';
import type { Change } from '../store/record.ts';
import { withMoves } from './moves.ts';
import type { Item } from './preview.ts';

/** What became of a path, or of a file that was moved. */
export interface Difference extends Item {
  before?: Entry | undefined;
  after?: Entry | undefined;
}

export function differencesOf(
  changes: readonly Pick<Change, 'original' | 'to' | 'rides' | 'before' | 'after'>[],
): Difference[] {
  const differences = changes.map(({ original: path, to, rides, before, after }): Difference => {
    const entry = after ?? before;
    const bytes = kindOf(entry) === 'file' ? (entry?.size ?? 0) : 0;
    const known = { path, folder: kindOf(entry) === 'folder', bytes, before, after };
    if (to !== undefined && !rides) return { ...known, fate: 'moved', to };
    return { ...known, fate: !after ? 'deleted' : before ? 'changed' : 'created' };
  });
  // A file that was moved to another disk is known only by what it is like.
  return withMoves(differences, ({ before, after: entry = before }) =>
    [entry?.mode, entry?.size, entry?.mtime, entry?.content ?? entry?.inode].join(' '),
  );
}
