// Where a git repository keeps its parts, whether it is plain, bare, a linked working tree or a submodule.
import { basename, resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childPath, childrenOf } from '../../core/file-names.ts';
import { readText } from '../../core/files.ts';
import { ancestors } from '../../core/paths.ts';
import { exists, isDirectory, physicalPath } from './locate.ts';

export interface Repository {
  /** Undefined for a bare one. */
  tree: string | undefined;
  /** This working tree's HEAD and index. */
  own: string;
  /** The objects and branches, which all working trees share. `own` lies within it. */
  data: string;
}

export const gitText = (path: string): string =>
  attempt([...UNREACHABLE, 'EISDIR'], () => readText(path))?.trim() ?? '';

/** Such as `refs/heads/main`, unless no branch is checked out there. */
export const branchAt = (gitDir: string): string | undefined =>
  /^ref: (refs\/heads\/(?!.*\.\.).+)/.exec(gitText(`${gitDir}/HEAD`))?.[1];

export function isGitData(folder: string): boolean {
  return exists(`${folder}/HEAD`) && isDirectory(`${folder}/objects`) && isDirectory(`${folder}/refs`);
}

/** `isFolder` may know of a `.git` that is yet to be made. */
export function repositoryAt(cwd: string, isFolder: (path: string) => boolean = isDirectory): Repository | undefined {
  for (const folder of [cwd, ...ancestors(cwd)]) {
    const marker = childPath(folder, '.git');
    const [, named] = /^gitdir: (.+)/.exec(exists(marker) && !isDirectory(marker) ? gitText(marker) : '') ?? [];
    if (named || isFolder(marker) || isDirectory(marker)) {
      const own = physicalPath(resolve(folder, named ?? marker));
      return { tree: folder, own, data: physicalPath(resolve(own, gitText(`${own}/commondir`))) };
    }
    if (isGitData(folder)) return { tree: undefined, own: folder, data: folder };
  }
  return undefined;
}

/** Undefined for a bare repository. */
export function mainTreeOf(data: string): string | undefined {
  const [, configured] = /^\s*worktree = (.+)/m.exec(gitText(`${data}/config`)) ?? [];
  const main = configured ?? (basename(data) === '.git' ? '..' : undefined);
  return main && resolve(data, main);
}

/** The working trees of the repository whose data is in `data`, those of its submodules aside. */
export function treesOf(data: string): string[] {
  const main = mainTreeOf(data);
  const linked = childrenOf(`${data}/worktrees`).flatMap((name) => {
    const marker = gitText(`${data}/worktrees/${name}/gitdir`);
    return marker ? resolve(data, 'worktrees', name, marker, '..') : [];
  });
  return main ? [main, ...linked] : linked;
}
