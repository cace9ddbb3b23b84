// The changes that would make each of some paths as it was in one of its versions.
import { basename } from 'node:path';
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

const joined = (parts: readonly VersionChanges[]): VersionChanges => ({
  changes: parts.flatMap(({ changes }) => changes),
  held: parts.flatMap(({ held }) => held),
});
const holding = (conflict: Conflict): VersionChanges => ({ changes: [], held: [conflict] });
const changing = (path: string, current: FileState | undefined, wanted: FileState | undefined): VersionChanges => ({
  changes: [{ ...changeOf(path, current, wanted), undone: true }],
  held: [],
});

/** All the names that the database of `path` may have, whichever of them exist. */
const allFilesOf = (path: string): string[] => databaseFiles(path, () => true);

/** A folder that has to be made on the way, and that no run has recorded. */
const newFolder = (): FileState => ({
  ...{ mode: 0o40777 & ~process.umask(), size: 0, mtime: Date.now() * 1000, ctime: 0, inode: 0, links: 1 },
  ...{ uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 },
});
const makingFolder = (path: string, state: FileState | undefined): VersionChanges =>
  changing(path, undefined, state && isFolder(state) ? { ...state, unentered: undefined } : newFolder());

/** A restored file is a copy, so that later work on it leaves the version itself as it is. */
class Copies {
  private readonly writer = new StoreWriter();
  private readonly fromDisk: Located[] = [];
  private bytesLeft: number;

  constructor(mostBytes: number) {
    this.bytesLeft = mostBytes;
  }

  /** Undefined if its content is lost. */
  of({ state, onDisk }: PastFile): FileState | undefined {
    const source = state.saved ? undefined : (onDisk ?? soundLink(state));
    const copy = { ...state, held: undefined, unentered: undefined };
    if (onDisk) this.fromDisk.push([onDisk, copy]);
    if (kindOf(state) !== 'file' || source === undefined)
      return onDisk || !isUnsaved({ ...state, held: undefined }) ? copy : undefined;
    this.bytesLeft -= state.size;
    if (this.bytesLeft < 0)
      throw new DriftError(
        'That is more than the setting snapshot_max_mb lets Drift copy, so nothing was touched.',
        '`drift undo --only PATH` puts it back without a copy.',
      );
    const saved = this.writer.save(source);
    return saved && Object.assign(copy, { size: saved.size, content: saved.content, saved: saved.saved });
  }

  close(): void {
    this.writer.close();
    readAttributes(this.fromDisk);
  }
}

/** Walks today's files beside those of one version. In each method, `path` is today's, and `then` the version's. */
class VersionComparison {
  private readonly past: PastFiles;
  private readonly view: FileView;
  private readonly copies: Copies;

  constructor(past: PastFiles, view: FileView, copies: Copies) {
    this.past = past;
    this.view = view;
    this.copies = copies;
  }

  private isFromRun(path: string): boolean {
    const there = this.view.at(path);
    return there !== undefined && this.past.isFromRun(path, there);
  }

  isDatabase(path: string, then: string): boolean {
    return (
      databaseFiles(then, this.past.hasFile).length > 0 ||
      databaseFiles(path, (file) => kindOf(this.view.at(file)) === 'file').length > 0
    );
  }

  /** With the folders above it that are missing. */
  ofTarget(path: string, then: string): VersionChanges {
    const { past, view } = this;
    const own = this.isDatabase(path, then) ? this.ofDatabase(path, then) : this.ofEntry(path, then, true);
    const missing = own.changes.length > 0 ? ancestors(path).filter((folder) => !view.at(folder)) : [];
    return joined([own, ...missing.map((folder) => makingFolder(folder, past.at(folder)?.state))]);
  }

  private ofEntry(path: string, then: string | undefined, isAskedFor: boolean): VersionChanges {
    const { past, view } = this;
    if (then === path && past.isUntouched(path)) return joined([]);
    const file = then === undefined ? undefined : past.at(then);
    if (then !== undefined && past.hasVanished(then)) {
      const content = this.ofContent(path, then);
      const folder = !view.at(path) && content.changes.length > 0 ? [makingFolder(path, file?.state)] : [];
      return joined([holding({ path, kind: 'partly-saved-folder', forcible: false }), content, ...folder]);
    }
    // What somebody has put into a folder by hand is no run's work, and stays.
    if (!file && !isAskedFor && !this.isFromRun(path)) return joined([]);
    const current = view.withContent(path, file?.state);
    if (kindOf(current) === 'special' || kindOf(file?.state) === 'special') return joined([]);
    const isSame = sameEntry(current, file?.state);
    const wanted = file && !isSame ? this.copies.of(file) : undefined;
    if (file && !isSame && !wanted) return holding({ path, kind: 'not-saved', forcible: false });
    const content = this.ofContent(path, isFolder(file?.state) ? then : undefined);
    const edited = file?.isEditedAfterMove ? [holding({ path, kind: 'edited-after-move', forcible: false })] : [];
    return isSame ? content : joined([changing(path, current, wanted), ...edited, content]);
  }

