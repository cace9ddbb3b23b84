// Which real names a request seems to mean.
import { names } from '../core/words.ts';

/** Words that say what to do, or to what kind of thing, and so name nothing. */
const COMMON = new Set(
  names(`the a an and or of in on to for from with into at by is are it its my me this that these those all any every here there what
    which how many much show list find get make give tell file folder directory dir current name named called new one not no do does`),
);

/** Lower-case words, split at punctuation and capitals, without plural endings. */
export function terms(text: string): string[] {
  return (
    text
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .match(/[a-z]+|\d+|[^\0-\x7f]+/g) ?? []
  )
    .map((word) => (word.length > 2 && !COMMON.has(word) ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word))
    .filter((word) => /..|\d/.test(word) && !COMMON.has(word));
}

/** The same word, or one with an ending: "seed" and "seeding". */
export function isAkin(word: string, other: string): boolean {
  const [short = '', long = ''] = [word, other].sort((a, b) => a.length - b.length);
  const ending = long.startsWith(short) ? long.slice(short.length) : undefined;
  return ending === '' || (short.length > 3 && /^(\w?(e|es|ed|er|ing|ion|ly)|d|r)$/.test(ending ?? ''));
}

/** The candidates that share the most telling words with the request, best first. */
export function meant<T>(
  request: string,
  candidates: readonly T[],
  nameOf: (candidate: T) => string,
  most: number,
): T[] {
  const wanted = [...new Set(terms(request))].filter((word) => word.length > 1).slice(0, 40);
  const lowered = request.toLowerCase();
  const stems = wanted.map((word) => word.slice(0, 4));
  const hits = candidates.flatMap((candidate) => {
    const name = nameOf(candidate);
    const plain = name.toLowerCase();
    if (!stems.some((stem) => plain.includes(stem))) return [];
    const own = terms(name);
    const shared = wanted.filter((word) => own.some((other) => isAkin(word, other)));
    return shared.length > 0
      ? [{ candidate, shared, coverage: shared.length / own.length, verbatim: lowered.includes(plain) }]
      : [];
  });
  const frequency = new Map<string, number>();
  for (const word of hits.flatMap(({ shared }) => shared)) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  const scored = hits.map(({ candidate, shared, coverage, verbatim }) => {
    const rarity = shared.reduce((sum, word) => sum + 1 / Math.sqrt(frequency.get(word) ?? 1), 0);
    return { candidate, score: rarity + coverage / 2 + Number(verbatim) };
  });
  scored.sort((a, b) => b.score - a.score);
  return scored
    .filter(({ score }) => score >= (scored[0]?.score ?? 0) / 3)
    .slice(0, most)
    .map(({ candidate }) => candidate);
}
