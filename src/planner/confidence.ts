// How sure a model was of its reply, from the chances that it gave its tokens.

import type { Token } from '../model/model.ts';
import type { Doubt } from './doubt-kinds.ts';

/** Fitted on the development tasks: docs/measurements.md has the method. */
const SURE = 0.5;
/** A fork that is less likely than this is not worth its time. */
const LEAST_FORK = 0.05;

const textOf = (tokens: Token[]): string => tokens.map(({ text }) => text).join('');

/** The chance of its least likely token. */
export const confidenceOf = (tokens: Token[]): number => Math.min(1, ...tokens.map(({ chance }) => chance));

export function unsureDoubts(tokens: Token[]): Doubt[] {
  const least = confidenceOf(tokens);
  if (least >= SURE) return [];
  const at = tokens.findIndex(({ chance }) => chance === least);
  const offset = textOf(tokens.slice(0, at + 1)).trimEnd().length;
  const [word] = [...textOf(tokens).matchAll(/\S+/g)].find((found) => found.index + found[0].length >= offset) ?? [];
  return [{ kind: 'unsure', word: tokens[at]?.text ? word : undefined }];
}

/** The starts of other replies: this one up to a close decision, and then the token that lost. The likeliest is first. */
export function forksOf(tokens: Token[]): Token[][] {
  return (
    tokens
      .flatMap(({ chance, rival }, at) =>
        rival ? [{ odds: rival.chance / chance, start: [...tokens.slice(0, at), rival] }] : [],
      )
      // A token can be part of a character, which no text can end in.
      .filter(({ odds, start }) => odds >= LEAST_FORK && !textOf(start).includes('\ufffd'))
      .sort((a, b) => b.odds - a.odds)
      .map(({ start }) => start)
  );
}
