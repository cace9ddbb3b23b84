// What the model is told about the repository.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitText, repositoryAt } from '../effects/files/repository.ts';
import { git } from '../runner/git.ts';

export interface GitFacts {
  /** Undefined when HEAD is detached. */
  branch: string | undefined;
  /** Such as "2 modified" and "merging". Without counts if git did not answer in time. */
  state: string[];
  /** Both with the newest first. */
  branches: string[];
  tags: string[];
  /** Every name that git would take for a branch: remote ones and tags too. */
  allBranches: string[];
}

const TIMEOUT_MS = 400;
const IN_PROGRESS = {
  MERGE_HEAD: 'merging',
  'rebase-merge': 'rebasing',
  'rebase-apply': 'rebasing',
  CHERRY_PICK_HEAD: 'cherry-picking',
};

function summarise(porcelain: string): string[] {
  const rows = porcelain.split('\n').filter(Boolean);
  const kinds = { staged: /^[MADRCT]/, modified: /^.[MDT]/, untracked: /^\?/, conflicted: /^(U.|.U|AA|DD)/ };
  const counts = Object.entries(kinds).map(
    ([kind, code]) => [rows.filter((row) => code.test(row)).length, kind] as const,
  );
  return rows.length === 0 ? ['clean'] : counts.filter(([amount]) => amount > 0).map((pair) => pair.join(' '));
}

export async function gitFacts(cwd: string): Promise<GitFacts | undefined> {
  const { tree, own: gitFolder = '', data = '' } = repositoryAt(cwd) ?? {};
  if (!tree) return undefined;
  const [porcelain, branches] = await Promise.all([
    git(cwd, ['status', '--porcelain', '--no-renames'], TIMEOUT_MS),
    git(
      cwd,
      ['for-each-ref', '--sort=-creatordate', '--format=%(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'],
      TIMEOUT_MS,
    ),
  ]);
  const refs = branches?.split('\n').filter(Boolean) ?? [];
  const short = (ref: string): string => ref.replace(/^refs\/\w+\//, '');
  const inProgress = Object.entries(IN_PROGRESS).flatMap(([marker, word]) =>
    existsSync(join(gitFolder, marker)) ? [word] : [],
  );
  const stashes = gitText(join(data, 'logs/refs/stash')).split('\n').filter(Boolean).length;
  return {
    branch: /^ref: refs\/heads\/(.+)/.exec(gitText(join(gitFolder, 'HEAD')))?.[1],
    state: [
      ...(porcelain === undefined ? [] : summarise(porcelain)),
      ...(stashes > 0 ? [`${stashes} stash`] : []),
      ...inProgress,
    ],
    branches: refs.filter((ref) => ref.startsWith('refs/heads/')).map(short),
    tags: refs.filter((ref) => ref.startsWith('refs/tags/')).map(short),
    allBranches: refs.flatMap((ref) => [short(ref), ref.replace(/^refs\/remotes\/[^/]+\//, '')]),
  };
}
