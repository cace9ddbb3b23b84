// The entries that a user keeps in ~/.drift/programs.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { names } from '../../core/words.ts';
import { EntryFault, type EntryLine } from '../entry.ts';
import { linesOf } from './read-entry.ts';

const LARGEST_FILE_BYTES = 1_000_000;

export interface UserEntries {
  /** By program or shared block, heading first. */
  programs: Map<string, EntryLine[]>;
  shared: Map<string, EntryLine[]>;
  /** What is wrong with the files themselves. */
  faults: string[];
}

function addFile(entries: UserEntries, path: string): void {
  const stats = statSync(path);
  const text = stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? readText(path) : undefined;
  if (text === undefined || text.includes('\0'))
    throw new EntryFault({ text: '', place: path }, 'It is not a UTF-8 text file of at most 1 MB');
  let block: EntryLine[] | undefined;
  for (const line of linesOf(text, (index) => `${path}, line ${index + 1}`)) {
    const [keyword, ...programs] = names(line.text);
    if ((keyword === 'program' || keyword === 'shared') && programs.length > 0) {
      const known = keyword === 'program' ? entries.programs : entries.shared;
      block = [];
      for (const name of programs) {
        const earlier = known.get(name)?.[0];
        // Both are kept, so that the second heading makes the entry a fault and neither is half believed.
        known.set(name, earlier ? [earlier, line] : block);
      }
    }
    if (!block) throw new EntryFault(line, 'An entry starts with a line such as "program mytool"');
    block.push(line);
  }
}

export function readUserEntries(driftHome: string): UserEntries {
  const entries: UserEntries = { programs: new Map(), shared: new Map(), faults: [] };
  const folder = join(driftHome, 'programs');
  const attempt = (path: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      entries.faults.push(
        error instanceof EntryFault ? error.message : `${path} cannot be read (${errorCode(error)}).`,
      );
    }
  };
  if (!existsSync(folder)) return entries;
  attempt(folder, () => {
    // Editors leave backups and swap files beside the file.
    for (const name of readdirSync(folder)
      .filter((file) => !/^[.#]|(~|\.(bak|orig|swp))$/.test(file))
      .sort())
      attempt(join(folder, name), () => addFile(entries, join(folder, name)));
  });
  return entries;
}
