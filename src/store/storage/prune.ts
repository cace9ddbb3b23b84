// Keeps the store under its caps of size and age. Room goes first to what could not be had again.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { childrenOf, statOf } from '../../core/file-names.ts';
import { tryLock } from '../../core/lock.ts';
import type { HistoryRow } from '../history/history.ts';
import { absenceOf, loadSnapshot } from '../runs/load.ts';
import { replaceIndex } from '../runs/path-index.ts';
import { pendingRuns } from '../runs/pending.ts';
import {
  type Change,
  FORMAT_VERSION,
  indexEntryOf,
  isRestoring,
  manifestPath,
  removeSnapshot,
  type Snapshot,
  saveSnapshot,
  snapshotIds,
  snapshotPath,
  undoState,
} from '../runs/record.ts';
import { type FileState, kindOf, sameContent } from '../snapshot/file-state.ts';
import { cacheFolder, objectsIn, readManifest } from '../snapshot/manifest.ts';
import { confirmedOld, isAgeCheckDue, olderThan } from './age.ts';
import { releaseUnneeded } from './hard-links.ts';
import { bytesOnDisk } from './holes.ts';
import { heldPath, LARGEST_PACKED_BYTES, objectPath, storeLock } from './objects.ts';
import { estimatedBytes, noteMeasure } from './usage.ts';
import { lossesIn, markWhatGitHas, WORTH, worthAmong } from './worth.ts';

export interface StoreLimits {
  bytes: number;
  days: number;
  /** Only these snapshots go, whatever the caps say. */
  ids?: readonly string[] | undefined;
  /** The newest run. It and its turn may take the store over its cap. Without it, the user has asked for this pruning. */
  newest?: Snapshot;
  dropCache?: boolean;
}

export interface Dropped {
  id: string;
  row: HistoryRow | undefined;
  cap: 'age' | 'size';
  worth: number;
  /** If the rest of the run stays: the file whose copy went. */
  path?: string;
}

export interface Pruned {
  dropped: Dropped[];
  freedBytes: number;
  keptBytes: number;
}

/** What stays or goes as one: a run, a large file that is worth less than the rest of its run, or a stat cache. */
interface Part {
  id?: string;
  snapshot?: Snapshot | undefined;
  file?: { change: Change; side: 'before' | 'after' };
  cache?: string;
  worth: number;
  ownBytes: number;
  objects: string[];
}

export function storeLimitsOf(settings: Settings): StoreLimits {
  return { bytes: settings.store_max_mb * 1_000_000, days: settings.store_max_days };
}

const total = (sizes: Iterable<number>): number => [...sizes].reduce((sum, size) => sum + size, 0);

function sizeOf(path: string): number {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats ? bytesOnDisk(stats) : 0;
  return total(childrenOf(path).map((name) => sizeOf(join(path, name))));
}

export const storeBytes = (): number =>
  sizeOf(objectPath()) + total(snapshotIds().map((id) => sizeOf(snapshotPath(id, 'held'))));

const objectOf = (state: FileState | undefined): string[] => (state?.saved ? [state.saved.object] : []);

function partsOf(snapshot: Snapshot, worthOf: (change: Change) => number): Part[] {
  const { id, files } = snapshot;
  const losses = new Map<Change, number>(lossesIn(files).map((change) => [change, worthOf(change)]));
  // A run that lost nothing costs little, and may be all that knows where a file was moved to.
  const worth = losses.size > 0 ? [...losses.values()].reduce((a, b) => Math.max(a, b)) : WORTH.deleted;
  const whole: Part = {
    id,
    snapshot,
    worth,
    ownBytes: sizeOf(snapshotPath(id)),
    objects: files.flatMap(({ unmerged }) => objectOf(unmerged)),
  };
  const parts = [whole];
  for (const change of files)
    for (const side of ['before', 'after'] as const) {
      const state = change[side];
      const its =
        side === 'before' ? (losses.get(change) ?? worth) : change.undone || change.database ? worth : WORTH.none;
      const ownBytes = side === 'before' && state?.held && its < worth ? sizeOf(heldPath(state.held)) : 0;
      if (!state || its === worth || state.size <= LARGEST_PACKED_BYTES || change.database)
        whole.objects.push(...objectOf(state));
      else if (state.saved || ownBytes > 0) {
        whole.ownBytes -= ownBytes;
        parts.push({ id, snapshot, file: { change, side }, worth: its, ownBytes, objects: objectOf(state) });
      }
    }
  return parts;
}

