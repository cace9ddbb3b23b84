// The text of Drift's own entries, and an index of it. The build puts a module in its place that reads single blocks from a file.
import archives from './entries/archives.txt';
import builtins from './entries/builtins.txt';
import clouds from './entries/clouds.txt';
import containers from './entries/containers.txt';
import databases from './entries/databases.txt';
import disks from './entries/disks.txt';
import drift from './entries/drift.txt';
import files from './entries/files.txt';
import git from './entries/git.txt';
import languages from './entries/languages.txt';
import listing from './entries/listing.txt';
import machine from './entries/machine.txt';
import macos from './entries/macos.txt';
import network from './entries/network.txt';
import packages from './entries/packages.txt';
import search from './entries/search.txt';
import secrets from './entries/secrets.txt';
import system from './entries/system.txt';
import text from './entries/text.txt';
import values from './entries/values.txt';
import wrappers from './entries/wrappers.txt';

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
  drift,
  values,
};

const blocks = Object.entries(FILES).flatMap(([file, source]) =>
  source
    .split(/\n(?=program |shared )/)
    .slice(1)
    .map((text) => ({ file, text })),
);

/** The `secret` lines by program. Each word of a text is looked up here, so this is apart from the entries. */
export const SECRET_LINES: Record<string, string[]> = {};
for (const block of [...Object.values(FILES), secrets].flatMap((source) => source.split(/\n(?=program |shared )/))) {
  const lines = block.match(/(?<=^ {2})secret .*/gm);
  for (const program of /^program (.*)/.exec(block)?.[1]?.split(' ') ?? []) if (lines) SECRET_LINES[program] = lines;
}

export const TEXTS: string[] = blocks.map(({ text }) => text);

/** A line for each block: its number, its file, and its heading with a blank after it. */
export const INDEX: string = blocks
  .map(({ file, text }, number) => `\n${number} ${file} ${text.split('\n', 1)} `)
  .join('');

export const textOf = (block: number): string => TEXTS[block] ?? '';
