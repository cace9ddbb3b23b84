// Saves a scope before a command runs, and compares it afterwards, perhaps in another process.

import { statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { attempt, DISK_FULL } from '../../core/errors.ts';
import { statOf } from '../../core/file-names.ts';
import { ancestors } from '../../core/paths.ts';
import { openForWriting } from '../../core/processes.ts';
import { exists, physicalPath } from '../../effects/files/locate.ts';
import { changesBetween } from '../changes/compare.ts';
import { type Change, endsOf, manifestPath, snapshotPath } from '../runs/record.ts';
import type { Baseline } from '../runs/run.ts';
import { fileSystemTime } from '../runs/time.ts';
import { linkerFor, withHeld } from '../storage/hard-links.ts';
import { LARGEST_PACKED_BYTES } from '../storage/objects.ts';
import { type Access, withAccess } from './access.ts';
import { isUnsaved, kindOf, stateAt } from './file-state.ts';
import type { Manifest } from './manifest.ts';
import {
  capture,
  type ReusableEntries,
  readReusable,
  reusableFromCache,
  statesIn,
  updateCache,
  writeManifest,
} from './manifest.ts';
import { mostSavedBytes } from './save-methods.ts';
import type { Root } from './scope.ts';
import { type Gap, type Survey, survey, surveyed } from './survey.ts';

/** A run may add files, so the survey after it may go this much further. */
const GROWTH = 3;
/** Up to this much is read again after the run, which is quicker than asking which files are open. */
const ALWAYS_REREAD = { files: 100, bytes: 1_000_000 };
const LARGEST_REREAD_BYTES = 100_000_000;

/** A write through a memory map may change none of a file's times, so the stats of these prove nothing. */
function filesToReread(found: Survey): string[] {
  if (found.bytes === 0) return [];
  const isCopied = (path: string): boolean => found.listings.has(dirname(path)) && !found.uncopied.has(path);
  if (found.files <= ALWAYS_REREAD.files && found.bytes <= ALWAYS_REREAD.bytes)
    return [...surveyed(found)].filter(({ kind, path }) => kind === 'file' && isCopied(path)).map(({ path }) => path);
  return [...openForWriting(isCopied)]
    .filter(([path, { reads }]) => reads && (statOf(path)?.size ?? 0) <= LARGEST_REREAD_BYTES)
    .map(([path]) => path);
}

/** When this returns, all that the survey covers is safe on disk. */
export function saveScope(
  id: string,
  found: Survey,
  onBytes: (amount: number) => void,
): Pick<Baseline, 'gaps' | 'spareLinks' | 'reread' | 'manifestBytes' | 'savedAt'> {
  const [savedAt, reread] = [fileSystemTime(), filesToReread(found)];
  const known = reusableFromCache(found);
  const manifest = capture(found, { known, mostBytes: Number.POSITIVE_INFINITY, startedAt: savedAt, reread, onBytes });
  const link = linkerFor(id);
  const unlinked = [...found.linked].filter((path) => {
    const state = stateAt(path);
    return state && !link(path, state.inode) && found.uncopied.has(path);
  });
  if (unlinked.length > 0) {
    // The file system has refused a link that was to stand in for a copy.
    const others = [...found.uncopied].filter((path) => !unlinked.includes(path));
    const linked = new Set([...found.linked].filter((path) => !unlinked.includes(path)));
    return saveScope(id, { ...found, uncopied: new Set(others), linked }, onBytes);
  }
  writeManifest(manifestPath(id), manifest.values(), true);
  const spareLinks = [...found.linked].filter((path) => !found.uncopied.has(path));
  return { gaps: found.gaps, spareLinks, reread, manifestBytes: statSync(manifestPath(id)).size, savedAt };
}

const pathsOf = (gaps: readonly Gap[], ...causes: Gap['why'][]): string[] =>
  gaps.filter(({ why }) => causes.includes(why)).map(({ path }) => path);

function roomForResults(settings: Settings): number {
  const disk = statfsSync(driftPath());
  return Math.min(mostSavedBytes(settings) / 8, (disk.bavail * disk.bsize) / 4);
}

function surveyAfter(roots: readonly Root[], leftOut: Set<string>, settings: Settings, access: Access): Survey {
  for (;;) {
    const found = survey(roots, settings.snapshot_max_files * GROWTH, leftOut);
    const locked = pathsOf(found.gaps, 'unreadable').filter((path) => !leftOut.has(path));
    const onTheWay = new Set(locked.flatMap((path) => [...ancestors(path).reverse(), path]));
    if (![...onTheWay].map((path) => access.open(path)).includes(true)) return found;
  }
}

/** Of what was not saved, all but the files that turned out to need no copy. */
function remainingGaps(gaps: readonly Gap[], changes: readonly Change[], before: Manifest): Gap[] {
  const byPath = new Map(changes.filter((change) => change.before).map((change) => [change.original, change]));
  const touched = new Set(changes.flatMap(endsOf));
  const stateBefore = statesIn(before);
  return gaps.filter(({ path, why }) => {
    if (why === 'diverted') return !touched.has(path) || physicalPath(path) !== path;
    if (why === 'special') return kindOf(stateAt(path)) !== 'special';
    if (why === 'other-names' || kindOf(stateBefore(path)) !== 'file') return true;
    const change = byPath.get(path);
    return change?.before !== undefined && isUnsaved(change.before) && !change.intact;
  });
}

function difference(
  id: string,
  baseline: Baseline,
  known: ReusableEntries,
  settings: Settings,
  access: Access,
): Comparison {
  const { roots, gaps, reread } = baseline;
  const arrivals = roots.flatMap(({ carriedTo }) => carriedTo ?? []);
  const leftOut = new Set([...pathsOf(gaps, 'cloud', 'too-many', 'unreadable'), ...arrivals]);
  const found = surveyAfter(roots, leftOut, settings, access);
  const isLarge = (path: string): boolean => (statOf(path)?.size ?? 0) > LARGEST_PACKED_BYTES;
  found.uncopied = new Set([...arrivals.filter(isLarge), ...pathsOf(gaps, 'credentials'), ...found.evicted]);
  // New content is saved for `diff` and the cache. Undo does not need it, and saves the rest when it comes to it.
  const mostBytes = roomForResults(settings);
  const after = capture(found, { known, mostBytes, startedAt: fileSystemTime(), reread, isAfterRun: true });
  const newGaps = found.gaps.filter(
    ({ path, why }) => why === 'too-many' || (why === 'unreadable' && known.manifest.has(path)),
  );
  const unsaved = new Set(pathsOf(gaps, 'cloud', 'too-many', 'unreadable', 'too-large', 'link-only', 'credentials'));
  const changes = changesBetween(known.manifest, after, {
    roots,
    unsaved,
    unseen: new Set([...leftOut, ...newGaps.map(({ path }) => path)]),
    realModes: access.realModes,
  });
  if (!access.isUsed) attempt(DISK_FULL, () => updateCache(found, after));
  const hasLinks = exists(snapshotPath(id, 'held'));
  const kept = hasLinks ? changes.map((change) => withHeld(id, change, unsaved.has(change.original))) : changes;
  return { changes: kept, gaps: [...remainingGaps(gaps, kept, known.manifest), ...newGaps] };
}

interface Comparison {
  changes: Change[];
  gaps: Gap[];
}

/** How the scope differs from what was saved. Undefined if the list of that is damaged. */
export function compareScope(id: string, baseline: Baseline, settings: Settings): Comparison | undefined {
  const isWhole = statOf(manifestPath(id))?.size === baseline.manifestBytes;
  const known = isWhole ? readReusable(manifestPath(id)) : undefined;
  return known && withAccess((access) => difference(id, baseline, known, settings, access));
}
