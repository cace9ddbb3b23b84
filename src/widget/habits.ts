// What the shell tells Drift about itself, in environment variables. None of it is stored or sent.
import { parse } from 'unbash';
import type { ShellHabits } from '../effects/world.ts';

/** Reads the output of `alias`: `alias ll='ls -l'`, `alias -g G='| grep'`, or fish's `alias ll 'ls -l'`. */
function readAliases(listing: string): Pick<ShellHabits, 'aliases' | 'globalAliases'> {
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
  habits: ShellHabits;
}

export function takeShellReport(): ShellReport {
  const take = (name: string): string => {
    const value = process.env[name] ?? '';
    delete process.env[name];
    return value;
  };
  const traits = take('DRIFT_TRAITS');
  const cursor = /cursor=(\d+)/.exec(traits)?.[1];
  return {
    line: take('DRIFT_LINE'),
    cursor: cursor === undefined ? undefined : Number(cursor),
    habits: {
      ...readAliases(take('DRIFT_ALIASES')),
      functions: take('DRIFT_FUNCTIONS').split(/\s+/).filter(Boolean),
      literalHash: traits.includes('literal-hash'),
      unusualGlobs: traits.includes('unusual-globs'),
    },
  };
}
