import { escapeGlob } from './glob.ts';

/** Stands in `text` for a part that is known only at run time. No real argument can hold it. */
export const UNKNOWN = '\0';
/** Takes the place of UNKNOWN in text that is parsed as shell code again. */
export const UNKNOWN_IN_CODE = '${_unknown?}';

/** The text as a person should see it, without the marks above. */
export function withEllipses(text: string): string {
  return text.replaceAll(UNKNOWN_IN_CODE, '…').replaceAll(UNKNOWN, '…');
}

/** What data is known to carry. It follows the data through pipes, variables and substitutions. */
export interface Taint {
  download?: boolean;
  secret?: boolean;
}

/** One argument after expansion, or a family of arguments when it has a `glob`. */
export interface Value extends Taint {
  text: string;
  shown: string;
  /** Every path that the value can stand for matches this. */
  glob?: string;
  /** It stands for only some of the matches. */
  partial?: boolean;
  /** Though it has a `glob`, it is one argument at a time, as a loop's variable is. */
  single?: boolean;
  /** It stands for every path below a folder, at any depth. */
  deep?: boolean;
  /** A search found it by following links, so it may lie anywhere. */
  viaLinks?: boolean;
  /** It could turn out to be any arguments at all, flags included. */
  open?: boolean;
  /** It is unknown and unquoted, so it may break into several arguments. */
  splits?: boolean;
  /** git printed it as the name of a branch or a commit. */
  isRevision?: boolean;
  /** The text if the variables that are not known to be set are empty. */
  ifEmpty?: string;
}

/** What a command prints, or is given to read. */
export interface Stream extends Taint {
  text?: Value;
  /** The paths that it lists, one to a line. */
  paths?: readonly Value[];
  /** Read-only shell text that prints the same, with the paths that it looks at. */
  rerun?: { command: string; sources: string[] };
}

export function literal(text: string): Value {
  return { text, shown: text };
}

export function unknown(shown: string, taint: Taint = {}): Value {
  return { text: UNKNOWN, shown, open: true, download: taint.download, secret: taint.secret };
}

/** An unknown number, date or the like: a piece of a name, never a flag or another folder. */
export function someName(shown: string): Value {
  return { text: UNKNOWN, shown, glob: '*', partial: true, single: true };
}

/** The paths below `root` that a search finds. */
export function foundBelow(root: Value, partial: boolean, viaLinks: boolean = false): Value {
  const shown = `${partial ? 'the matches' : 'everything'} in ${root.shown === '.' ? 'this folder' : root.shown}`;
  const below = concat([root, { text: `/${UNKNOWN}`, shown: '', glob: '/**', partial }]);
  return { ...below, shown, deep: true, viaLinks };
}

export const isKnown = (value: Value): boolean => !value.text.includes(UNKNOWN);
export const isExact = (value: Value): boolean => isKnown(value) && value.glob === undefined && !value.open;
export const isSeveral = (value: Value): boolean => value.glob !== undefined && !value.single;

export function taintOf(sources: readonly Taint[]): Taint {
  return { download: sources.some((source) => source.download), secret: sources.some((source) => source.secret) };
}

export function concat(pieces: readonly Value[]): Value {
  const used = pieces.filter((piece) => piece.text !== '' || piece.open);
  if (used.length === 1) return used[0] as Value;
  const joined = (part: (piece: Value) => string): string => used.map(part).join('');
  const value: Value = { text: joined((piece) => piece.text), shown: joined((piece) => piece.shown), ...taintOf(used) };
  if (
    used.some((piece) => piece.glob !== undefined) &&
    used.every((piece) => piece.glob !== undefined || isKnown(piece))
  ) {
    value.glob = joined((piece) => piece.glob ?? escapeGlob(piece.text));
  }
  if (used.some((piece) => piece.ifEmpty !== undefined)) value.ifEmpty = joined((piece) => piece.ifEmpty ?? piece.text);
  value.single = !used.some(isSeveral);
  value.splits = used.some((piece) => piece.splits);
  value.partial = used.some((piece) => piece.partial);
  value.viaLinks = used.some((piece) => piece.viaLinks);
  // After a known start, quoted unknown text cannot become a flag. An uncertain known value stays uncertain.
  value.open = used.some((piece, index) => piece.open && (index === 0 || piece.splits || isKnown(piece)));
  return value;
}

export function joinValues(values: readonly Value[], separator: string): Value {
  return concat(values.flatMap((value, index) => (index === 0 ? [value] : [literal(separator), value])));
}

/** The value without its first `length` characters, which must be known. */
export function after(value: Value, length: number): Value {
  const head = value.text.slice(0, length);
  return {
    ...value,
    text: value.text.slice(length),
    shown: value.shown.replace(head, ''),
    glob: value.glob?.slice(escapeGlob(head).length),
    ifEmpty: value.ifEmpty?.slice(length),
  };
}

/** The value with `token` replaced by `item`, as find and xargs do with `{}`. */
export function substitute(value: Value, token: string, item: Value): Value {
  if (!token || !value.text.includes(token)) return value;
  const pieces = value.text.split(token).map((text) => ({ text, shown: text, open: value.open && text !== '' }));
  return concat(pieces.flatMap((piece, index) => (index === 0 ? [piece] : [{ ...item, single: true }, piece])));
}
