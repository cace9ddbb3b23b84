// Keeps the store under its caps of size and age.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../config/home.ts';
import type { Settings } from '../config/schema.ts';
import { DriftError, orUndefined } from '../core/errors.ts';
import { replaceFile } from '../core/files.ts';
import { tryLock } from '../core/lock.ts';
import { cacheFolder, objectsIn, readManifest } from './manifest.ts';
import { beforePath, FORMAT_VERSION, loadSnapshot, removeSnapshot, snapshotIds, snapshotPath } from './record.ts';
import { objectPath, storeLock } from './store.ts';

export interface Limits {
  bytes: number;
  days: number;
  /** Only these snapshots go, whatever the caps say. */
  ids?: readonly string[];
  /** This one stays, whatever the caps say. */
  spared?: string;
  dropCache?: boolean;
}

export interface Pruned {
  snapshots: number;
  freedBytes: number;
  keptBytes: number;
}

/** Something that needs objects: a snapshot, or a stat cache. */
interface Holder {
  id?: string;
  time: number;
  ownBytes: number;
  objects: string[];
  pinned: boolean;
  remove(): void;
}

const DAY_MS = 86_400_000;
const stampPath = (): string => driftPath('cache', 'pruned');

export function limitsOf(settings: Settings): Limits {
  return { bytes: settings.store_max_mb * 1_000_000, days: settings.store_max_days };
}

function sizesIn(folder: string, recursive: boolean = false): Map<string, number> {
  const names = orUndefined(() => readdirSync(folder, { recursive, encoding: 'utf8' })) ?? [];
  return new Map(names.map((name) => [name, orUndefined(() => statSync(join(folder, name)).size) ?? 0]));
}

const total = (sizes: Iterable<number>): number => [...sizes].reduce((sum, size) => sum + size, 0);

export function storeBytes(): number {
  return total(sizesIn(objectPath()).values());
}

function snapshotHolder(id: string): Holder | undefined {
  const snapshot = loadSnapshot(id);
  const inProgress = existsSync(beforePath(id));
  // A newer Drift may refer to objects in ways that this one cannot see.
  if ((snapshot?.version ?? 0) > FORMAT_VERSION) return undefined;
  const changed =
    snapshot?.files.flatMap(({ before, after }) => [before?.saved?.object ?? [], after?.saved?.object ?? []].flat()) ??
    [];
  const folderTime = orUndefined(() => statSync(snapshotPath(id)).mtimeMs) ?? 0;
  return {
    id,
    time: Date.parse(snapshot?.restored ?? snapshot?.timestamp ?? '') || folderTime,
    ownBytes: total(sizesIn(snapshotPath(id), true).values()),
    objects: [...changed, ...(inProgress ? (orUndefined(() => objectsIn(readManifest(beforePath(id)))) ?? []) : [])],
    pinned: snapshot !== undefined && (inProgress || snapshot.restoring !== undefined),
    remove: () => removeSnapshot(id),
  };
}

function cacheHolders(): Holder[] {
  return [...sizesIn(cacheFolder())].map(([name, ownBytes]) => {
    const path = join(cacheFolder(), name);
    const objects = orUndefined(() => objectsIn(readManifest(path))) ?? [];
    return {
      time: statSync(path).mtimeMs,
      ownBytes,
      objects,
      pinned: false,
      remove: () => rmSync(path, { force: true }),
    };
  });
}

/** Undefined if another Drift is using the store just now. */
export function prune(limits: Limits, dryRun: boolean = false): Pruned | undefined {
  const release = tryLock(storeLock(), 'sole');
  if (!release) return undefined;
  try {
    const sizes = sizesIn(objectPath());
    const snapshots = snapshotIds().map(snapshotHolder);
    const newestFirst = (holders: (Holder | undefined)[]): Holder[] =>
      holders.filter((holder) => holder !== undefined).sort((a, b) => b.time - a.time);
    // Any snapshot is worth more than any cache.
    const holders = [...newestFirst(snapshots), ...newestFirst(cacheHolders())];
    const needed = new Set<string>(snapshots.includes(undefined) ? sizes.keys() : []);
    const result: Pruned = { snapshots: 0, freedBytes: 0, keptBytes: 0 };
    for (const holder of holders) {
      const added = new Set(holder.objects.filter((object) => !needed.has(object)));
      const bytes = holder.ownBytes + total([...added].map((object) => sizes.get(object) ?? 0));
      const overCaps = result.keptBytes + bytes > limits.bytes || Date.now() - holder.time >= limits.days * DAY_MS;
      const goes =
        holder.id === undefined ? limits.dropCache || overCaps : (limits.ids?.includes(holder.id) ?? overCaps);
      if (goes && !holder.pinned && (holder.id === undefined || holder.id !== limits.spared)) {
        if (!dryRun) holder.remove();
        result.snapshots += Number(holder.id !== undefined);
        result.freedBytes += holder.ownBytes;
      } else {
        for (const object of added) needed.add(object);
        result.keptBytes += bytes;
      }
    }
    for (const [object, size] of sizes) {
      if (needed.has(object)) continue;
      if (!dryRun) rmSync(objectPath(object), { force: true, recursive: true });
      result.freedBytes += size;
    }
    return result;
  } finally {
    release();
  }
}

/** For pruning that the user has asked for, which must not pass in silence. */
export function pruneNow(limits: Limits, dryRun: boolean = false): Pruned {
  const result = prune(limits, dryRun);
  if (!result) throw new DriftError('Another Drift is using the store just now.', 'Try again in a moment.');
  return result;
}

/** After a run: prunes when the store is over its size, and otherwise once a day. */
export function pruneIfDue(settings: Settings, spared: string): void {
  const limits = limitsOf(settings);
  const last = statSync(stampPath(), { throwIfNoEntry: false })?.mtimeMs;
  const isDue = storeBytes() > limits.bytes || (last !== undefined && Date.now() - last > DAY_MS);
  // The first run only starts the clock, so that old snapshots of the Python Drift do not go at first sight.
  if (isDue ? prune({ ...limits, spared }) : last === undefined) replaceFile(stampPath(), '');
}
