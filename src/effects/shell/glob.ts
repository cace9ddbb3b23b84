// Shell patterns. Glob libraries follow gitignore's rules for brackets, braces and `!`, which are not the shell's.
import { childrenOf, native } from '../../core/file-names.ts';
import { exists, isDirectory } from '../files/locate.ts';

/** More than this could make matching slow, so such a pattern is taken to match anything. */
const [MOST_BACKTRACKING, MOST_STARS] = [4, 300];
const TOKEN = /\\.|\*+|\[[!^]?\]?(?:\[([:=.])[^\]/]+\1\]|\\.|[^\]/]){0,200}\]|./gsu;
const MEMBER = /\[([:=.])([^\]]+)\1\]|(\\.|.)-(\\.|[^\]])|\\.|./gsu;
/** As a UTF-8 locale has them. */
const CLASSES: Record<string, string> = {
  alpha: String.raw`\p{L}`,
  digit: '0-9',
  alnum: String.raw`\p{L}\p{Nd}`,
  upper: String.raw`\p{Lu}`,
  lower: String.raw`\p{Ll}`,
  space: String.raw`\s`,
  blank: String.raw` \t`,
  punct: String.raw`\p{P}\p{S}`,
  xdigit: '0-9A-Fa-f',
};
const NOT_ASCII = String.raw`\u{80}-\u{10ffff}`;

export const escapeGlob = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');
const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, '$1');
export const hasWildcard = (glob: string): boolean => /[*?]|\[.+\]/s.test(glob.replace(/\\./gs, ''));

const escaped = (character: string): string =>
  `\\u{${character
    .replace(/^\\(?=.)/s, '')
    .codePointAt(0)
    ?.toString(16)}}`;

/** What a bracket matches in the usual locale, or with `isWide`, in any. Undefined where that may be any character. */
function bracketSource(token: string, isWide: boolean): string | undefined {
  const [, negation = '', body = ''] = /^\[([!^]?)(.*)\]$/su.exec(token) ?? [];
  let isSure = true;
  const members = [...body.matchAll(MEMBER)].map(([text, mark, name = '', from, to]) => {
    if (mark) isSure = false;
    if (mark) return mark === ':' ? CLASSES[name] : undefined;
    if (from === undefined || to === undefined) return escaped(text);
    isSure = false;
    const range = `${escaped(from)}-${escaped(to)}`;
    if (!isWide) return (from.at(-1) ?? '') <= (to.at(-1) ?? '') ? range : '';
    // Most locales sort aAbB, and put punctuation wherever they like.
    if (/^\d-\d$/.test(text)) return from <= to ? range : '';
    const [low = '', high = ''] = [from, to].map((end) => end.toLowerCase()).sort();
    const isInOneCase = /^([a-z]-[a-z]|[A-Z]-[A-Z])$/.test(text);
    return isInOneCase ? `${low}-${high}${low.toUpperCase()}-${high.toUpperCase()}` : undefined;
  });
  if (members.includes(undefined) || (isWide && negation && !isSure && !/^(\d-\d|\[:digit:\])$/.test(body)))
    return undefined;
  return `[${negation ? '^' : ''}${members.join('')}${isWide && !isSure && !negation ? NOT_ASCII : ''}]`;
}

function characterSource(token: string, any: string, isWide: boolean): string {
  if (token === '?') return any;
  if (token.length > 2 && token.startsWith('[')) return bracketSource(token, isWide) ?? any;
  return token.replace(/^\\(?=.)/s, '').replace(/[\\^$.*+?()[\]{}|/]/, '\\$&');
}

