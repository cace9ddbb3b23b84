// The records that bear on a path or a time. They are found through the index, so the others are never read.
import { dirname } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import { loadSnapshot } from '../runs/load.ts';
import { type IndexedRun, PathIndex } from '../runs/path-index.ts';
import { FORMAT_VERSION, indexEntryOf, type Snapshot, snapshotIds } from '../runs/record.ts';

/** Past this many names for one path, all runs are read. Folders that swap places can give it endless ones. */
const MOST_NAMES = 50;

function completeIndex(): PathIndex {
  const index = new PathIndex();
  if (index.isComplete) return index;
  const known = new Set(index.runsSince(0).map(({ id }) => id));
  index.complete(
    snapshotIds().flatMap((id) => {
      const snapshot = known.has(id) ? undefined : loadSnapshot(id);
      return snapshot?.version === FORMAT_VERSION ? [indexEntryOf(snapshot)] : [];
    }),
  );
  return index;
}

function recorded({ id }: IndexedRun): Snapshot[] {
  const snapshot = loadSnapshot(id);
  return snapshot?.version === FORMAT_VERSION ? [snapshot] : [];
}

/** With each file as the run found it, also where an undo has merged it since. Its `after` still has the later lines. */
function loaded(run: IndexedRun): Snapshot[] {
  const snapshots = recorded(run);
  for (const change of snapshots[0]?.files ?? []) change.before = change.unmerged ?? change.before;
  return snapshots;
}

const oldestFirst = (runs: Snapshot[]): Snapshot[] => runs.sort((a, b) => a.sequence.ended - b.sequence.ended);

/** Oldest first. */
export function runsSince(time: number): Snapshot[] {
  return oldestFirst(completeIndex().runsSince(time).flatMap(recorded));
}

/** The last `most` runs that may have deleted something in the folder, newest first. Each is read when it is reached. */
export function* runsDeletingIn(folder: string, most: number): Generator<Snapshot> {
  for (const run of completeIndex().runsDeletingAt(folder, most).reverse()) yield* loaded(run);
}

/** The other names that these runs' moves give to `path`, and the folders into which they move what was in it. */
function namesThrough(runs: readonly Snapshot[], path: string): string[] {
  return runs.flatMap(({ files }) =>
    files.flatMap(({ original, to }) => {
      if (to === undefined) return [];
      if (isWithin(path, original)) return [to + path.slice(original.length)];
      if (isWithin(path, to)) return [original + path.slice(to.length)];
      return isWithin(original, path) ? [dirname(to)] : [];
    }),
  );
}

/** The last `most` runs that bear on the path under any of its names, oldest first. `areAll` if there are no others. */
export function runsAbout(path: string, most: number): { runs: Snapshot[]; areAll: boolean } {
  const [index, records] = [completeIndex(), new Map<string, Snapshot[]>()];
  for (let names = [path]; ; ) {
    const found = index.runsAt(names);
    const last = found.slice(-most);
    for (const run of last) if (!records.has(run.id)) records.set(run.id, loaded(run));
    const runs = last.flatMap(({ id }) => records.get(id) ?? []);
    const others = [...new Set(names.flatMap((name) => namesThrough(runs, name)))].filter(
      (other) => !names.some((name) => isWithin(other, name)),
    );
    if (others.length === 0) return { runs: oldestFirst(runs), areAll: last.length === found.length };
    names = names.length + others.length > MOST_NAMES ? ['/'] : [...names, ...others];
  }
}
