// Drift's own calls of git. A repository can name programs for git to run, and these calls run none of them.
import { spawnSync } from 'node:child_process';
import { findProgram, probe } from './probe.ts';

export interface GitSetting {
  /** The section and the name are in lower case, as in `filter.MyFilter.clean`. */
  key: string;
  value: string;
  /** It comes from the repository's own files, or from one that they include, and not from the user's. */
  isLocal: boolean;
}

export interface GitPlace {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Options that point git at a repository, such as `--git-dir=…`. */
  options?: readonly string[];
}

const TIMEOUT_MS = 2000;
const MOST_OUTPUT_BYTES = 256 << 20;
const LIST_SETTINGS = ['config', '--list', '--show-scope', '-z'];
/** With no protocol allowed, a partial clone cannot fetch what it lacks, also where git knows no GIT_NO_LAZY_FETCH. */
const VARIABLES = ['GIT_OPTIONAL_LOCKS=0', 'GIT_NO_LAZY_FETCH=1', 'GIT_ALLOW_PROTOCOL='];
const OVERRIDES = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'log.showSignature=false'];
const NO_DRIVERS = ['--no-ext-diff', '--no-textconv'];
/** The subcommands that Drift may call, each with the options that keep it from programs and from submodules. */
const SUBCOMMANDS: Record<string, string[]> = {
  status: ['--ignore-submodules=all'],
  diff: [...NO_DRIVERS, '--ignore-submodules=dirty'],
  log: NO_DRIVERS,
  clean: ['--dry-run'],
  'cat-file': [],
  config: [],
  'for-each-ref': [],
  'ls-files': [],
  'ls-tree': [],
  'rev-list': [],
  'rev-parse': [],
  'symbolic-ref': [],
  '--list-cmds=main,others': [],
};

/** These compare files with the index, which runs content filters. */
const mayFilter = ([subcommand, ...rest]: readonly string[]): boolean =>
  subcommand === 'status' || subcommand === 'diff' || (subcommand === 'ls-files' && rest.some(isModifiedOption));
const isModifiedOption = (word: string): boolean => /^(-[a-zA-Z]*m|--m)/.test(word);

/**
 * The command line of every call. `args` start with the subcommand. `settings` is asked only where filters have to be
 * switched off, which git allows only by name. Undefined if the call cannot be made safely.
 */
export function gitCommand(
  args: readonly string[],
  settings: () => readonly GitSetting[] | undefined = () => undefined,
  options: readonly string[] = [],
): string[] | undefined {
  const [subcommand = '', ...rest] = args;
  const program = findProgram('git');
  const filters = (mayFilter(args) ? settings() : [])?.filter(({ key }) => key.startsWith('filter.'));
  // `-c` cannot carry a name with `=` in it.
  if (!program || !Object.hasOwn(SUBCOMMANDS, subcommand) || !filters || filters.some(({ key }) => key.includes('=')))
    return undefined;
  const overrides = subcommand === 'config' ? [] : [...OVERRIDES, ...filters.map(({ key }) => `${key}=`)];
  return [
    ...['/usr/bin/env', ...VARIABLES, program, '--no-pager', ...options],
    ...overrides.flatMap((setting) => ['-c', setting]),
    ...[subcommand, ...(SUBCOMMANDS[subcommand] ?? []), ...rest],
  ];
}

function settingsIn(listing: string | undefined): GitSetting[] | undefined {
  if (listing === undefined) return undefined;
  return [...listing.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(([, scope = '', key = '', value]) => ({
    key,
    value: value ?? 'true',
    isLocal: /^(local|worktree)$/.test(scope),
  }));
}

/** git's output, or undefined if it failed or took too long. */
export function gitSync(place: GitPlace, args: readonly string[], input: string = ''): string | undefined {
  const [program, ...words] = gitCommand(args, () => readGitSettings(place), place.options) ?? [];
  if (!program) return undefined;
  const { status, stdout } = spawnSync(program, words, {
    cwd: place.cwd,
    env: place.env,
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    maxBuffer: MOST_OUTPUT_BYTES,
    input,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  return status === 0 ? stdout : undefined;
}

/** The same, without holding up other work. */
export async function git(cwd: string, args: readonly string[], timeoutMs: number): Promise<string | undefined> {
  const settings = mayFilter(args) ? settingsIn(await git(cwd, LIST_SETTINGS, timeoutMs)) : undefined;
  // Without `env` in front, a key press waits for one program less.
  const [program, ...words] = gitCommand(args, () => settings)?.slice(1 + VARIABLES.length) ?? [];
  const env = { ...process.env, ...Object.fromEntries(VARIABLES.map((variable) => variable.split('='))) };
  return program && probe(program, words, { cwd, env, timeoutMs });
}

/** All the settings that git would use there, in the order in which they apply. Undefined if they cannot be read. */
export function readGitSettings(place: GitPlace): GitSetting[] | undefined {
  return findProgram('git') ? settingsIn(gitSync(place, LIST_SETTINGS)) : [];
}

/** The user's aliases and the repository's, by name in lower case. A value that starts with `!` is shell text. */
export function gitAliases(settings: readonly GitSetting[] = []): Map<string, GitSetting> {
  const aliases = settings.filter(({ key }) => key.startsWith('alias.'));
  return new Map(aliases.map((alias) => [alias.key.replace(/^alias\.|\.command$/g, ''), alias]));
}
