// A new name of a file that was there before. Redo has to link it again, since a copy would go its own way.

import { isWithin } from '../../core/paths.ts';
import type { Change } from '../runs/record.ts';
import { isSameThing, kindOf, stateAt } from '../snapshot/file-state.ts';
import type { Root } from '../snapshot/scope.ts';
import type { Entries } from './renames.ts';

export function markNewLinks(changes: readonly Change[], olds: Entries, roots: readonly Root[]): void {
  const linked = changes.filter(
    ({ before, after, to }) => !to && kindOf(after) === 'file' && after?.links !== 1 && !isSameThing(before, after),
  );
  if (linked.length === 0) return;
  const oldNames = new Map([...olds].map(([path, { inode }]) => [inode, path]));
  const links = roots.filter(({ linkTo }) => linkTo !== undefined);
  for (const change of linked) {
    const { original, after } = change;
    const sources = links.flatMap(({ path, linkTo }) =>
      isWithin(original, path) ? linkTo + original.slice(path.length) : [],
    );
    change.linkTo = [oldNames.get(after?.inode ?? 0), ...sources].find(
      (path) => path !== undefined && path !== original && isSameThing(stateAt(path), after),
    );
  }
}
