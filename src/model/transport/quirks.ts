// What a server has been seen to refuse or do for a model, kept so that it costs a second request only once.
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { attempt, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import { parsedJson } from './http.ts';

/** Servers change, so each lesson is learned again after this long. */
const KEPT_MS = 30 * 86_400_000;

type Stored = Record<string, Record<string, number> | undefined>;

const path = (): string => driftPath('cache', 'quirks.json');
const read = (): Stored =>
  parsedJson<{ models?: Stored }>(attempt(UNREACHABLE, () => readText(path())) ?? '')?.models ?? {};

export function quirksOf(model: string): string[] {
  return Object.entries(read()[model] ?? {}).flatMap(([quirk, seen]) => (Date.now() - seen < KEPT_MS ? [quirk] : []));
}

export function noteQuirks(model: string, quirks: readonly string[]): void {
  attempt(UNWRITABLE, () => {
    const models = read();
    models[model] = { ...models[model], ...Object.fromEntries(quirks.map((quirk) => [quirk, Date.now()])) };
    ensureDriftHome();
    replaceFile(path(), JSON.stringify({ version: 1, models }));
  });
}
