// Credentials that can be told by their own form. secretlint's rules know those of many services.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from './span.ts';

interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?(source: { content: string }): void };
}

/** These read files or comments, and match no token. */
const OTHER_RULES = /-(gcp|filter-comments)$/;
/** No shorter word holds a token, so most texts never load the rules. */
const CANDIDATE = /[\w+/.:-]{24,2000}=*/g;
const RANDOM_PART = /(?<![A-Za-z\d])(?![\da-f]{40}\b|[a-z]+\b)[A-Za-z\d]{16}/;

/** secretlint wants exact lengths, which a token that was cut off lacks, and has no rule for the rest of these. */
const PREFIXED = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nt]))(?:${[
    String.raw`(?<![\w-])sk-(?=[\w-]*[A-Z\d]\w{7})[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|(?:gh[pousr]|github_pat|whsec|do[opr]_v1)_\w{20,}`,
    String.raw`(?:glpat|xox[abprs]|tskey|pypi(?=-AgE)|GOCSPX)-[\w-]{10,}|(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}`,
    String.raw`(?:hf|npm)_[A-Za-z\d]{20,}|AGE-SECRET-KEY-1\w{20,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}|\d{8,10}:AA[\w-]{30,}`,
    // Most services now issue a short prefix and a long random body.
    String.raw`(?!sha\d)[a-z][a-z\d]{1,7}(?:_[a-z\d]{1,6})?[_-](?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])(?=(?:[A-Za-z]*\d){2})[A-Za-z\d]{32,}(?![\w/+=.-])`,
  ].join('|')})`,
  'g',
);

const KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_REST =
  /[\s\S]{0,20000}?-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n|\d+\t)+[\w+/=-]{16,})*/y;

function privateKeys(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: header, index } of text.matchAll(KEY_START)) {
    if (index < (spans.at(-1)?.[1] ?? 0)) continue;
    KEY_REST.lastIndex = index + header.length;
    if (KEY_REST.exec(text)?.[0]) spans.push([index, KEY_REST.lastIndex]);
  }
  return spans;
}

function foundBySecretlint(candidates: RegExpExecArray[]): Span[] {
  if (candidates.length === 0) return [];
  const spans: Span[] = [];
  let offset = 0;
  const context = {
    createTranslator: () => () => '',
    report: ({ range: [start, end] }: { range: Span }) => spans.push([offset + start, offset + end]),
  };
  const scanners = (rules as Rule[])
    .filter(({ meta }) => !OTHER_RULES.test(meta.id))
    .map((rule) => rule.create(context, {}));
  for (const { 0: content, index } of candidates) {
    offset = index;
    for (const scanner of scanners) scanner.file?.({ content });
  }
  return spans;
}

export function tokensIn(text: string): Span[] {
  const spans = text.includes('PRIVATE KEY') ? privateKeys(text) : [];
  if (!/[\w-]{14}/.test(text)) return spans;
  return spans.concat(
    [...text.matchAll(PREFIXED)].map(({ 0: token, index }): Span => [index, index + token.length]),
    foundBySecretlint([...text.matchAll(CANDIDATE)].filter(([word]) => RANDOM_PART.test(word))),
  );
}
