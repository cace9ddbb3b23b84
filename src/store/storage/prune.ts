// Keeps the store under its caps of size and age.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { DriftError, orUndefined } from '../../core/errors.ts';
import { replaceFile } from '../../core/files.ts';
import { tryLock } from '../../core/lock.ts';
import type { HistoryRow } from '../history/history.ts';
import {
  absenceOf,
  beforePath,
  FORMAT_VERSION,
  loadSnapshot,
  removeSnapshot,
  type Snapshot,
  snapshotIds,
  snapshotPath,
  sparePath,
  undoState,
} from '../runs/record.ts';
import { expireIfOverdue } from '../runs/reopening.ts';
import { kindOf } from '../snapshot/file-state.ts';
import { cacheFolder, objectsIn, readManifest } from '../snapshot/manifest.ts';
import { objectPath, storeLock } from './objects.ts';

export interface Limits {
  bytes: number;
  days: number;
  /** Only these snapshots go, whatever the caps say. */
  ids?: readonly string[] | undefined;
  /** The newest run, which alone may take the store over its cap. Without it, the user has asked for this pruning. */
  spared?: string;
  dropCache?: boolean;
}

export interface Dropped {
  id: string;
  row: HistoryRow | undefined;
  cap: 'age' | 'size';
}

export interface Pruned {
  dropped: Dropped[];
  freedBytes: number;
  keptBytes: number;
}

/** Something that needs objects: a snapshot, or a stat cache. */
interface Holder {
  id?: string;
  snapshot?: Snapshot | undefined;
  time: number;
  ownBytes: number;
  objects: string[];
  pinned: boolean;
  remove(): void;
}

const DAY_MS = 86_400_000;
const MEASURE_STANDS_MS = 600_000;
const measuredPath = (): string => driftPath('cache', 'measured');
const stampPath = (): string => driftPath('cache', 'pruned');

export function limitsOf(settings: Settings): Limits {
  return { bytes: settings.store_max_mb * 1_000_000, days: settings.store_max_days };
}

function sizesIn(folder: string, recursive: boolean = false): Map<string, number> {
  const names = orUndefined(() => readdirSync(folder, { recursive, encoding: 'utf8' })) ?? [];
  return new Map(names.map((name) => [name, orUndefined(() => statSync(join(folder, name)).size) ?? 0]));
}

const total = (sizes: Iterable<number>): number => [...sizes].reduce((sum, size) => sum + size, 0);

export const heldBytes = (id: string): number => total(sizesIn(snapshotPath(id, 'held')).values());

export function storeBytes(): number {
  return total([...sizesIn(objectPath()).values(), ...snapshotIds().map(heldBytes)]);
}

function objectsOf({ id, files }: Snapshot): string[] {
  const changed = files.flatMap(({ before, after }) =>
    [before?.saved?.object ?? [], after?.saved?.object ?? []].flat(),
  );
  const manifests = [beforePath(id), sparePath(id)];
  return [...changed, ...manifests.flatMap((path) => orUndefined(() => objectsIn(readManifest(path))) ?? [])];
}

function snapshotHolder(id: string, objects: readonly string[]): Holder {
  const snapshot = loadSnapshot(id);
  const folderTime = orUndefined(() => statSync(snapshotPath(id)).mtimeMs) ?? 0;
  const isNewer = (snapshot?.version ?? 0) > FORMAT_VERSION;
  const absence = snapshot ? undefined : absenceOf(id);
  // A record that this Drift cannot read may need any object that was there when it was written.
  const wasThere = (object: string): boolean =>
    (orUndefined(() => statSync(objectPath(object)).mtimeMs) ?? 0) <= folderTime;
  return {
    id,
    snapshot,
    time: Date.parse(snapshot?.restored ?? snapshot?.timestamp ?? '') || folderTime,
    ownBytes: total(sizesIn(snapshotPath(id), true).values()),
    objects: isNewer
      ? [...objects]
      : snapshot
        ? objectsOf(snapshot)
        : absence === 'expired'
          ? []
          : objects.filter(wasThere),
    pinned:
      isNewer ||
      absence === "another user's" ||
      (snapshot !== undefined && (existsSync(beforePath(id)) || snapshot.restoring !== undefined)),
    remove: () => removeSnapshot(id),
  };
}

