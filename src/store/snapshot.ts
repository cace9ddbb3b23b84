// A snapshot's life: opened before a command runs, and closed after it, perhaps by another process.
import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import type { Settings } from '../config/schema.ts';
import { orUndefined } from '../core/errors.ts';
import type { Owner } from '../core/lock.ts';
import { ancestors } from '../core/paths.ts';
import type { Reporter } from '../core/reporter.ts';
import { physicalPath } from '../effects/locate.ts';
import { changesBetween } from './compare.ts';
import type { HistoryRow } from './history.ts';
import { cachedManifest, capture, readManifest, updateCache, writeManifest } from './manifest.ts';
import {
  beforePath,
  type Change,
  FORMAT_VERSION,
  isFolderTime,
  removeSnapshot,
  type Snapshot,
  saveSnapshot,
} from './record.ts';
import type { Root } from './scope.ts';
import { usingStore } from './store.ts';
import { type Budget, type Gap, type Survey, survey } from './survey.ts';

const MEGABYTE = 1_000_000;
/** A run may add files, so the survey after it may go this much further. */
const GROWTH = 3;
/** Time enough to save a file in another window. */
const SECONDS_TO_EDIT = 2;

function budgetOf(settings: Settings): Budget {
  return {
    files: settings.snapshot_max_files,
    bytes: Math.min(settings.snapshot_max_mb, settings.store_max_mb) * MEGABYTE,
  };
}

export function surveyScope(roots: readonly Root[], settings: Settings): Survey {
  return survey(roots, budgetOf(settings), physicalPath(driftPath()));
}

export interface Opening {
  row: HistoryRow & { id: string };
  owner: Owner;
  roots: Root[];
  survey: Survey;
  beyond: string[];
}

/** When this returns, all that the survey covers is safe on disk. */
export async function openSnapshot(
  { row, owner, roots, survey: found, beyond }: Opening,
  reporter: Reporter,
): Promise<Snapshot> {
  ensureDriftHome();
  const { id, timestamp } = row;
  const snapshot: Snapshot = {
    version: FORMAT_VERSION,
    id,
    timestamp,
    files: [],
    state: 'saving',
    row,
    owner,
    roots,
    gaps: found.gaps,
    beyond,
  };
  const bar = reporter.progress('Saving for undo', found.bytes);
  let done = 0;
  const onBytes = (amount: number): void => {
    done += amount;
    bar.update(done);
  };
  try {
    await usingStore(() => {
      writeManifest(beforePath(id), [], false);
      saveSnapshot(snapshot, false);
      const manifest = capture(found, { known: cachedManifest(found), mostBytes: Number.POSITIVE_INFINITY, onBytes });
      writeManifest(beforePath(id), manifest.values(), true);
      snapshot.state = 'running';
      saveSnapshot(snapshot);
    });
    return snapshot;
  } catch (error) {
    orUndefined(() => removeSnapshot(id));
    throw error;
  } finally {
    bar.end();
  }
}

const unentered = (gaps: readonly Gap[]): string[] =>
  gaps.filter(({ why }) => why !== 'too-large' && why !== 'special').map(({ path }) => path);

/** The user has had time to work beside the command. */
function markUnexplained(changes: Change[], roots: readonly Root[], mark: 'maybeYours' | 'unexplained'): void {
  const named = roots.filter(({ guessed }) => !guessed);
  const exact = new Set(named.map(({ path }) => path));
  const trees = new Set(named.filter(({ reach }) => reach !== 'entry').map(({ path }) => path));
  for (const change of changes) {
    if (!exact.has(change.original) && !ancestors(change.original).some((folder) => trees.has(folder)))
      change[mark] = true;
  }
}

function markDated(changes: Change[], { roots = [], timestamp }: Snapshot): void {
  const named = new Set(roots.filter(({ reach, around }) => reach === 'entry' && !around).map(({ path }) => path));
  const busy = new Set(changes.map(({ original }) => dirname(original)));
  for (const change of changes.filter(isFolderTime)) {
    const time = (change.after?.mtime ?? 0) / 1000;
    const outsideRun = time < Date.parse(timestamp) - 2000 || time > Date.now() + 2000;
    if (outsideRun || (named.has(change.original) && !busy.has(change.original))) change.dated = true;
  }
}

/** A folder whose content was not saved cannot be put back, and if it was moved, its new place must be left alone. */
function withoutUnsavedFolders(changes: Change[], leftOut: Set<string>): Change[] {
  const gone = new Set(
    changes.flatMap(({ original, before, after }) =>
      leftOut.has(original) && before && before.inode !== after?.inode ? [before.inode] : [],
    ),
  );
  const isOne = ({ original, before, after }: Change): boolean =>
    before ? leftOut.has(original) && gone.has(before.inode) : gone.has(after?.inode ?? -1);
  const places = new Set(
    changes
      .filter((change) => isOne(change) && ((change.before ?? change.after)?.mode ?? 0) & 0o40000)
      .map(({ original }) => original),
  );
  return places.size === 0
    ? changes
    : changes.filter(({ original }) => ![original, ...ancestors(original)].some((path) => places.has(path)));
}

function roomForResults(settings: Settings): number {
  const disk = statfsSync(dirname(beforePath('')));
  return Math.min(budgetOf(settings).bytes / 8, (disk.bavail * disk.bsize) / 4);
}

/** Compares the scope with how it was, and keeps the difference. It can be repeated if it is cut short. */
export function closeSnapshot(snapshot: Snapshot, row: HistoryRow, settings: Settings): Promise<Snapshot> {
  return usingStore(() => {
    const { id, roots = [], gaps = [] } = snapshot;
    const before = readManifest(beforePath(id));
    const leftOut = new Set(unentered(gaps));
    const budget = { files: settings.snapshot_max_files * GROWTH, bytes: Number.POSITIVE_INFINITY };
    const found = survey(roots, budget, physicalPath(driftPath()), leftOut);
    // New content is saved for `diff` and the cache. Undo does not need it, and saves the rest when it comes to it.
    const after = capture(found, { known: before, mostBytes: roomForResults(settings) });
    const newGaps = found.gaps.filter(
      ({ path, why }) => why === 'too-many' || (why === 'unreadable' && before.has(path)),
    );
    const files = withoutUnsavedFolders(
      changesBetween(before, after, new Set([...leftOut, ...unentered(newGaps)])),
      leftOut,
    );
    markDated(files, snapshot);
    const seconds = (Date.now() - Date.parse(snapshot.timestamp)) / 1000;
    if (seconds > settings.long_run_seconds) markUnexplained(files, roots, 'maybeYours');
    else if (seconds > SECONDS_TO_EDIT) markUnexplained(files, roots, 'unexplained');
    const closed: Snapshot = {
      ...snapshot,
      files,
      state: 'done',
      row,
      gaps: [...gaps, ...newGaps],
      roots: undefined,
      ended: new Date().toISOString(),
    };
    saveSnapshot(closed);
    orUndefined(() => updateCache(found, after));
    return closed;
  });
}
