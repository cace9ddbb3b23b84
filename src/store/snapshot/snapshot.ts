// A snapshot's life: opened before a command runs, and closed after it, perhaps by another process.
import { rmSync, statfsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { orUndefined } from '../../core/errors.ts';
import { type Owner, ownerOf } from '../../core/lock.ts';
import { ancestors } from '../../core/paths.ts';
import type { Reporter } from '../../core/reporter.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { attributed } from '../changes/authorship.ts';
import { changesBetween } from '../changes/compare.ts';
import { type HistoryRow, historyBytes } from '../history/history.ts';
import {
  beforePath,
  commandPath,
  FORMAT_VERSION,
  removeSnapshot,
  reservePath,
  type Snapshot,
  saveSnapshot,
} from '../runs/record.ts';
import { markUnsettled } from '../runs/unsettled.ts';
import { hold, releaseUnneeded, withHeld } from '../storage/hard-links.ts';
import { LARGEST_PACKED_BYTES, usingStore } from '../storage/objects.ts';
import { type Access, withAccess } from './access.ts';
import { describe } from './file-state.ts';
import { cachedKnown, capture, type Known, readKnown, updateCache, writeManifest } from './manifest.ts';
import { budgetOf } from './save-methods.ts';
import type { Root } from './scope.ts';
import { type Gap, type Survey, survey } from './survey.ts';

/** A run may add files, so the survey after it may go this much further. */
const GROWTH = 3;
const RESERVE_BYTES = 64 << 10;

export interface Opening {
  row: HistoryRow & { id: string };
  owner: Owner;
  roots: Root[];
  survey: Survey;
  beyond: string[];
  blind: boolean;
}

/** When this returns, all that the survey covers is safe on disk. */
export async function openSnapshot(
  { row, owner, roots, survey: found, beyond, blind }: Opening,
  reporter: Reporter,
): Promise<Snapshot> {
  ensureDriftHome();
  const { id, timestamp } = row;
  const { gaps } = found;
  const snapshot: Snapshot = {
    version: FORMAT_VERSION,
    id,
    timestamp,
    files: [],
    state: 'saving',
    row,
    // The command's runner may go on without a Drift that is killed while it saves.
    owner: { ...owner, pid: process.pid, birth: owner.pid === process.pid ? owner.birth : undefined },
    roots,
    gaps,
    beyond,
    blind,
  };
  const bar = reporter.progress('Saving for undo', found.bytes);
  let done = 0;
  const onBytes = (amount: number): void => {
    done += amount;
    bar.update(done);
  };
  try {
    await usingStore(() => {
      markUnsettled(id);
      writeManifest(beforePath(id), [], false);
      saveSnapshot(snapshot, false);
      const history = historyBytes();
      const manifest = capture(found, { known: cachedKnown(found), mostBytes: Number.POSITIVE_INFINITY, onBytes });
      for (const path of found.linked) {
        const file = describe(path);
        if (file) hold(id, path, file.inode);
      }
      writeManifest(beforePath(id), manifest.values(), true);
      writeFileSync(reservePath(id), Buffer.alloc(RESERVE_BYTES, 1), { mode: 0o600 });
      Object.assign(snapshot, { state: 'running', owner, sizes: { manifest: statSync(beforePath(id)).size, history } });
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

/** The run then stays open for as long as that process lives, whatever becomes of Drift. */
export function noteCommand(id: string, pid: number): void {
  writeFileSync(commandPath(id), JSON.stringify(ownerOf(pid)), { mode: 0o600 });
}

const isFolderGap = ({ why }: Gap): boolean => ['dependencies', 'cloud', 'too-many', 'unreadable'].includes(why);
const pathsOf = (gaps: readonly Gap[]): string[] => gaps.map(({ path }) => path);

function roomForResults(settings: Settings): number {
  const disk = statfsSync(dirname(beforePath('')));
  return Math.min(budgetOf(settings).bytes / 8, (disk.bavail * disk.bsize) / 4);
}

function surveyAfter(roots: readonly Root[], leftOut: Set<string>, settings: Settings, access: Access): Survey {
  const budget = { files: settings.snapshot_max_files * GROWTH, bytes: Number.POSITIVE_INFINITY };
  for (;;) {
    const found = survey(roots, budget, physicalPath(driftPath()), leftOut);
    const locked = pathsOf(found.gaps.filter(({ why, path }) => why === 'unreadable' && !leftOut.has(path)));
    const onTheWay = new Set(locked.flatMap((path) => [...ancestors(path).reverse(), path]));
    if (![...onTheWay].map((path) => access.open(path)).includes(true)) return found;
  }
}

function difference(snapshot: Snapshot, known: Known, settings: Settings, access: Access): Partial<Snapshot> {
  const { id, roots = [], gaps = [] } = snapshot;
  const arrivals = roots.flatMap(({ carriedTo }) => carriedTo ?? []);
  const leftOut = new Set([...pathsOf(gaps.filter(isFolderGap)), ...arrivals]);
  const found = surveyAfter(roots, leftOut, settings, access);
  found.uncopied = new Set(
    arrivals.filter((path) => (orUndefined(() => describe(path))?.size ?? 0) > LARGEST_PACKED_BYTES),
  );
  // New content is saved for `diff` and the cache. Undo does not need it, and saves the rest when it comes to it.
  const after = capture(found, { known, mostBytes: roomForResults(settings) });
  const newGaps = found.gaps.filter(
    ({ path, why }) => why === 'too-many' || (why === 'unreadable' && known.manifest.has(path)),
  );
  const changes = changesBetween(known.manifest, after, {
    roots,
    unsaved: new Set(pathsOf(gaps.filter((gap) => isFolderGap(gap) || gap.why === 'too-large'))),
    unseen: new Set([...leftOut, ...pathsOf(newGaps)]),
    realModes: access.realModes,
  });
  if (!access.isUsed) orUndefined(() => updateCache(found, after));
  const kept = changes.map((change) => withHeld(id, change));
  return { ...attributed(kept, snapshot, settings.long_run_seconds), gaps: [...gaps, ...newGaps] };
}

/** Compares the scope with how it was, and keeps the difference. It can be repeated if it is cut short. */
export async function closeSnapshot(snapshot: Snapshot, row: HistoryRow, settings: Settings): Promise<Snapshot> {
  const { id, sizes } = snapshot;
  orUndefined(() => truncateSync(reservePath(id)));
  try {
    return await usingStore(() => {
      const isWhole = !sizes || statSync(beforePath(id), { throwIfNoEntry: false })?.size === sizes.manifest;
      const known = isWhole ? orUndefined(() => readKnown(beforePath(id))) : undefined;
      const outcome = known
        ? withAccess((access) => difference(snapshot, known, settings, access))
        : { damage: 'its list of the files as they were is damaged' };
      const closed: Snapshot = {
        ...snapshot,
        ...outcome,
        state: 'done',
        row,
        roots: undefined,
        ended: new Date().toISOString(),
      };
      saveSnapshot(closed);
      if (known && !closed.scope) releaseUnneeded(closed);
      return closed;
    });
  } finally {
    for (const path of [reservePath(id), commandPath(id)]) rmSync(path, { force: true });
  }
}