/** A record that this Drift cannot read may need any object that was there when it was written. */
function unreadPart(id: string, snapshot: Snapshot | undefined, objects: readonly string[]): Part {
  const written = snapshot
    ? Number.POSITIVE_INFINITY
    : absenceOf(id) === 'expired'
      ? 0
      : (statOf(snapshotPath(id))?.mtimeMs ?? 0);
  const needed = objects.filter((object) => (statOf(objectPath(object))?.mtimeMs ?? 0) <= written);
  return { id, snapshot, worth: WORTH.deleted, ownBytes: sizeOf(snapshotPath(id)), objects: needed };
}

function cacheParts(): Part[] {
  const paths = childrenOf(cacheFolder()).map((name) => join(cacheFolder(), name));
  return paths
    .sort((a, b) => (statOf(b)?.mtimeMs ?? 0) - (statOf(a)?.mtimeMs ?? 0))
    .map((cache) => ({ cache, worth: -1, ownBytes: sizeOf(cache), objects: objectsIn(readManifest(cache)) }));
}

/** In the order in which they get room. */
function allParts(snapshots: ReadonlyMap<string, Snapshot | undefined>, objects: readonly string[]): Part[] {
  const readable = [...snapshots.values()].flatMap((snapshot) =>
    snapshot?.version === FORMAT_VERSION ? snapshot : [],
  );
  const worthOf = worthAmong(readable);
  const parts = [...snapshots].flatMap(([id, snapshot]) =>
    snapshot?.version === FORMAT_VERSION
      ? partsOf(snapshot, (change) => worthOf(snapshot, change))
      : [unreadPart(id, snapshot, objects)],
  );
  const order = ({ snapshot }: Part): number =>
    snapshot?.sequence.restored ?? snapshot?.sequence.ended ?? -Number.MAX_SAFE_INTEGER;
  return [...parts.sort((a, b) => b.worth - a.worth || order(b) - order(a)), ...cacheParts()];
}

/** What the cap of size never takes by itself: the newest turn, and what an undo took off the disk. */
function isSpared({ id, snapshot, file }: Part, { newest }: StoreLimits): boolean {
  if (!newest || !snapshot || file?.side === 'after') return false;
  const { by, turn } = newest.row ?? {};
  if (id === newest.id || (turn !== undefined && snapshot.row?.turn === turn && snapshot.row.by === by)) return true;
  const wasTaken = ({ undone, before, after, to }: Change): boolean =>
    Boolean(undone && after && kindOf(after) === 'file' && !(to && before && sameContent(before, after)));
  return !file && snapshot.files.some(wasTaken);
}

function dropFile(snapshot: Snapshot, { change, side }: NonNullable<Part['file']>): void {
  change[side] = { ...(change[side] as FileState), saved: undefined, held: undefined };
  if (side === 'before') snapshot.gaps.push({ path: change.original, why: 'dropped' });
}

function remove(parts: readonly Part[]): void {
  const gone = new Set(parts.flatMap(({ id, file }) => (file ? [] : (id ?? []))));
  const thinned = new Set<Snapshot>();
  for (const { id, snapshot, file, cache } of parts) {
    if (cache) rmSync(cache, { force: true });
    else if (!file) removeSnapshot(id as string);
    else if (snapshot && !gone.has(snapshot.id)) {
      dropFile(snapshot, file);
      thinned.add(snapshot);
    }
  }
  for (const snapshot of thinned) {
    saveSnapshot(snapshot);
    releaseUnneeded(snapshot);
  }
}

