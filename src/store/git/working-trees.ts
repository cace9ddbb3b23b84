// The working trees of one repository share its data, and each has its own part of it: its HEAD, its index and its branch.

import { childrenOf } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import { branchAt, repositoryAt } from '../../effects/files/repository.ts';
import { type Change, isFolderTime } from '../runs/record.ts';
import { isSameThing } from '../snapshot/file-state.ts';
import type { Root } from '../snapshot/scope.ts';
import { dataFinder, isRefresh } from './data.ts';

const OWN_FILE = /^(index|(logs\/)?HEAD|[A-Z_]+(HEAD|MSG)|(rebase-\w+|sequencer)(\/.*)?)$/;

/** The folders that hold each tree's HEAD and index. None if there is only one tree. */
export function gitDirsOf(data: string): string[] {
  const linked = childrenOf(`${data}/worktrees`).map((name) => `${data}/worktrees/${name}`);
  return linked.length > 0 ? [data, ...linked] : [];
}

const isOwnFile = (path: string, gitDir: string): boolean =>
  isWithin(path, gitDir) && OWN_FILE.test(path.slice(gitDir.length + 1));

export function partOf(gitDir: string, data: string): (path: string) => boolean {
  const branch = branchAt(gitDir);
  const references = branch ? [`${data}/${branch}`, `${data}/logs/${branch}`] : [];
  return (path) => isOwnFile(path, gitDir) || references.includes(path);
}

/** Work in a tree rewrites its index or its HEAD, or adds to its log. */
function showsWork({ original, before, after }: Change): boolean {
  if (!before || !after) return false;
  if (original.endsWith('/index')) return !isRefresh(before, after);
  return original.endsWith('/logs/HEAD')
    ? isSameThing(before, after) && after.size > before.size
    : original.endsWith('/HEAD');
}

/** What was done meanwhile in trees where the run did not work. Nothing tells who added or touched the `objects` then. */
export function workInOtherTrees(
  changes: readonly Change[],
  roots: readonly Root[],
): { theirs: Change[]; objects: Change[] } {
  const dataOf = dataFinder();
  const unnamed = changes.filter((change) => change.claim !== undefined && !isFolderTime(change));
  const signs = unnamed.filter((change) => showsWork(change) && dataOf(change.original));
  const found: { theirs: Change[]; objects: Change[] } = { theirs: [], objects: [] };
  if (signs.length === 0) return found;
  const own = new Set(
    roots.map(({ path, gitDir, guessed, reach }) => gitDir ?? (guessed && reach === 'area' && repositoryAt(path)?.own)),
  );
  for (const data of new Set(signs.flatMap(({ original }) => dataOf(original) ?? []))) {
    const busy = gitDirsOf(data).filter(
      (dir) => !own.has(dir) && signs.some(({ original }) => isOwnFile(original, dir)),
    );
    const parts = busy.map((dir) => partOf(dir, data));
    if (parts.length === 0) continue;
    // A reference that has gone was packed, and has to come back with the pack's old content.
    found.theirs.push(...unnamed.filter(({ original, after }) => after && parts.some((isPart) => isPart(original))));
    found.objects.push(...unnamed.filter(({ original, after }) => after && isWithin(original, `${data}/objects`)));
  }
  return found;
}
