// Drift's own entries. They stay text until a command names one, so that having many costs nothing at start-up.
import archives from './entries/archives.txt';
import builtins from './entries/builtins.txt';
import clouds from './entries/clouds.txt';
import containers from './entries/containers.txt';
import databases from './entries/databases.txt';
import disks from './entries/disks.txt';
import files from './entries/files.txt';
import git from './entries/git.txt';
import languages from './entries/languages.txt';
import listing from './entries/listing.txt';
import machine from './entries/machine.txt';
import macos from './entries/macos.txt';
import network from './entries/network.txt';
import packages from './entries/packages.txt';
import search from './entries/search.txt';
import system from './entries/system.txt';
import text from './entries/text.txt';
import wrappers from './entries/wrappers.txt';
import type { Line } from './entry.ts';
import { linesOf } from './read-entry.ts';

/** The most used come first. */
const FILES: Record<string, string> = {
  listing,
  text,
  search,
  files,
  builtins,
  wrappers,
  git,
  archives,
  machine,
  languages,
  network,
  packages,
  system,
  containers,
  clouds,
  databases,
  disks,
  macos,
};

export type Heading = 'program' | 'shared';

interface Block {
  file: string;
  /** Where its heading starts. */
  start: number;
  /** The heading's names, with a blank before and after each. */
  names: string;
}

function* blocks(heading: Heading): Generator<Block> {
  const mark = `\n${heading} `;
  for (const [file, source] of Object.entries(FILES)) {
    for (let at = source.indexOf(mark); at >= 0; at = source.indexOf(mark, at + 1))
      yield { file, start: at + 1, names: `${source.slice(at + mark.length - 1, source.indexOf('\n', at + 1))} ` };
  }
}

/** The lines of the block with that name, heading first. */
export function builtInLines(name: string, heading: Heading): Line[] | undefined {
  if (/\s/.test(name)) return undefined;
  const wanted = ` ${name} `;
  for (const { file, start, names } of blocks(heading)) {
    if (!names.includes(wanted)) continue;
    const rest = FILES[file]?.slice(start) ?? '';
    const end = rest.search(/\n(program|shared) /);
    return linesOf(end < 0 ? rest : rest.slice(0, end), (index) => `${file}.txt, line ${index + 1} of ${name}`);
  }
  return undefined;
}

/** The names of each entry. */
export function builtInNames(): string[][] {
  return [...blocks('program')].map(({ names }) => names.trim().split(' '));
}
