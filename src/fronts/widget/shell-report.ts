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
}

/** The shell exports the variables that the line names, for Drift alone. `$_` it gives apart. */
export function variablesIn(text: string): Record<string, string> {
  const env: NodeJS.ProcessEnv = { ...process.env, _: take('DRIFT_LAST_WORD') };
  const named = [...text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = '']) => name);
  const told = named.filter((name) => env[name] && !isSecretVariable(name) && !/^(HOME|PWD|RANDOM)$/.test(name));
  return Object.fromEntries(told.map((name) => [name, env[name] ?? '']));
}

export function takeShellReport(shell: string): ShellReport {
  const traits = take('DRIFT_TRAITS');
  const cursor = /cursor=(\d+)/.exec(traits)?.[1];
  return {
    line: take('DRIFT_LINE'),
    typed: take('DRIFT_TYPED'),
    definitions: shell === 'fish' ? fishFunctionsAsBash(take('DRIFT_DEFINITIONS')) : take('DRIFT_DEFINITIONS'),
    extendedGlobs: traits.includes('extended-globs'),
    cursor: cursor === undefined ? undefined : Number(cursor),
    shellOptions: {
      ...readAliases(take('DRIFT_ALIASES')),
      functions: take('DRIFT_FUNCTIONS').split(/\s+/).filter(Boolean),
      literalHash: traits.includes('literal-hash'),
      unusualGlobs: traits.includes('unusual-globs'),
    },
  };
}
