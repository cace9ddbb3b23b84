// What a server has been seen to refuse or do for a model, kept so that it costs a second request only once.
import { driftPath, trySaving } from '../../config/home.ts';
import { readJson } from '../../core/files.ts';

/** Servers change, so each lesson is learned again after this long. */
const KEPT_MS = 30 * 86_400_000;

type Stored = Record<string, Record<string, number> | undefined>;

const path = (): string => driftPath('cache', 'quirks.json');
const read = (): Stored => readJson<{ models?: Stored }>(path())?.models ?? {};

export function quirksOf(model: string): string[] {
  return Object.entries(read()[model] ?? {}).flatMap(([quirk, seen]) => (Date.now() - seen < KEPT_MS ? [quirk] : []));
}

export function noteQuirks(model: string, quirks: readonly string[]): void {
  const models = read();
  models[model] = { ...models[model], ...Object.fromEntries(quirks.map((quirk) => [quirk, Date.now()])) };
  trySaving(path(), JSON.stringify({ version: 1, models }));
}
