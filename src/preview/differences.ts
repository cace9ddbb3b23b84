// A past run's changes, in the terms of a preview.
import { type Entry, kindOf, sameEntry } from '../store/entry.ts';
import type { Change } from '../store/record.ts';
import { withMoves } from './moves.ts';
import type { Item } from './preview.ts';

/** What became of a path, or of a file that was moved. */
export interface Difference extends Item {
  before?: Entry | undefined;
  after?: Entry | undefined;
}

export function differencesOf(changes: readonly Pick<Change, 'original' | 'before' | 'after'>[]): Difference[] {
  const differences = changes.map(({ original: path, before, after }): Difference => {
    const entry = after ?? before;
    const fate = !after ? 'deleted' : before ? 'changed' : 'created';
    const bytes = kindOf(entry) === 'file' ? (entry?.size ?? 0) : 0;
    return { path, fate, folder: kindOf(entry) === 'folder', bytes, before, after };
  });
  const alikeIn =
    (field: 'inode' | 'content') =>
    ({ before, after: entry = before }: Difference): string =>
      [entry?.mode, entry?.size, entry?.mtime, entry?.[field] ?? entry?.inode].join(' ');
  // The inode tells twins apart, but does not last through a move to another disk, or through an undo.
  const renamed = withMoves(differences, alikeIn('inode'), ({ before }, { after }) => sameEntry(before, after));
  return withMoves(renamed, alikeIn('content'));
}
