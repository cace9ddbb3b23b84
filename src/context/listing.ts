// A folder's names in few characters: `a.txt, img/{p1.png, p2.png, +38 *.png}, tmp/`.

import { extname } from 'node:path';
import { groupBy } from '../core/lists.ts';
import { quote } from '../effects/shell/quote.ts';

const MOST_CHARACTERS = 800;
const DEEPEST = 2;
/** More files than this with one ending are two names and a count: first the few, then where there is room the many. */
const [FEW, MANY] = [4, 12];

export interface NameListing {
  text: string;
  /** The paths that it names. */
  shown: string[];
}

/** Quoted as a command would need it. */
export const shownName = (name: string): string =>
  /^[\w./-]+$/.test(name) || /^(~\/)?[\p{L}\p{M}\p{N}@%+=:./_-]+$/u.test(name) ? name : quote(name);

/** A name is data. One that could pass for a line or a turn of the prompt is left out. */
export const isSafeInPrompt = (name: string): boolean => !/\p{Cc}|[\u2028\u2029]|<\|/u.test(name);

interface ListItem {
  text: string;
  path?: string;
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
const lengthOf = (entries: ListItem[]): number => entries.reduce((sum, { text }) => sum + text.length + 2, 0);

function entriesOf(paths: readonly string[], mostAlike: number): ListItem[] {
  const named = (path: string): ListItem => ({
    path,
    text: path.slice(folderOf(path).length).replace(/[^/]+/, shownName),
  });
  const endings = groupBy(
    paths.filter((path) => !path.endsWith('/')),
    extname,
  );
  const files = [...endings.keys()].sort().flatMap((ending) => {
    const alike = endings.get(ending) ?? [];
    if (alike.length <= (ending ? mostAlike : MANY)) return alike.map(named);
    return [...alike.slice(0, 2).map(named), { text: `+${alike.length - 2} *${ending && shownName(ending)}` }];
  });
  return [...files, ...paths.filter((path) => path.endsWith('/')).map(named)];
}

/** The entries that fit, with folders and plain names before the hidden ones. */
function fitted(entries: ListItem[]): ListItem[] {
  if (lengthOf(entries) <= MOST_CHARACTERS) return entries;
  const rankOf = ({ text }: ListItem): number => (text.startsWith('.') ? 2 : text.endsWith('/') ? 0 : 1);
  let room = MOST_CHARACTERS;
  const kept = new Set(
    entries
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .filter((entry) => {
        room -= lengthOf([entry]);
        return room > 0;
      }),
  );
  return [...entries.filter((entry) => kept.has(entry)), { text: `+${entries.length - kept.size} more` }];
}

/** `paths` are nearest first, and folders end in a slash. */
export function listingOf(paths: readonly string[]): NameListing {
  const folders = groupBy(
    paths.filter((path) => isSafeInPrompt(path) && !/(^|\/)\.git\/$/.test(path)),
    folderOf,
  );
  const opened = new Map([['', fitted(entriesOf(folders.get('') ?? [], FEW))]]);
  let room = MOST_CHARACTERS - lengthOf(opened.get('') ?? []);
  for (const mostAlike of [FEW, MANY]) {
    for (const [folder, inside] of folders) {
      const isNamed = folder === '' || opened.get(folderOf(folder))?.some(({ path }) => path === folder);
      if (!isNamed || folder.split('/').length > DEEPEST + 1) continue;
      const entries = entriesOf(inside, mostAlike);
      const cost = lengthOf(entries) - lengthOf(opened.get(folder) ?? []);
      if (cost > room) continue;
      opened.set(folder, entries);
      room -= cost;
    }
  }
  const written = (folder: string): string =>
    (opened.get(folder) ?? [])
      .map(({ text, path }) => (path && opened.has(path) ? `${text}{${written(path)}}` : text))
      .join(', ');
  return { text: written(''), shown: [...opened.values()].flat().flatMap(({ path }) => path ?? []) };
}
