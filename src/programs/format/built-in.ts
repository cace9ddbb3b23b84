// Drift's own entries. They stay text until a command names one, so that having many costs nothing at start-up.
import type { EntryLine } from '../entry.ts';
import { INDEX, textOf } from '../entry-texts.ts';
import { linesOf } from './read-entry.ts';

export type Heading = 'program' | 'shared';

/** The lines of the block with that name, heading first. */
export function builtInLines(name: string, heading: Heading): EntryLine[] | undefined {
  if (/\s/.test(name)) return undefined;
  for (let at = INDEX.indexOf(` ${name} `); at >= 0; at = INDEX.indexOf(` ${name} `, at + 1)) {
    const [block, file, kind] = INDEX.slice(INDEX.lastIndexOf('\n', at) + 1, at).split(' ');
    if (kind === heading) return linesOf(textOf(Number(block)), (index) => `${file}.txt, line ${index + 1} of ${name}`);
  }
  return undefined;
}

/** The names of each entry. */
export function builtInNames(): string[][] {
  return [...INDEX.matchAll(/^\d+ \S+ program (.*) $/gm)].map(([, names = '']) => names.split(' '));
}
