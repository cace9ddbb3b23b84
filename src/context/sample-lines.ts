// A few lines of the file that a request means, so that a model need not guess its format.
import { basename, extname } from 'node:path';
import { isAkin, tellingWords, wordsOf } from './similarity.ts';

export interface Sample {
  path: string;
  lines: string[];
}

/** Each character costs a local model about three milliseconds. */
const [MOST_LINES, LONGEST_LINE] = [3, 160];
/** The name tells the format of these, or they are no text. A JSON file's keys say more than its first lines. */
const NOT_SAMPLED =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|[ch](pp)?|cs|php|lua|r|pl|(ba|z)?sh|s?css|html?|svg|vue|md|json|lock|pdf)$/i;

export const maySample = (path: string): boolean => !path.endsWith('/') && !NOT_SAMPLED.test(path);

/** The one file whose name the request says in its own way, as "the auth log" does, or "the log" where there is one. */
export function describedFile(request: string, paths: readonly string[]): string | undefined {
  const said = tellingWords(request);
  const isSaid = (word: string): boolean => said.some((other) => isAkin(word, other));
  const lowered = request.toLowerCase();
  const files = paths.filter(maySample);
  const byEnding = files.filter((path) => said.includes(extname(path).slice(1)));
  const byName = files.filter((path) => {
    const stem = basename(path, extname(path));
    // A quick first sieve, because a folder can have thousands of names.
    if (!lowered.includes(/[a-z]{3}/.exec(stem.toLowerCase())?.[0] ?? '')) return false;
    const words = wordsOf(stem).filter((word) => word.length > 2);
    return words.length > 0 && words.every(isSaid);
  });
  const [path, another] =
    [byName.filter((one) => byEnding.includes(one)), byName, byEnding].find((found) => found.length > 0) ?? [];
  return another ? undefined : path;
}

/** The first lines of `text`. The last gives way to a later one that has more of the request's words. */
export function sampleLines(text: string, request: string, path: string): string[] {
  if (text.includes('\0') || text.split('\ufffd', 20).length === 20) return [];
  const lines = text
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== '')
    .map((line) => line.slice(0, LONGEST_LINE + 1));
  const wanted = tellingWords(request.replaceAll(basename(path), ' ')).filter(
    (word) => word.length > 3 || /\d{3}/.test(word),
  );
  const shared = (line: string): number => {
    const words = wordsOf(line);
    return wanted.filter((word) => words.some((other) => isAkin(word, other))).length;
  };
  const [first, later] = [lines.slice(0, MOST_LINES - 1), lines.slice(MOST_LINES - 1)];
  const scores = later.map(shared);
  const nearest = later[scores.indexOf(Math.max(...scores))];
  return [...first, ...(nearest === undefined ? [] : [nearest])]
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).replace(/\p{Cs}$/u, '')}…` : line))
    .map((line) => line.replace(/(?!\t)[\p{Cc}\p{Zl}\p{Zp}]/gu, '?'));
}
