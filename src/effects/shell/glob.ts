// Shell patterns. Glob libraries follow gitignore's rules for brackets, braces and `!`, which are not the shell's.
import { orUndefined } from '../../core/errors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { exists, isDirectory } from '../files/locate.ts';

/** More than this could make matching slow, so such a pattern is taken to match anything. */
const [MOST_BACKTRACKING, MOST_STARS] = [4, 300];
const TOKEN = /\\.|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]/]){0,200}\]|./gsu;
const CLASSES: Record<string, string> = {
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
};

export const escapeGlob = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');
const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, '$1');
export const hasWildcard = (glob: string): boolean => /[*?]|\[.+\]/s.test(glob.replace(/\\./gs, ''));

function characterSource(token: string, any: string): string {
  if (token === '?') return any;
  if (token.length <= 2 || !token.startsWith('['))
    return token.replace(/^\\(?=.)/s, '').replace(/[\\^$.*+?()[\]{}|/]/, '\\$&');
  const members = token.slice(1, -1).replace(/\[:(\w+):\]|^!|[\]\\]/g, (found, name) => {
    return name ? (CLASSES[name] ?? '\\s\\S') : found === '!' ? '^' : `\\${found}`;
  });
  return orUndefined(() => new RegExp(`[${members}]`, 'u').source) ?? any;
}

/** The pattern as regular-expression source. `any` is what one character may be. */
export function globSource(glob: string, any: string = '[^/]'): string {
  const runs = [{ star: '', text: '' }];
  for (const token of glob.match(TOKEN) ?? []) {
    if (token.startsWith('*')) runs.push({ star: token.length > 1 ? '[^]' : any, text: '' });
    else (runs.at(-1) as { text: string }).text += characterSource(token, any);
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

/** Splits a glob into the folder that is written out in full, and the pattern below it. */
export function splitGlob(glob: string): { base: string; rest: string } {
  const segments = glob.split('/');
  const first = segments.findIndex(hasWildcard);
  if (first < 0) return { base: unescapeGlob(glob), rest: '' };
  const base = unescapeGlob(segments.slice(0, first).join('/'));
  return { base: first === 0 ? '.' : base || '/', rest: segments.slice(first).join('/') };
}

/**
 * The names that `glob` matches now, written as the shell would write them.
 * Undefined if there are too many. zsh composes names as it reads them, so either form matches.
 */
export function expandGlob(glob: string, cwd: string, most: number): string[] | undefined {
  const absolute = (path: string): string => (path.startsWith('/') ? path : `${cwd}/${path}`);
  let found = [''];
  const segments = glob.split('/');
  for (const [index, segment] of segments.entries()) {
    const separator = index < segments.length - 1 ? '/' : '';
    const matcher = hasWildcard(segment) ? globMatcher(segment) : undefined;
    found = found.flatMap((folder) => {
      if (!matcher) return [folder + unescapeGlob(segment) + separator];
      return childrenOf(absolute(folder))
        .filter(
          (name) =>
            (matcher.test(name) || matcher.test(name.normalize())) &&
            (segment.startsWith('.') || !name.startsWith('.')),
        )
        .map((name) => folder + name + separator);
    });
    if (found.length > most) return undefined;
  }
  return found.filter((path) => (path.endsWith('/') ? isDirectory(absolute(path)) : exists(absolute(path))));
}
