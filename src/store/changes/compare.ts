// What a run changed: the difference between two manifests.

import { dirname } from 'node:path';
import { childPath } from '../../core/file-names.ts';
import { isAtOrUnder, isUnder, isWithin } from '../../core/paths.ts';
import type { Change } from '../runs/record.ts';
import { endsOf } from '../runs/record.ts';
import { type FileState, isFolder, isSameThing, isUnsaved, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { entriesIn, type Manifest } from '../snapshot/manifest.ts';
import type { Root } from '../snapshot/scope.ts';
import { objectPath } from '../storage/objects.ts';
import { databaseFiles, isSharedMemory } from './databases.ts';
import { markNewLinks } from './links.ts';
import { type Entries, Renames } from './renames.ts';

/** How far the two surveys saw. */
export interface SurveyExtent {
  roots: readonly Root[];
  /** Folders and files whose content the first one had to leave out. */
  unsaved: Set<string>;
  /** Folders that one of the two did not enter. Nothing is concluded about what is in them, unless both list it. */
  unseen: Set<string>;
  /** The modes of what had to be unlocked for the second one. */
  realModes: ReadonlyMap<string, number>;
}

/** A file with other names is not the same once a copy has taken its place. */
const isAlike = (a: FileState | undefined, b: FileState | undefined): boolean =>
  sameEntry(a, b) && a?.mtime === b?.mtime && (kindOf(a) !== 'file' || a?.links === 1 || a?.inode === b?.inode);

export const byPath = (a: Change, b: Change): number =>
  a.original < b.original ? -1 : Number(a.original > b.original);

export function changeOf(original: string, before: FileState | undefined, after: FileState | undefined): Change {
  return { original, snapshot: before?.saved ? objectPath(before.saved.object) : null, before, after };
}

/** The entries of the folders whose lines differ. */
function differingEntries(before: Manifest, after: Manifest, unseen: Set<string>): [Entries, Entries] {
  const sides: [Entries, Entries] = [new Map(), new Map()];
  for (const folder of new Set([...before.keys(), ...after.keys()])) {
    const lines = [before.get(folder), after.get(folder)];
    if (lines[0] && lines[1] ? lines[0].equals(lines[1]) : isAtOrUnder(folder, unseen)) continue;
    for (const [index, side] of sides.entries())
      for (const [name, entry] of entriesIn(lines[index])) side.set(childPath(folder, name), entry);
  }
  return sides;
}

/** The ends of each moved folder that one survey saw less of than the other. What is in it just went along. */
function unevenlySeen(
  renames: Renames,
  olds: Entries,
  manifests: [Manifest, Manifest],
  roots: readonly Root[],
): [Set<string>, Set<string>] {
  const walked = roots.filter(({ reach }) => reach === 'tree' || reach === 'area');
  const [trees, whole] = [walked, walked.filter(({ pattern }) => pattern === undefined)].map(
    (some) => new Set(some.map(({ path }) => path)),
  ) as [Set<string>, Set<string>];
  const isListed = (manifest: Manifest, folder: string): boolean =>
    manifest.has(folder) && (whole.has(folder) || isUnder(folder, trees));
  const uneven = [...renames.to].filter(
    ([from, to]) => isFolder(olds.get(from)) && !(isListed(manifests[0], from) && isListed(manifests[1], to)),
  );
  return [new Set(uneven.map(([from]) => from)), new Set(uneven.map(([, to]) => to))];
}

/** Where one file of a database has changed, all of them count as changed. */
function withWholeDatabases(changes: readonly Change[], olds: Entries, news: Entries): Change[] {
  const isFile = (path: string): boolean => kindOf(olds.get(path) ?? news.get(path)) === 'file';
  const moved = new Set(changes.flatMap((change) => (change.to === undefined ? [] : endsOf(change))));
  const groups = new Map<string, string[]>();
  for (const { original } of changes) {
    const files = databaseFiles(original, isFile);
    if (files[0] && !files.some((path) => moved.has(path))) groups.set(files[0], files);
  }
  const all = new Set(changes);
  for (const [database, files] of groups) {
    const own = changes.filter(({ original }) => files.includes(original));
    if (own.every(({ original }) => isSharedMemory(original))) for (const change of own) all.delete(change);
    else
      for (const path of files) {
        const change = own.find(({ original }) => original === path) ?? changeOf(path, olds.get(path), news.get(path));
        all.add(Object.assign(change, { database }));
      }
  }
  return [...all];
}

/** Parents first. */
export function changesBetween(
  before: Manifest,
  after: Manifest,
  { roots, unsaved, unseen, realModes }: SurveyExtent,
): Change[] {
  const [olds, news] = differingEntries(before, after, unseen);
  for (const [path, mode] of realModes) if (news.has(path)) news.set(path, { ...(news.get(path) as FileState), mode });
  const carried = new Map(roots.flatMap(({ path, carriedTo }) => (carriedTo ? [[path, carriedTo] as const] : [])));
  const renames = new Renames(olds, news, carried);
  const [unevenOld, unevenNew] = unevenlySeen(renames, olds, [before, after], roots);
  const isIn = (folders: Set<string>, path: string): boolean => isUnder(path, folders);
  const shallow = new Set(roots.filter(({ reach }) => reach === 'children').map(({ path }) => path));
  const isWalked = (path: string): boolean =>
    roots.some(
      (root) => (root.reach === 'tree' || root.reach === 'area') && !root.pattern && isWithin(path, root.path),
    );
  const changes: Change[] = [];
  const add = (path: string, was: FileState | undefined, is: FileState | undefined, more?: Partial<Change>): void => {
    const change = { ...changeOf(path, was, is), ...more };
    const isKept = isSameThing(was, is) || change.to !== undefined;
    const isUnentered = unsaved.has(path) || carried.has(path) || (shallow.has(dirname(path)) && !isWalked(path));
    if (was && isFolder(was) && !isKept && isUnentered) was.unentered = true;
    else if (was && isKept && isUnsaved(was) && was.size === is?.size && (was.mtime === is.mtime || !unsaved.has(path)))
      change.intact = true;
    if (change.to !== undefined || (kindOf(was) !== 'special' && kindOf(is) !== 'special')) changes.push(change);
  };

  for (const [from, to] of renames.to) {
    const rides = renames.alongWithFolder(from) === to;
    if (!rides || !isAlike(olds.get(from), news.get(to)))
      add(from, olds.get(from), news.get(to), rides ? { to, rides } : { to });
  }
  for (const path of new Set([...olds.keys(), ...news.keys()])) {
    const was = renames.to.has(path) || isIn(unevenOld, path) ? undefined : olds.get(path);
    const is = renames.from.has(path) || isIn(unevenNew, path) ? undefined : news.get(path);
    if (was && is && renames.isDisplaced(path)) {
      add(path, was, undefined);
      add(path, undefined, is);
    } else if (!isAlike(was, is)) add(path, was, is);
  }
  markNewLinks(changes, olds, roots);
  return withWholeDatabases(changes, olds, news).sort(byPath);
}
