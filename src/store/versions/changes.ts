// The changes that would make each of some paths as it was in one of its versions.
import { DriftError } from '../../core/errors.ts';
import { childPath } from '../../core/file-names.ts';
import { ancestors, isWithin } from '../../core/paths.ts';
import { byPath, changeOf } from '../changes/compare.ts';
import { databaseFiles } from '../changes/databases.ts';
import type { FileView } from '../restore/file-view.ts';
import type { Conflict } from '../restore/plan.ts';
import type { Change } from '../runs/record.ts';
import { type Located, readAttributes } from '../snapshot/attributes.ts';
import { type FileState, isFolder, isUnsaved, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { StoreWriter, soundLink } from '../storage/objects.ts';
import { type PastFile, PastFiles } from './past-files.ts';
import { sparingRepositories } from './repositories.ts';
import type { Version } from './versions.ts';

export interface Target {
  path: string;
  version: Version;
}

export interface VersionChanges {
  /** Each is marked as undone, so that a redo makes it. */
  changes: Change[];
  /** What cannot be made as it was. */
  held: Conflict[];
}

/** A folder that has to be made on the way, and that no run has recorded. */
const newFolder = (): FileState => ({
  ...{ mode: 0o40777 & ~process.umask(), size: 0, mtime: Date.now() * 1000, ctime: 0, inode: 0, links: 1 },
  ...{ uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 },
});

/** It becomes a copy, so that later work on it leaves the version itself as it is. `room` says how much may be copied for that. */
function changesFor({ path: target, version }: Target, view: FileView, room: { bytes: number }): VersionChanges {
  const [past, writer] = [new PastFiles(version.runs), new StoreWriter()];
  const result: VersionChanges = { changes: [], held: [] };
  const fromDisk: Located[] = [];
  const copied = ({ state, onDisk }: PastFile): FileState | undefined => {
    const source = state.saved ? undefined : (onDisk ?? soundLink(state));
    const copy = { ...state, held: undefined, unentered: undefined };
    if (onDisk) fromDisk.push([onDisk, copy]);
    if (kindOf(state) !== 'file' || source === undefined)
      return onDisk || !isUnsaved({ ...state, held: undefined }) ? copy : undefined;
    room.bytes -= state.size;
    if (room.bytes < 0)
      throw new DriftError(
        'That is more than the setting snapshot_max_mb lets Drift copy, so nothing was touched.',
        '`drift undo --only PATH` puts it back without a copy.',
      );
    const saved = writer.save(source);
    return saved && Object.assign(copy, { size: saved.size, content: saved.content, saved: saved.saved });
  };
  const add = (path: string, current: FileState | undefined, wanted: FileState | undefined): unknown =>
    result.changes.push({ ...changeOf(path, current, wanted), undone: true });
  const addFolder = (path: string, state: FileState | undefined): unknown =>
    add(path, undefined, state && isFolder(state) ? { ...state, unentered: undefined } : newFolder());
  const hold = (path: string, why: string): unknown => result.held.push({ path, why, forcible: false });
  const visit = (path: string, then: string | undefined, isAskedFor = false): void => {
    if (then === path && past.isUntouched(path)) return;
    const file = then === undefined ? undefined : past.at(then);
    const there = view.at(path);
    if (then !== undefined && past.hasVanished(then)) {
      hold(path, 'it has been moved or deleted since, and Drift has only the files in it that runs changed');
      const count = result.changes.length;
      visitContent(path, then);
      if (!there && result.changes.length > count) addFolder(path, file?.state);
      return;
    }
    // What somebody has put into a folder by hand is no run's work, and stays.
    if (!file && !isAskedFor && !(there && past.isFromRun(path, there))) return;
    const current = view.withContent(path, file?.state);
    if (kindOf(current) === 'special' || kindOf(file?.state) === 'special') return;
    if (!sameEntry(current, file?.state)) {
      const wanted = file && copied(file);
      if (file && !wanted) return void hold(path, 'its content was not saved');
      add(path, current, wanted);
    }
    visitContent(path, isFolder(file?.state) ? then : undefined);
  };
  const isPastFile = (path: string): boolean => kindOf(past.at(path)?.state) === 'file';
  const visitContent = (folder: string, then: string | undefined): void => {
    const names = new Set([...(then === undefined ? [] : past.namesIn(then)), ...(view.namesIn(folder) ?? [])]);
    for (const name of [...names]) {
      if (!names.has(name)) continue;
      const files = databaseFiles(name, (other) => names.has(other) && !isFolder(view.at(childPath(folder, other))));
      const [database] = files;
      if (then !== undefined && database !== undefined && isPastFile(childPath(then, database))) {
        visitDatabase(childPath(folder, database), childPath(then, database));
        for (const file of files) names.delete(file);
      } else visit(childPath(folder, name), then === undefined ? undefined : childPath(then, name));
    }
  };
  /** A database beside the journal of another time would be damaged. */
  const visitDatabase = (path: string, then: string): void => {
    const [files, filesThen] = [databaseFiles(path, () => true), databaseFiles(then, () => true)];
    if (path === then && files.every((file) => past.isUntouched(file))) return;
    const [changeCount, heldCount] = [result.changes.length, result.held.length];
    // A run records all the files of a database or none, so one that it lacks is from a later time.
    const recorded = past.firstRecorded(filesThen);
    for (const [index, file] of files.entries()) {
      const name = filesThen[index] as string;
      if (index > 0 && isFolder(view.at(file))) continue;
      visit(file, recorded.length === 0 || recorded.includes(name) ? name : undefined, true);
    }
    if (result.held.length > heldCount) result.changes.length = changeCount;
    for (const change of result.changes.slice(changeCount)) change.database = files[0];
  };
  const isDatabase =
    databaseFiles(version.path, isPastFile).length > 0 ||
    databaseFiles(target, (path) => kindOf(view.at(path)) === 'file').length > 0;
  if (isDatabase) visitDatabase(target, version.path);
  else visit(target, version.path, true);
  for (const folder of result.changes.length > 0 ? ancestors(target).filter((path) => !view.at(path)) : [])
    addFolder(folder, past.at(folder)?.state);
  writer.close();
  readAttributes(fromDisk);
  return result;
}

/** Of a folder and a path in it, each gets its own version. */
export function changesToRestore(targets: readonly Target[], view: FileView, mostBytes: number): VersionChanges {
  const room = { bytes: mostBytes };
  let [changes, held]: [Change[], Conflict[]] = [[], []];
  for (const target of targets.toSorted((a, b) => a.path.length - b.path.length)) {
    const own = sparingRepositories(changesFor(target, view, room), target);
    const others = changes.filter(({ original }) => !isWithin(original, target.path));
    // Two paths may need the same folder made, or belong to one database.
    const taken = new Set(others.map(({ original }) => original));
    changes = [...others, ...own.changes.filter(({ original }) => !taken.has(original))];
    held = [...held.filter(({ path }) => !isWithin(path, target.path)), ...own.held];
  }
  return { changes: changes.sort(byPath), held };
}
