// Finds secrets. They are removed from what goes to disk, and masked in what goes to a remote model.
import { attempt, MALFORMED } from '../core/errors.ts';
import { secretArgumentsIn } from './arguments.ts';
import { labelledSecretsIn } from './labelled.ts';
import { secrecyOf } from './names.ts';
import { looksRandom, type Span, valueSpan } from './span.ts';
import { tokensIn } from './tokens.ts';

export const REDACTED = '[redacted]';

/** Passwords that are everyday words too, and so are not looked for elsewhere. */
const COMMON =
  /^(.{0,3}|password|passwd|pass|secret|token|postgres|mysql|redis|root|admin|user|test|guest|example|value)$/i;

/** Looking for more than these in each string would take too long. The others are still found by their place. */
const MOST_TRACKED = 500;
/** A record's own fields, which must stay readable even if a password happens to be the same word. */
const STRUCTURAL_KEY = /^(role|risk|type|tool|id|cwd|timestamp|updated)$/;

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

function spansIn(text: string): Span[] {
  return [...tokensIn(text), ...labelledSecretsIn(text), ...secretArgumentsIn(text)];
}

function occurrences(text: string, secret: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
    const neighbours = (text[at - 1] ?? '') + (text[at + secret.length] ?? '');
    if (secret.length >= 8 || !/[A-Za-z\d]/.test(neighbours)) spans.push([at, at + secret.length]);
  }
  return spans;
}

function secretsOfEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    looksRandom(value) && secrecyOf(name) === 'certain' ? [value] : [],
  );
}

/** A copy of JSON data with each string rewritten. A tool call's `arguments` are JSON inside a string, and stay JSON. */
export function mapStrings<T>(data: T, rewrite: (text: string, key: string) => string, key: string = ''): T {
  if (typeof data === 'string') {
    const inner: unknown = key === 'arguments' ? attempt(MALFORMED, () => JSON.parse(data)) : undefined;
    if (inner === undefined) return rewrite(data, key) as T;
    const rewritten = JSON.stringify(mapStrings(inner, rewrite));
    return (rewritten === JSON.stringify(inner) ? data : rewritten) as T;
  }
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, rewrite, key)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, mapStrings(value, rewrite, name)])) as T;
}

/**
 * A copy of JSON data, or of a text, with `replacement` for each secret. One that is told by its place in one string is
 * replaced wherever else it stands, as are the `known` ones and those in the environment.
 */
export function replaceSecrets<T>(
  data: T,
  replacement: (secret: string) => string,
  known: readonly (string | undefined)[] = [],
): T {
  const found = new Map<string, Span[]>();
  const secrets = new Set([...known.filter((secret) => secret !== undefined), ...secretsOfEnvironment()]);
  mapStrings(data, (text, key) => {
    const spans = found.get(text) ?? spansIn(text);
    if (secrecyOf(key) === 'certain') spans.push(...valueSpan(text, 0, text.length));
    found.set(text, spans);
    for (const [start, end, mayBeCode] of spans) if (!mayBeCode) secrets.add(text.slice(start, end));
    return text;
  });
  const distinctive = [...secrets].filter((secret) => !COMMON.test(secret)).slice(0, MOST_TRACKED);
  return mapStrings(data, (text, key) => {
    const repeated = STRUCTURAL_KEY.test(key) ? [] : distinctive.flatMap((secret) => occurrences(text, secret));
    const spans = [...(found.get(text) ?? []), ...repeated];
    let [result, done] = ['', 0];
    for (const [start, end] of merged(spans)) {
      result += text.slice(done, start) + replacement(text.slice(start, end));
      done = end;
    }
    return result + text.slice(done);
  });
}

/** A copy of a text, or of JSON data, without what looks like a credential and without the `known` secrets. */
export function redact<T>(data: T, known: readonly (string | undefined)[] = []): T {
  return replaceSecrets(data, () => REDACTED, known);
}

export const wasRedacted = (text: string): boolean => text.includes(REDACTED);