/** The pattern as regular-expression source. `any` is what one character may be. */
export function globSource(glob: string, any: string = '[^/]', isWide: boolean = false): string {
  const runs = [{ star: '', text: '' }];
  for (const token of glob.match(TOKEN) ?? []) {
    if (token.startsWith('*')) runs.push({ star: token.length > 1 ? '[^]' : any, text: '' });
    else (runs.at(-1) as { text: string }).text += characterSource(token, any, isWide);
  }
  let [groups, backtracking] = [0, 0];
  const sources = runs.map(({ star, text }, index) => {
    if (!star) return text;
    // Where the next star can take all that this one could, the first match will do, and is never tried again.
    if ([star, '[^]'].includes(runs[index + 1]?.star ?? '')) return `(?=(${star}*?${text}))(?:\\${++groups})`;
    backtracking++;
    return `${star}*${text}`;
  });
  return backtracking > MOST_BACKTRACKING || runs.length > MOST_STARS ? '[^]*' : sources.join('');
}

export function globMatcher(glob: string): RegExp {
  return new RegExp(`^${globSource(glob.replaceAll('**/', '**'))}$`, 'u');
}

const asBytes = (text: string): string => Buffer.from(native(text)).toString('latin1');

/**
 * Whether any shell, in any locale, may take a name for a match. The C locale matches bytes, zsh composes names as it
 * reads them, and fish takes brackets and `?` as they stand. `anyCase` is for a shell option or a volume that folds case.
 */
export function mayMatch(glob: string, anyCase: boolean = false): (name: string) => boolean {
  const matcherOf = (pattern: string): RegExp =>
    new RegExp(`^${globSource(pattern.replaceAll('**/', '**'), '[^/]', true)}$`, anyCase ? 'iu' : 'u');
  const [byCharacter, byByte] = [matcherOf(glob), matcherOf(asBytes(glob))];
  const asWritten = matcherOf(glob.replace(/\\.|[[?]/gs, (token) => (token.length > 1 ? token : `\\${token}`)));
  return (name) =>
    byCharacter.test(name) ||
    asWritten.test(name) ||
    (/[^\0-\x7f]/.test(name) && (byCharacter.test(name.normalize()) || byByte.test(asBytes(name))));
}

/** Splits a glob into the folder that is written out in full, and the pattern below it. */
export function splitGlob(glob: string): { base: string; rest: string } {
  const segments = glob.split('/');
  const first = segments.findIndex(hasWildcard);
  if (first < 0) return { base: unescapeGlob(glob), rest: '' };
  const base = unescapeGlob(segments.slice(0, first).join('/'));
  return { base: first === 0 ? '.' : base || '/', rest: segments.slice(first).join('/') };
}

function namesMatching(
  glob: string,
  cwd: string,
  most: number,
  testOf: (segment: string) => (name: string) => boolean,
): string[] | undefined {
  const absolute = (path: string): string => (path.startsWith('/') ? path : `${cwd}/${path}`);
  let found = [''];
  const segments = glob.split('/');
  for (const [index, segment] of segments.entries()) {
    const separator = index < segments.length - 1 ? '/' : '';
    const test = hasWildcard(segment) ? testOf(segment) : undefined;
    found = found.flatMap((folder) =>
      (test ? childrenOf(absolute(folder)).filter(test) : [unescapeGlob(segment)]).map(
        (name) => folder + name + separator,
      ),
    );
    if (found.length > most) return undefined;
  }
  return found.filter((path) => (path.endsWith('/') ? isDirectory(absolute(path)) : exists(absolute(path))));
}

const isShown = (segment: string, name: string): boolean => /^\\?\./.test(segment) || !name.startsWith('.');

/** The names that `glob` matches now in the usual locale, as the shell would write them. Undefined if there are too many. */
export function expandGlob(glob: string, cwd: string, most: number): string[] | undefined {
  return namesMatching(glob, cwd, most, (segment) => {
    const matcher = globMatcher(segment);
    return (name) => isShown(segment, name) && (matcher.test(name) || matcher.test(name.normalize()));
  });
}

/** The names that it may match, in any shell and locale. With `anyOptions`, also hidden ones, and in any case. */
export function possibleMatches(glob: string, cwd: string, anyOptions: boolean = true): string[] {
  const testOf = (segment: string): ((name: string) => boolean) => {
    const test = mayMatch(segment, anyOptions);
    return (name) => (anyOptions || isShown(segment, name)) && test(name);
  };
  return namesMatching(glob, cwd, Number.POSITIVE_INFINITY, testOf) ?? [];
}
