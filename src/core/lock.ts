// Locks between Drift processes. Each party leaves a marker and then looks for rivals, so two can both step back but
// never both go on. A marker names its process, so `kill -9` frees the lock at once. Lock libraries judge staleness
// by a timer, which a long synchronous copy would starve.

import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, DriftError, MALFORMED } from './errors.ts';
import { makePrivateFolder, readText } from './files.ts';
import { pathsOverlap } from './paths.ts';
import { bootId, isAlive } from './processes.ts';

interface Lock {
  folder: string;
  kind: 'shared' | 'sole';
  /** It stands in the way only of those who work at, above or below one of these. Without them, of everyone. */
  paths?: readonly string[];
}

/** A process of another machine cannot be asked, so its marker is believed for this long. */
const FOREIGN_LIFETIME_MS = 3_600_000;

/** A marker that is still being written counts as one for all paths. */
function overlaps(paths: readonly string[] | undefined, marker: string): boolean {
  const theirs = attempt<string[]>(MALFORMED, () => JSON.parse(readText(marker) ?? '[]'));
  return !paths || !theirs || pathsOverlap(paths, theirs);
}

/** Takes the lock if it is free, and returns the function that frees it. */
export function tryLock({ folder, kind, paths }: Lock): (() => void) | undefined {
  const mine = join(makePrivateFolder(folder), `${kind}_${process.pid}_${bootId()}_${hostname()}`);
  const release = (): void => rmSync(mine, { force: true });
  writeFileSync(mine, JSON.stringify(paths) ?? '');
  for (const name of readdirSync(folder)) {
    const marker = join(folder, name);
    const [, otherKind, pid, boot = '', host] = /^(shared|sole)_(\d+)_([^_]*)_(.*)$/.exec(name) ?? [];
    if (marker === mine || host === undefined) continue;
    const isFresh = (): boolean =>
      statSync(mine).mtimeMs - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0) < FOREIGN_LIFETIME_MS;
    if (!(isAlive({ pid: Number(pid), host, boot }) ?? isFresh())) rmSync(marker, { force: true });
    else if ((kind === 'sole' || otherKind === 'sole') && overlaps(paths, marker)) return void release();
  }
  return release;
}

export async function withLock<T>(
  lock: Lock & { waitMs: number; onWait?: () => void },
  work: () => T | Promise<T>,
): Promise<T> {
  const deadline = process.uptime() * 1000 + lock.waitMs;
  for (let round = 0; ; round++) {
    const release = tryLock(lock);
    if (release) {
      try {
        return await work();
      } finally {
        release();
      }
    }
    if (process.uptime() * 1000 > deadline) {
      throw new DriftError(
        'Another Drift is still busy here.',
        `Try again, or delete ${lock.folder} if none is running.`,
      );
    }
    if (round === 3) lock.onWait?.();
    await sleep(20 + Math.random() * 80);
  }
}
