// A past run's changes, in the terms of a preview.

import { byPath } from '../store/changes/compare.ts';
import { netChanges } from '../store/changes/net.ts';
import type { Restoration } from '../store/restore/plan.ts';
import { type Change, isQuiet } from '../store/runs/record.ts';
import { type FileState, kindOf, sameContent } from '../store/snapshot/file-state.ts';
import { withMoves } from './moves.ts';
import type { Item } from './preview.ts';

/** What became of a path, or of a file that was moved. */
export interface Difference extends Item {
  before?: FileState | undefined;
  after?: FileState | undefined;
}

/** A file that is renamed to a backup and written anew, as by `sed -i.bak`, is to a reader an edit and a new file. */
export function withBackupsAsEdits(changes: readonly Change[]): Change[] {
  const isNewFile = ({ before, after }: Change): boolean => !before && kindOf(after) === 'file';
  const written = new Map(changes.filter(isNewFile).map((change) => [change.original, change]));
  const isBackup = ({ original, to, before }: Change): boolean =>
    to !== undefined && before?.saved !== undefined && written.has(original);
  const edited = new Set(changes.filter(isBackup).map(({ original }) => original));
  return changes.flatMap((change): Change[] => {
    const { original, to = original } = change;
    if (!isBackup(change)) return isNewFile(change) && edited.has(original) ? [] : [change];
    return [
      { ...change, to: undefined, after: written.get(original)?.after },
      { ...change, original: to, to: undefined, before: undefined },
    ];
  });
}

export function differencesOf(
  changes: readonly Pick<Change, 'original' | 'to' | 'rides' | 'before' | 'after'>[],
): Difference[] {
  const differences = changes.map(({ original: path, to, rides, before, after }): Difference => {
    const entry = after ?? before;
    const bytes = kindOf(entry) === 'file' ? (entry?.size ?? 0) : 0;
    const known = { path, folder: kindOf(entry) === 'folder', bytes, before, after };
    if (to !== undefined && !rides) return { ...known, status: 'moved', to };
    return { ...known, status: !after ? 'deleted' : before ? 'changed' : 'created' };
  });
  // A file that was moved to another disk is known only by what it is like.
  return withMoves(differences, ({ before, after: entry = before }) =>
    [entry?.mode, entry?.size, entry?.mtime, entry?.content ?? entry?.inode].join(' '),
  );
}

/** What these would do to the files, one after another. */
export function differencesOfRestoring(restorations: readonly Restoration[]): Difference[] {
  const each = restorations.map(({ steps }) =>
    steps
      .filter(({ change }) => !isQuiet(change))
      .map(
        ({ from, path, current, expected, wanted, renames, change }): Change => ({
          ...change,
          original: current ? from : path,
          to: renames ? path : undefined,
          before:
            current && expected && sameContent(current, expected) ? { ...current, saved: expected.saved } : current,
          after: wanted,
        }),
      ),
  );
  return differencesOf(each.length > 1 ? netChanges(each.map((run) => run.sort(byPath))) : each.flat());
}
