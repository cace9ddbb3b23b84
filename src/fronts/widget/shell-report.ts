// What the shell tells Drift about itself, in environment variables. None of it is stored or sent.

import { parse } from 'unbash';
import { isSecretVariable } from '../../effects/files/secrets.ts';
import { fishFunctionsAsBash } from '../../effects/shell/fish.ts';
import type { ShellOptions } from '../../effects/world.ts';
import { take } from './recent.ts';

/** Reads the output of `alias`: `alias ll='ls -l'`, `alias -g G='| grep'`, or fish's `alias ll 'ls -l'`. */
function readAliases(listing: string): Pick<ShellOptions, 'aliases' | 'globalAliases'> {
  const found = { aliases: Object.create(null), globalAliases: Object.create(null) };
  for (const { command } of parse(listing.replace(/^alias /gm, ': ')).commands) {
    const words =
      command.type === 'Command' ? command.args.map((word) => (word.type === 'Word' ? word.value : word.text)) : [];
    const definition = words.filter((word) => !/^-[-gs]$/.test(word)).join('=');
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(definition) ?? [];
    if (name && !words.includes('-s')) (words.includes('-g') ? found.globalAliases : found.aliases)[name] = value;
  }
  return found;
}

export interface ShellReport {
  line: string;
  /** Where the cursor is in the line, if it may not be at the end. */
  cursor: number | undefined;
  shellOptions: ShellOptions;
  /** For the guard: the line as the shell's history has it. Empty if the shell keeps it out. */
  typed: string;
  /** For the guard: the shell's functions that the line may call, as bash would write them. */
  definitions: string;
  /** zsh takes `^`, `#` and `~` as parts of a glob. */
  extendedGlobs: boolean;
  /** For the guard: the words of the line that are commands of the shell's own. */
  builtins: string[];
}

/** The shell exports the variables that the line names, for Drift alone. `$_` it gives apart. */
function variablesIn(text: string): [string, string[]][] {
  const env: NodeJS.ProcessEnv = { ...process.env, _: take('DRIFT_LAST_WORD') };
  const named = [...text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = '']) => name);
  const told = named.filter((name) => env[name] && !/^(HOME|PWD|RANDOM)$/.test(name));
  return told.map((name) => [name, [env[name] ?? '']]);
}

/** Whether each use of the list stands alone for all its items. The shells differ on every other use. */
function isUsedWhole(name: string, text: string, shell: string): boolean {
  const whole = String.raw`(?<=[\s(])(("?)\$\{${name}\[@\]\}\2${shell === 'bash' ? '' : `|\\$${name}`})(?=[\s;|&)]|$)`;
  return !new RegExp(String.raw`\$\{?${name}\b`).test(text.replace(new RegExp(whole, 'g'), ''));
}

/** For the guard. DRIFT_LISTS has a record for each list: its name, and then its items. */
export function takeShellValues(
  { line, definitions }: ShellReport,
  shell: string,
): Pick<ShellOptions, 'variables' | 'previousFolder' | 'pushedFolders'> {
  const text = `${line} ${definitions}`;
  const records = take('DRIFT_LISTS').split('\x1e');
  const all = new Map(records.map((record) => record.split('\x1f')).map(([name = '', ...items]) => [name, items]));
  // `hash -d` gives a folder's name a new meaning.
  const isCurrent = (name: string): boolean => name === '@' || (/^~\w/.test(name) && !/\bhash\b/.test(text));
  const lists = [...all].filter(
    ([name, items]) => items.some(Boolean) && (/^\w+$/.test(name) ? isUsedWhole(name, text, shell) : isCurrent(name)),
  );
  return {
    variables: Object.fromEntries([...variablesIn(text), ...lists].filter(([name]) => !isSecretVariable(name))),
    previousFolder: all.get('-')?.find((folder) => folder.startsWith('/')),
    pushedFolders: all.get('+'),
  };
}

export function takeShellReport(shell: string): ShellReport {
  const traits = take('DRIFT_TRAITS');
  const cursor = /cursor=(\d+)/.exec(traits)?.[1];
  return {
    line: take('DRIFT_LINE'),
    typed: take('DRIFT_TYPED'),
    definitions: shell === 'fish' ? fishFunctionsAsBash(take('DRIFT_DEFINITIONS')) : take('DRIFT_DEFINITIONS'),
    extendedGlobs: traits.includes('extended-globs'),
    builtins: take('DRIFT_BUILTINS').split(' '),
    cursor: cursor === undefined ? undefined : Number(cursor),
    shellOptions: {
      ...readAliases(take('DRIFT_ALIASES')),
      functions: take('DRIFT_FUNCTIONS').split(/\s+/).filter(Boolean),
      literalHash: traits.includes('literal-hash'),
      unusualGlobs: traits.includes('unusual-globs'),
    },
  };
}