  private ofContent(path: string, then: string | undefined): VersionChanges {
    const { past, view } = this;
    const names = new Set([...(then === undefined ? [] : past.namesIn(then)), ...(view.namesIn(path) ?? [])]);
    const parts: VersionChanges[] = [];
    for (const name of names) {
      const files = databaseFiles(name, (other) => names.has(other) && !isFolder(view.at(childPath(path, other))));
      const [database] = files;
      const [now, before] = [childPath(path, database ?? name), then && childPath(then, database ?? name)];
      if (database !== undefined && ((before && past.hasFile(before)) || this.isFromRun(now))) {
        parts.push(this.ofDatabase(now, before));
        for (const file of files) names.delete(file);
      } else parts.push(this.ofEntry(childPath(path, name), then && childPath(then, name), false));
    }
    return joined(parts);
  }

  /** A database beside the journal of another time would be damaged, so it goes back whole or not at all. */
  private ofDatabase(path: string, then: string | undefined): VersionChanges {
    const { past, view } = this;
    const [files, filesThen] = [allFilesOf(path), then === undefined ? [] : allFilesOf(then)];
    if (path === then && files.every((file) => past.isUntouched(file))) return joined([]);
    // A run records all the files of a database or none, so one that it lacks is from a later time.
    const recorded = past.firstRecorded(filesThen);
    const { changes, held } = joined(
      files.flatMap((file, index) => {
        const name = filesThen[index] as string;
        if (index > 0 && isFolder(view.at(file))) return [];
        return this.ofEntry(file, recorded.length === 0 || recorded.includes(name) ? name : undefined, true);
      }),
    );
    const isWhole = held.every(({ kind }) => kind === 'edited-after-move');
    return { changes: isWhole ? changes.map((change) => ({ ...change, database: files[0] })) : [], held };
  }
}

/** Each file of a database would bring the others along, so two of them cannot come from different runs. */
function assertOneVersionOfEachDatabase(targets: readonly Target[]): void {
  for (const { path, version } of targets) {
    const files = allFilesOf(path);
    const other = targets.find((one) => files.includes(one.path) && one.version.runs[0].id !== version.runs[0].id);
    if (!other) continue;
    if (databaseFiles(version.path, new PastFiles(version.runs).hasFile).length > 0)
      throw new DriftError(
        `${basename(other.path)} and ${basename(path)} are one database, but their versions are from different runs, so nothing was touched.`,
        'Name only one of them. The other files of the database come back with it.',
      );
  }
}

/** Of a folder and a path in it, each gets its own version. */
export function changesToRestore(targets: readonly Target[], view: FileView, mostBytes: number): VersionChanges {
  assertOneVersionOfEachDatabase(targets);
  const copies = new Copies(mostBytes);
  let [changes, held]: [Change[], Conflict[]] = [[], []];
  for (const target of targets.toSorted((a, b) => a.path.length - b.path.length)) {
    const past = new PastFiles(target.version.runs);
    const comparison = new VersionComparison(past, view, copies);
    const own = sparingRepositories(comparison.ofTarget(target.path, target.version.path), target, past);
    // A database is taken whole from the innermost path that has it.
    const files = allFilesOf(target.path);
    const isDatabase = comparison.isDatabase(target.path, target.version.path);
    const others = changes.filter(
      ({ original, database }) =>
        !isWithin(original, target.path) && !((isDatabase || database) && files.includes(original)),
    );
    // Two paths may need the same folder made.
    const taken = new Set(others.map(({ original }) => original));
    changes = [...others, ...own.changes.filter(({ original }) => !taken.has(original))];
    held = [...held.filter(({ path }) => !isWithin(path, target.path)), ...own.held];
  }
  copies.close();
  return { changes: changes.sort(byPath), held };
}
