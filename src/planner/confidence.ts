// How sure a model was of its reply, from the chances that it gave its tokens.

import type { Token } from '../model/model.ts';
import type { Doubt } from './doubt-kinds.ts';

/** Fitted on the development tasks: docs/measurements.md has the method. */
const SURE_REPLY = 0.3;
/** Below this, the model found all other tokens together likelier. */
const SURE_TOKEN = 0.5;
/** A fork that is less likely than this is not worth its time. */
const LEAST_FORK = 0.05;

const textOf = (tokens: Token[]): string => tokens.map(({ text }) => text).join('');

/** The chance of the whole reply, which tells right from wrong better than that of its least likely token. */
export const confidenceOf = (tokens: Token[]): number => tokens.reduce((product, { chance }) => product * chance, 1);

/** `agreeing` are other replies whose commands do the same. The chances of all those add up. */
export function unsureDoubts(tokens: Token[], agreeing: Token[][]): Doubt[] {
  const replies = new Map([tokens, ...agreeing].map((reply) => [textOf(reply), confidenceOf(reply)]));
  const confidence = [...replies.values()].reduce((sum, chance) => sum + chance);
  const least = Math.min(1, ...tokens.map(({ chance }) => chance));
  if (confidence >= SURE_REPLY && (least >= SURE_TOKEN || replies.size > 1)) return [];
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
