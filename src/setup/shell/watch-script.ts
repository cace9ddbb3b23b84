// The guard's part of a shell's script: its watch list, and the file from shell/.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENT_NAMES } from '../../coding-agents/registry.ts';
import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { names } from '../../core/words.ts';
import { commandLine, quote } from '../../effects/shell/quote.ts';
import type { ShellName } from '../../effects/world.ts';
import { readUserEntries } from '../../programs/format/user-entries.ts';
import { SERVERS } from '../../programs/guard/servers.ts';
import { ALWAYS, addSigns, BY_SUBCOMMAND, type WatchList } from '../../programs/guard/watch-list.ts';
import { signAsPattern, type Watched, watchedAmong } from '../../programs/guard/watched.ts';
import { findProgram } from '../../runner/probe.ts';

const isPlainWord = (word: string): boolean => /^\w[\w.+-]*$/.test(word);

/** These are quiet also as functions, which is what tools such as zoxide and virtualenv make them. */
const QUIET_FUNCTIONS = names('cd pushd popd dirs z zi j drift deactivate');
const QUIET_WORDS = [
  ...QUIET_FUNCTIONS,
  ...names('for case in select function switch return break continue exit [ [[ :'),
];

/** A word that the shell fills in, which could be any option or script. */
const EXPANSIONS = ['*[$][A-Za-z_]*', '*[$]'];

function watchedUnder({ rules, guard_unknown: guardsUnknown }: Settings): Pick<Watched, 'list' | 'quiet'> {
  const builtIn: Watched = JSON.parse(readFileSync(join(__dirname, 'watched.json'), 'utf8'));
  const own = watchedAmong([...readUserEntries(driftPath()).programs.keys()]);
  const list = { ...builtIn.list, ...own.list };
  const known = [...builtIn.quiet, ...own.quiet, ...SERVERS, ...AGENT_NAMES, ...(rules.trust ?? [])];
  for (const [program, signs] of guardsUnknown ? Object.entries({ ...builtIn.running, ...own.running }) : [])
    addSigns(list, program, signs);
  for (const [key, signs] of Object.entries(list))
    if (signs.some((sign) => sign !== BY_SUBCOMMAND)) addSigns(list, key, EXPANSIONS);
  // It decides what the rest of the line runs.
  if (guardsUnknown) addSigns(list, 'PATH', [ALWAYS]);
  for (const [program = '', word = ''] of (rules.block ?? []).map(names))
    addSigns(list, program, [/^[\w.-]+$/.test(word) ? word : ALWAYS]);
  // So that doctor can tell whether the guard saw the line that started it.
  addSigns(list, 'drift', ['doctor']);
  // `mkfs.*` is looked up as `mkfs.`.
  const rows = Object.entries(list).map(([key, signs]) => [key.replace(/\.\*$/, '.'), signs] as const);
  return {
    list: Object.fromEntries(rows.filter(([key]) => names(key).every(isPlainWord))),
    // `*` makes every program quiet but git, any other word of which may be an alias.
    quiet: guardsUnknown
      ? [...QUIET_WORDS, ...known.filter((start) => /^\w[\w .+/-]*$/.test(start))]
      : ['*', ...known.filter((start) => /^git \w[\w-]*$/.test(start))],
  };
}

/** fish is slow at loops and quick at patterns, so it gets the list as one. */
function asPattern(list: WatchList): string {
  const bySigns = new Map<string, string[]>();
  for (const [key, all] of Object.entries(list)) {
    const signs = all.filter((sign) => sign !== BY_SUBCOMMAND).map(signAsPattern);
    const suffix = all.includes(ALWAYS) ? '' : ` (?:.* )?(?:${signs.join('|')})`;
    const words = signAsPattern(key.replace(/\.$/, '.*')).replace(' ', ' (?:.* )?');
    if (signs.length > 0) bySigns.set(suffix, [...(bySigns.get(suffix) ?? []), words]);
  }
  return ` (?:${[...bySigns].map(([suffix, keys]) => `(?:${keys.join('|')})${suffix}`).join('|')}) `;
}

/** `app` is the folder of the Drift that the script starts. */
export function guardSettings(shell: ShellName, app: string, settings: Settings): string {
  const { list, quiet } = watchedUnder(settings);
  const within = commandLine([findProgram('bash') ?? 'bash', '-p', join(app, 'shell/within.bash')]);
  const onlyQuiet = quote(`|${[...new Set(quiet)].join('|')}|`);
  if (shell === 'fish')
    return `set -g __drift_within ${within}
set -g __drift_quiet ${onlyQuiet}
set -g __drift_quiet_functions ${QUIET_FUNCTIONS.join(' ')}
set -g __drift_watched '${asPattern(list).replaceAll('\\', '\\\\')}'`;
  const pairs = Object.entries(list).map(([key, signs]) =>
    shell === 'zsh' ? commandLine([key, signs.join(' ')]) : `[${quote(key)}]=${quote(signs.join(' '))}`,
  );
  return `__drift_within=(${within})
__drift_quiet=${onlyQuiet}
__drift_quiet_functions=' ${QUIET_FUNCTIONS.join(' ')} '
${shell === 'zsh' ? 'typeset' : 'builtin declare'} -gA __drift_watched
__drift_watched=(${pairs.join(' ')})`;
}