/** What an undo took off the disk may exist nowhere else, so only the user or the age cap lets it go. */
function keepsForRedo({ snapshot }: Holder): boolean {
  return snapshot?.files.some(({ undone, after, to }) => undone && !to && kindOf(after) === 'file') ?? false;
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
    if (!dryRun) snapshotIds().forEach(expireIfOverdue);
    const sizes = sizesIn(objectPath());
    const objects = [...sizes.keys()];
    const snapshots = snapshotIds().map((id) => snapshotHolder(id, objects));
    const rank = (holder: Holder): number => (holder.id === limits.spared ? Number.MAX_VALUE : holder.time);
    const newestFirst = (holders: Holder[]): Holder[] => holders.sort((a, b) => rank(b) - rank(a));
    const needed = new Set<string>();
    const result: Pruned = { dropped: [], freedBytes: 0, keptBytes: 0 };
    // A run that is over the cap by itself takes no room from the others.
    let room = limits.bytes;
    // Any snapshot is worth more than any cache.
    for (const holder of [...newestFirst(snapshots), ...newestFirst(cacheHolders())]) {
      const { id, snapshot } = holder;
      const added = new Set(holder.objects.filter((object) => !needed.has(object)));
      const bytes = holder.ownBytes + total([...added].map((object) => sizes.get(object) ?? 0));
      const isOld = Date.now() - holder.time >= limits.days * DAY_MS;
      const overCaps = isOld || (bytes > room && !(limits.spared && keepsForRedo(holder)));
      const goes =
        id === undefined
          ? limits.dropCache || overCaps
          : id !== limits.spared && (limits.ids?.includes(id) ?? overCaps);
      if (goes && !holder.pinned) {
        if (!dryRun) holder.remove();
        if (id !== undefined && (!limits.spared || !snapshot || undoState(snapshot) !== 'no changes'))
          result.dropped.push({ id, row: snapshot?.row, cap: isOld ? 'age' : 'size' });
        result.freedBytes += holder.ownBytes;
      } else {
        for (const object of added) needed.add(object);
        result.keptBytes += bytes;
        if (bytes <= limits.bytes) room -= bytes;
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
  if (!result) throw new DriftError('Another Drift is saving or restoring files just now.', 'Try again in a moment.');
  return result;
}

/** Measuring the store takes as long as it has runs, so a small guarded run lets a recent measure stand. */
function isOverCap({ row, files }: Snapshot, cap: number): boolean {
  const bytes = total(files.map(({ before, after }) => (before?.size ?? 0) + (after?.size ?? 0)));
  const measured = statSync(measuredPath(), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (row?.by && bytes < cap / 1000 && Date.now() - measured < MEASURE_STANDS_MS) return false;
  replaceFile(measuredPath(), '');
  return storeBytes() > cap;
}

/** After a run: prunes when the store is over its size, and otherwise once a day. */
export function pruneIfDue(settings: Settings, newest: Snapshot): Dropped[] {
  const [limits, spared] = [limitsOf(settings), newest.id];
  const last = statSync(stampPath(), { throwIfNoEntry: false })?.mtimeMs;
  const isDue = isOverCap(newest, limits.bytes) || (last !== undefined && Date.now() - last > DAY_MS);
  const pruned = isDue ? prune({ ...limits, spared }) : undefined;
  // The first run only starts the clock, so that old snapshots of the Python Drift do not go at first sight.
  if (pruned || last === undefined) replaceFile(stampPath(), '');
  return pruned?.dropped ?? [];
}
