// Locks between Drift processes. Each party leaves a marker and then looks for rivals, so two can both step back but
// never both go on. A marker names its process, so `kill -9` frees the lock at once. Lock libraries judge staleness
// by a timer, which a long synchronous copy would starve.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DriftError, errorCode } from './errors.ts';
import { makePrivateFolder } from './files.ts';
import { birthOf } from './processes.ts';

export type LockKind = 'shared' | 'sole';

export interface Owner {
  pid: number;
  host: string;
  /** Milliseconds since the epoch. */
  since: number;
  /** What `birthOf` said. A lock's marker has none: it is too short-lived to be worth asking. */
  birth?: string | undefined;
}

/** A process of another machine (a home on NFS) cannot be asked, so it is believed for this long. */
const FOREIGN_LIFETIME_MS = 3_600_000;
const CLOCK_SLACK_MS = 60_000;

export function ownerOf(pid: number): Owner {
  return { pid, host: hostname(), since: Date.now(), birth: birthOf(pid) };
}

export function isAlive({ pid, host, since, birth }: Owner): boolean {
  const ageMs = Date.now() - since;
  if (host !== hostname()) return ageMs < FOREIGN_LIFETIME_MS;
  if (birth !== undefined) return birthOf(pid) === birth;
  if (ageMs > uptime() * 1000 + CLOCK_SLACK_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Takes the lock if it is free, and returns the function that frees it. */
export function tryLock(folder: string, kind: LockKind): (() => void) | undefined {
  const mine = `${kind}_${process.pid}_${hostname()}`;
  const release = (): void => rmSync(join(folder, mine), { force: true });
  writeFileSync(join(makePrivateFolder(folder), mine), '');
  for (const marker of readdirSync(folder)) {
    const [, otherKind, pid, host] = /^(shared|sole)_(\d+)_(.*)$/.exec(marker) ?? [];
    if (marker === mine || host === undefined) continue;
    const since = statSync(join(folder, marker), { throwIfNoEntry: false })?.mtimeMs;
    if (since === undefined) continue;
    if (!isAlive({ pid: Number(pid), host, since })) rmSync(join(folder, marker), { force: true });
    else if (kind === 'sole' || otherKind === 'sole') return void release();
  }
  return release;
}

export async function withLock<T>(
  lock: { folder: string; kind: LockKind; waitMs: number; onWait?: () => void },
  work: () => T | Promise<T>,
): Promise<T> {
  const deadline = Date.now() + lock.waitMs;
  for (let attempt = 0; ; attempt++) {
    const release = tryLock(lock.folder, lock.kind);
    if (release) {
      try {
        return await work();
      } finally {
        release();
      }
    }
    if (Date.now() > deadline) {
      throw new DriftError(
        'Another Drift is still busy here.',
        `Try again, or delete ${lock.folder} if none is running.`,
      );
    }
    if (attempt === 3) lock.onWait?.();
    await sleep(20 + Math.random() * 80);
  }
}
