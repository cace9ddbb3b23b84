// How surely a request only asks to see something: a logistic regression on its words, fitted by tuning/fit-requests.mjs.
import table from './request-weights.txt';

/** Each line is a weight, and the features that have it, with tabs between. */
const WEIGHTS = new Map(
  table.split('\n').flatMap((line) => {
    const [weight, ...features] = line.split('\t');
    return features.map((feature) => [feature, Number(weight)] as const);
  }),
);

/** @public Its words, and its pairs of neighbouring words. `*` is in every request, and `^` stands before the first word. */
export function featuresOf(request: string): string[] {
  const words =
    request
      .toLowerCase()
      .replace(/(^|\s)(["']).*?\2|\S*\w[./_]\w\S*/g, ' NAME ')
      .replace(/\d+/g, ' N ')
      .match(/[A-Za-z'\u00c0-\u1fff\u3040-\ud7af]+|[?,;]/g) ?? [];
  return [...new Set(['*', ...words, ...words.map((word, index) => `${words[index - 1] ?? '^'} ${word}`)])];
}

/** The logarithm of the odds. */
export function requestScore(request: string, weights: ReadonlyMap<string, number> = WEIGHTS): number {
  return featuresOf(request).reduce((sum, feature) => sum + (weights.get(feature) ?? 0), 0);
}
