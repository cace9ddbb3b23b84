// Corrections that are certain enough to make in code.
import { basename } from 'node:path';
import { parse, type Word } from 'unbash';
import { editDistance } from '../core/distance.ts';
import { exists } from '../effects/files/locate.ts';
import { QUOTED } from '../effects/shell/dialect.ts';
import { expandGlob } from '../effects/shell/glob.ts';
import { quote } from '../effects/shell/quote.ts';
import { eachNode } from '../effects/shell/syntax.ts';

/** fronts/wording/corrections.ts words these. */
export type Correction =
  | { kind: 'quoted-name' | 'not-executable'; path: string }
  | { kind: 'quoted-text' | 'unquoted-wildcard'; text: string }
  | { kind: 'look-alike' | 'near-miss' | 'replaced'; wrong: string; right: string }
  | { kind: 'column'; name: string; path: string; wrong: string; right: string }
  | { kind: 'is-folder' | 'has-no-folder'; path: string; program: string; flag: string }
  | { kind: 'suggested-by-git' | 'needs-rights' };

export interface Corrected {
  command: string;
  corrections: Correction[];
}

const withoutSlash = (path: string): string => path.replace(/^\.\/|\/$/g, '');

/** A real name with blanks or quotes in it, written bare. `paths` are the real paths near the working directory. */
export function quoteRealNames(command: string, paths: readonly string[]): Corrected {
  const corrected: Corrected = { command, corrections: [] };
  const awkward = paths
    .map(withoutSlash)
    .filter((path) => command.includes(path) && quote(path) !== path && /[ '()&]/.test(path));
  for (const path of awkward.sort((a, b) => b.length - a.length)) {
    const at = corrected.command.indexOf(path);
    const [before, after] = [corrected.command.slice(0, Math.max(at, 0)), corrected.command.slice(at + path.length)];
    const inQuotes = /['"]/.test(before.replace(new RegExp(QUOTED, 'gs'), ''));
    if (at < 0 || inQuotes || !/[\s<>](\.\/)?$/.test(before) || !/^($|[\s;|/)])/.test(after)) continue;
    corrected.command = before + quote(path) + after;
    corrected.corrections.push({ kind: 'quoted-name', path });
  }
  return corrected;
}

/** The user's own sentence, in double quotes where the shell would run or replace a part of it. */
export function keepWordsAsText(command: string, said: string): Corrected {
  const corrections: Correction[] = [];
  const corrected = replaceWords(command, ({ text }) => {
    const [, words = ''] = /^"([^"\\]*)"$/.exec(text) ?? [];
    const isSentence = /\w\s|\s\w/.test(words.replace(/`[^`]*`|\$\([^)]*\)/g, '$'));
    if (!/`|\$[\w({]/.test(words) || !isSentence || !said.includes(words)) return undefined;
    corrections.push({ kind: 'quoted-text', text: words });
    return quote(words);
  });
  return { command: corrected, corrections };
}

/** Names that look the same on a screen, such as a screenshot's with its narrow blank. */
const asSeen = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u2010-\u2014]/g, '-');

/** The one real path that `wrong` must have meant. Below `shortest` characters, a slip could be any name. */
export function nearMiss(wrong: string, paths: readonly string[], shortest: number = 5): string | undefined {
  const wanted = withoutSlash(wrong).toLowerCase();
  const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const digits = (name: string): string => name.replace(/\D/g, '');
  const likenesses: ((path: string) => boolean)[] = [
    (path) => squeezed(path) === squeezed(wanted),
    (path) => squeezed(basename(path)) === squeezed(basename(wanted)),
    (path) => squeezed(basename(path).replace(/(?<=.)\.\w+$/, '')) === squeezed(basename(wanted)),
    // report1 is not a slip for report2.
    (path) =>
      wanted.length >= shortest &&
      digits(path) === digits(wanted) &&
      editDistance(path.toLowerCase(), wanted) <= (wanted.length > 9 ? 2 : 1),
  ];
  const candidates = likenesses
    .map((isLike) => paths.map(withoutSlash).filter(isLike))
    .find((found) => found.length > 0);
  return candidates?.length === 1 ? candidates[0] : undefined;
}

export function replaceWords(command: string, replacement: (word: Word) => string | undefined): string {
  const edits: [Word, string][] = [];
  eachNode(parse(command), (node) => {
    const text =
      node.type === 'Word' && command.slice(node.pos, node.end) === node.text ? replacement(node) : undefined;
    if (node.type === 'Word' && text !== undefined) edits.push([node, text]);
  });
  return edits
    .sort(([a], [b]) => b.pos - a.pos)
    .reduce((line, [{ pos, end }, text]) => line.slice(0, pos) + text + line.slice(end), command);
}

/** `missing` are paths that the command needs and that are not there. One that the user typed is theirs to correct. */
export function correctPaths(
  command: string,
  missing: readonly string[],
  where: { said: string; paths: readonly string[]; cwd: string },
): Corrected {
  const corrections = new Map<string, Correction>();
  const typed = new Set(where.said.split(/[\s"'`,]+/).map((word) => withoutSlash(word.replace(/[.?!]$/, ''))));
  const corrected = replaceWords(command, ({ value }) => {
    if (missing.includes(value) && value.includes('*') && expandGlob(value, where.cwd, 1000)?.length) {
      corrections.set(value, { kind: 'unquoted-wildcard', text: value });
      return value
        .split('*')
        .map((part) => part && quote(part))
        .join('*');
    }
    const [twin, another] = missing.includes(value)
      ? where.paths.map(withoutSlash).filter((path) => asSeen(path) === asSeen(withoutSlash(value)))
      : [];
    if (twin && !another) {
      corrections.set(value, { kind: 'look-alike', wrong: value, right: twin });
      return quote(twin);
    }
    const isTyped = typed.has(withoutSlash(value)) || (/[ /]/.test(value) && where.said.includes(value));
    const real = missing.includes(value) && !(isTyped && /[./]/.test(value)) ? nearMiss(value, where.paths) : undefined;
    if (
      !real ||
      !exists(`${where.cwd}/${real}`) ||
      (isTyped &&
        basename(real)
          .replace(/\.\w+$/, '')
          .toLowerCase() !== value.toLowerCase())
    )
      return undefined;
    corrections.set(value, { kind: 'near-miss', wrong: value, right: real });
    return quote(real);
  });
  return { command: corrected, corrections: [...corrections.values()] };
}
