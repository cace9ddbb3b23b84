// Whether two texts share words, in any language.
import { names } from '../core/words.ts';

/** Requests are full of these, so a file that happens to have one for its name is not what they mean. */
const EVERYDAY_WORDS = new Set(
  names(`file files folder folders directory directories line lines name names list show print find count size with without that
    this these which what from into each every under here there than have many only most last first current please`),
);

/** Words without case or accents, split at punctuation, capitals and digits. */
export function wordsOf(text: string): string[] {
  // Patterns over all of Unicode take milliseconds to compile.
  if (!/[^\n -~]/.test(text)) return (text.match(/[A-Z]*[a-z]+|[A-Z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
  const plain = text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').normalize('NFKD');
  return (
    plain
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? []
  );
}

/** The words of a request that can point at a name. */
export const tellingWords = (request: string): string[] =>
  [...new Set(wordsOf(request))].filter((word) => !EVERYDAY_WORDS.has(word));

/** The same word, or one with a short ending: "seed" and "seeding". */
export function isAkin(word: string, other: string): boolean {
  const [short, long] = word.length < other.length ? [word, other] : [other, word];
  return short === long || (short.length > 3 && long.length - short.length < 4 && long.startsWith(short));
}

/** The names that share the most of `wanted`, best first. A word that few names have counts for more. */
export function mostAlike(
  wanted: readonly string[],
  names: readonly string[],
  nameOf: (name: string) => string,
): string[] {
  // A quick first sieve, because a folder can have thousands of names.
  const stems = wanted.map((word) => word.slice(0, 3));
  const hits = names
    .filter((name) => /[^ -~]/.test(name) || stems.some((stem) => nameOf(name).toLowerCase().includes(stem)))
    .map((name) => {
      const own = wordsOf(nameOf(name));
      return { name, own, shared: wanted.filter((word) => own.some((other) => isAkin(word, other))) };
    })
    .filter(({ shared }) => shared.length > 0);
  const rarity = new Map(
    wanted.map((word) => [word, hits.filter(({ shared }) => shared.includes(word)).length ** -0.5]),
  );
  return hits
    .map(({ name, own, shared }) => ({
      name,
      score: shared.reduce((sum, word) => sum + (rarity.get(word) ?? 0), shared.length / own.length / 2),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);
}
