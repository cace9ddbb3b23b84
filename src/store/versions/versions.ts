// The earlier versions of one path, as the records of the runs hold them.
import { ancestors, isWithin } from '../../core/paths.ts';
import { type Change, endsOf, isDeletion, isQuiet, type Snapshot } from '../runs/record.ts';
import { isFolder, isUnsaved, sameEntry } from '../snapshot/file-state.ts';
import { PastFiles } from './past-files.ts';
import { runsAbout, runsDeletingIn } from './runs.ts';

export interface Version {
  /** The path is as it was before the first of these. The others are the runs since that bear on it. */
  readonly runs: [Snapshot, ...Snapshot[]];
  /** Its name at that time. */
  path: string;
  cause: 'deleted' | 'changed' | 'moved';
}

/** "Lately" reaches back this many runs that deleted something in the folder. */
const MOST_DELETING_RUNS = 500;

export const standingChanges = ({ files }: Snapshot): Change[] =>
  files.filter((change) => !change.undone && !isQuiet(change) && (change.before || !change.maybeYours));

/** The move that took `path` or a folder above it away, or with `side` set to `to`, that brought it. */
function moveOf(changes: readonly Change[], path: string, side: 'original' | 'to'): Change | undefined {
  const moves = changes.filter((change) => change.to !== undefined && isWithin(path, change[side] as string));
  return moves.sort((a, b) => (b[side]?.length ?? 0) - (a[side]?.length ?? 0))[0];
}

function versionsIn(all: readonly Snapshot[], wanted: string): Version[] {
  const versions: Version[] = [];
  let path = wanted;
  for (let index = all.length - 1; index >= 0; index--) {
    const changes = standingChanges(all[index] as Snapshot);
    const add = (cause: Version['cause']): unknown =>
      versions.push({
        get runs() {
          return all.slice(index) as Version['runs'];
        },
        path,
        cause,
      });
    const own = changes.find(({ original, before }) => original === path && before);
    const arrival = moveOf(changes, path, 'to');
    if (own) add(own.to !== undefined ? 'moved' : own.after ? 'changed' : 'deleted');
    else if (arrival) {
      path = arrival.original + path.slice(arrival.to?.length);
      const isAltered = (change: Change): boolean =>
        isWithin(change.original, path) && (change === arrival ? !sameEntry(change.before, change.after) : true);
      if (changes.some(isAltered)) add('changed');
    } else if (changes.some(({ original, before }) => original === path && !before)) continue;
    else if (moveOf(changes, path, 'original')) add('moved');
    else if (changes.some((change) => endsOf(change).some((end) => isWithin(end, path)))) add('changed');
  }
  return versions.filter(({ runs, path: then, cause }) => cause !== 'moved' || new PastFiles(runs).at(then));
}

/** The last `most`, newest first. A file is followed back through its moves, to the versions that it had under other names. */
export function versionsOf(path: string, most: number): Version[] {
  for (let read = most; ; read *= 4) {
    const { runs, areAll } = runsAbout(path, read);
    const versions = versionsIn(runs, path);
    if (areAll || versions.length >= most) return versions.slice(0, most);
  }
}

/** What runs have lately deleted in a folder, newest first. A deleted folder stands for all that was in it. */
export function deletedIn(
  folder: string,
  most: number,
  isGone: (path: string) => boolean,
): { path: string; run: Snapshot; change: Change }[] {
  const found = new Map<string, { path: string; run: Snapshot; change: Change }>();
  for (const run of runsDeletingIn(folder, MOST_DELETING_RUNS)) {
    const deleted = standingChanges(run).filter((change) => isDeletion(change) && isWithin(change.original, folder));
    const folders = new Set(deleted.filter(({ before }) => isFolder(before)).map(({ original }) => original));
    for (const change of deleted) {
      const { original: path, before } = change;
      const isInside = ancestors(path).some(
        (above) => above !== folder && isWithin(above, folder) && folders.has(above) && isGone(above),
      );
      if (before && !isUnsaved(before) && !isInside && !found.has(path) && isGone(path))
        found.set(path, { path, run, change });
    }
    if (found.size >= most) break;
  }
  return [...found.values()].slice(0, most);
}