function pruneLocked(limits: StoreLimits, dryRun: boolean): Pruned {
  const pending = new Set(pendingRuns().map(({ row }) => row.id));
  const sizes = new Map(childrenOf(objectPath()).map((object) => [object, sizeOf(objectPath(object))]));
  const snapshots = new Map(snapshotIds().map((id) => [id, loadSnapshot(id)]));
  const isPinned = (id: string, snapshot: Snapshot | undefined): boolean =>
    pending.has(id) ||
    (snapshot ? snapshot.version > FORMAT_VERSION || isRestoring(snapshot) : absenceOf(id) === "another user's");
  const isLarge = ({ files }: Snapshot): boolean =>
    total(lossesIn(files).map(({ before }) => before.size)) > limits.bytes / 100;
  for (const [id, snapshot] of !dryRun && !limits.ids && storeBytes() > limits.bytes ? snapshots : [])
    if (snapshot && !isPinned(id, snapshot) && isLarge(snapshot) && markWhatGitHas(snapshot)) saveSnapshot(snapshot);
  const tooOld = olderThan(limits.days, snapshots);
  const old = limits.newest ? confirmedOld(tooOld) : tooOld;

  // A pending run needs all that it saved, but takes no room from the others: it will let go of most of that.
  const needed = new Set([...pending].flatMap((id) => objectsIn(readManifest(manifestPath(id)))));
  const counted = new Set<string>();
  const result: Pruned = { dropped: [], freedBytes: 0, keptBytes: 0 };
  const going: Part[] = [];
  const gone = new Set<string | undefined>();
  let room = limits.bytes;
  for (const part of allParts(snapshots, [...sizes.keys()])) {
    const { id, snapshot, file, worth, ownBytes } = part;
    const added = new Set(part.objects.filter((object) => !counted.has(object)));
    const bytes = ownBytes + total([...added].map((object) => sizes.get(object) ?? 0));
    const isOld = id !== undefined && old.has(id) && id !== limits.newest?.id;
    const isOver = isOld || (bytes > Math.max(room, 0) && !isSpared(part, limits));
    const goes =
      id === undefined
        ? limits.dropCache || isOver
        : !isPinned(id, snapshot) && (gone.has(id) || (limits.ids?.includes(id) ?? isOver));
    if (goes) {
      const isLoss = id !== undefined && !gone.has(id) && worth > WORTH.none;
      if (isLoss && (!limits.newest || !snapshot || undoState(snapshot) !== 'no changes'))
        result.dropped.push({
          id,
          row: snapshot?.row,
          cap: isOld ? 'age' : 'size',
          worth,
          path: file?.change.original,
        });
      if (!file) gone.add(id);
      going.push(part);
      result.freedBytes += ownBytes;
    } else {
      for (const object of added) counted.add(object);
      result.keptBytes += bytes;
      // What is over the cap, and stays all the same, takes no room from the others.
      if (bytes <= room) room -= bytes;
    }
  }
  const unneeded = [...sizes.keys()].filter((object) => !counted.has(object) && !needed.has(object));
  result.freedBytes += total(unneeded.map((object) => sizes.get(object) ?? 0));
  if (dryRun) return result;
  remove(going);
  replaceIndex(
    [...snapshots].flatMap(([id, kept]) =>
      kept?.version === FORMAT_VERSION && !gone.has(id) ? indexEntryOf(kept) : [],
    ),
  );
  for (const object of unneeded) rmSync(objectPath(object), { force: true, recursive: true });
  noteMeasure(
    result.keptBytes + total([...needed].map((object) => (counted.has(object) ? 0 : (sizes.get(object) ?? 0)))),
  );
  return result;
}

/** Undefined if another Drift is using the store just now. */
export function prune(limits: StoreLimits, dryRun: boolean = false): Pruned | undefined {
  const release = tryLock({ folder: storeLock(), kind: 'sole' });
  try {
    return release && pruneLocked(limits, dryRun);
  } finally {
    release?.();
  }
}

/** For pruning that the user has asked for, which must not pass in silence. */
export function pruneNow(limits: StoreLimits, dryRun: boolean = false): Pruned {
  const result = prune(limits, dryRun);
  if (!result) throw new DriftError('Another Drift is saving or restoring files just now.', 'Try again in a moment.');
  return result;
}

/** After a run: prunes when the store may be over its size, and otherwise once a day. */
export function pruneIfDue(settings: Settings, newest: Snapshot): Dropped[] {
  const limits = { ...storeLimitsOf(settings), newest };
  return ((estimatedBytes() > limits.bytes || isAgeCheckDue()) && prune(limits)?.dropped) || [];
}
