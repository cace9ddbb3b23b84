// A repository's config can name programs to run. Gathering facts must run none of them, and write nothing.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitText, repositoryAt } from '../effects/files/repository.ts';
import { probe } from '../runner/probe.ts';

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

export function git(cwd: string, args: string[], settings: Record<string, string> = {}): Promise<string | undefined> {
  const overrides = Object.entries({ 'core.fsmonitor': 'false', 'core.hooksPath': '/dev/null', ...settings });
  const env: NodeJS.ProcessEnv = { ...process.env, GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none' };
  // `-c` is for old versions of git, and cannot carry a name with `=` in it.
  if (overrides.some(([key]) => key.includes('='))) return Promise.resolve(undefined);
  return probe('git', [...overrides.flatMap(([key, value]) => ['-c', `${key}=${value}`]), ...args], {
    cwd,
    env,
    timeoutMs: TIMEOUT_MS,
  });
}

/** `git status` runs content filters on files whose times have changed, so each is switched off by name. */
async function status(cwd: string, gitFolder: string): Promise<string | undefined> {
  const config = gitText(join(gitFolder, 'config'));
  const mayHaveFilters = config === '' || /filter|include|worktreeconfig/i.test(config);
  const keys = mayHaveFilters ? await git(cwd, ['config', '--list', '--name-only', '-z']) : '';
  if (keys === undefined) return undefined;
  const off = keys
    .split('\0')
    .filter((key) => key.startsWith('filter.'))
    .map((key) => [key, '']);
  return git(cwd, ['status', '--porcelain', '--no-renames', '--ignore-submodules=all'], Object.fromEntries(off));
}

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
    status(cwd, data),
    git(cwd, ['for-each-ref', '--sort=-creatordate', '--format=%(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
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
