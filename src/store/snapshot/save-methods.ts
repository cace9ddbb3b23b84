// How each file of a scope is kept: by a copy, a hard link, both, nothing because none is needed, or not at all.

import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { statOf } from '../../core/file-names.ts';
import { groupBy } from '../../core/lists.ts';
import { isAtOrUnder, isWithin } from '../../core/paths.ts';
import { writersOf } from '../../core/processes.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import type { World } from '../../effects/world.ts';
import { databaseFiles } from '../changes/databases.ts';
import { LARGEST_PACKED_BYTES } from '../storage/objects.ts';
import { unnamedCredentials } from './credentials.ts';
import { type FileOperations, totalOf, volumeOf } from './file-operations.ts';
import { anchored, finished, type Root } from './scope.ts';
import { type Gap, isDependency, type Survey, type Surveyed, survey, surveyed } from './survey.ts';

const MEGABYTE = 1_000_000;
/** Links that lead to further links are followed this often. */
const MOST_HOPS = 4;
/** A link changes a file's ctime, so the next snapshot has to read it again. */
const MOST_RELINKED_BYTES = 20 * MEGABYTE;

/** A copy beside the link is safe from a process that still has the file open. It is made where it costs little. */
const MOST_KEPT_TWICE = 1000;

export function mostSavedBytes(settings: Settings): number {
  return Math.min(settings.snapshot_max_mb, settings.store_max_mb) * MEGABYTE;
}

/** What the links lead to, in the roots that are written through them, and is not itself in such a root. */
function rootsBeyondLinks(roots: readonly Root[], found: Survey, world: World): Root[] {
  const followed = new Set(roots.filter(({ throughLinks }) => throughLinks).map(({ path }) => path));
  const isFollowed = (path: string): boolean => isAtOrUnder(path, followed);
  const targets = new Set<string>();
  for (const { path, kind } of followed.size > 0 ? surveyed(found) : [])
    if (kind === 'link' && isFollowed(path)) targets.add(physicalPath(path));
  const beyond = [...targets].map((path) => anchored({ path, reach: 'area', throughLinks: true }));
  return finished(
    beyond.filter(({ path }) => !isFollowed(path)),
    world,
  );
}

/** Undo cannot reach a file's other names once it has been changed, and the name that undo knows has gone. */
function markOtherNames(found: Survey, operations: FileOperations): void {
  for (const names of groupBy(found.withOtherNames, ({ inode }) => inode).values()) {
    if (names.length === names[0]?.links) continue;
    const all = names.map(({ path }) => operations.at(path));
    const isChanged = all.some(({ writes, alters }) => writes + alters > 0);
    if (isChanged && all.some((counts) => totalOf(counts) > 1 || counts.unlinks > 0))
      found.gaps.push(...names.map(({ path }) => ({ path, why: 'other-names' as const })));
  }
}

class SaveMethods {
  private readonly found: Survey;
  private readonly operations: FileOperations;
  private readonly unreadable: Set<string>;
  private readonly volume = volumeOf(driftPath());
  private listed: Surveyed[] | undefined;

  constructor(found: Survey, operations: FileOperations) {
    this.found = found;
    this.operations = operations;
    this.unreadable = new Set(found.gaps.filter(({ why }) => why === 'unreadable').map(({ path }) => path));
  }

  /** Most runs need no decision for any single file, and listing them all takes time. */
  private copied(): Surveyed[] {
    this.listed ??= [...surveyed(this.found)].filter(({ kind }) => kind === 'file');
    return this.listed.filter(({ path }) => !this.found.uncopied.has(path));
  }

  private leaveUncopied({ path, size }: Surveyed): void {
    this.found.uncopied.add(path);
    if (!this.unreadable.has(path)) this.found.bytes -= size;
  }

  /**
   * A link stays on its volume, and Linux lets only a file's owner make one. In `rm a; gzip b`, a link to `a` would
   * make gzip refuse `b`, if the two are one file.
   */
  private link({ path, links }: Surveyed): boolean {
    const { found, operations } = this;
    if (found.linked.has(path)) return true;
    if (operations.noticesLinks || (links > 1 && operations.compresses && operations.hasSureRemovals)) return false;
    const stats = statOf(path);
    if (stats?.dev !== this.volume || ![0, stats?.uid].includes(process.getuid?.())) return false;
    found.linked.add(path);
    return true;
  }

  /** git appends to its logs and rewrites its notes in place. A file that its owner has locked can only be replaced. */
  private isWrittenInto(path: string): boolean {
    const { writes, alters, replaces } = this.operations.at(path);
    if (this.unreadable.has(path) && alters === 0 && !((statOf(path)?.mode ?? 0) & 0o222)) return false;
    return (
      writes > 0 ||
      (replaces > 0 &&
        /\/(logs\/(HEAD|refs\/.*)|[A-Z_]+(HEAD|MSG)|rebase-\w+\/.*|sequencer\/.*|rr-cache\/.*)$/.test(path))
    );
  }

  /** Keeps a file without a copy, as far as that can be done. `why` is the gap that is left if it cannot. */
  private doWithoutCopy(file: Surveyed, why: Gap['why']): void {
    const { found, operations } = this;
    const isWritten = this.isWrittenInto(file.path);
    const isProved = operations.isKnown && !isWritten;
    const { writes, replaces, unlinks } = operations.at(file.path);
    this.leaveUncopied(file);
    if (isProved && writes + replaces + unlinks === 0) return;
    const isLinked = !isWritten && this.link(file);
    if (!(isLinked && isProved)) found.gaps.push({ path: file.path, why: isLinked ? 'link-only' : why });
  }

  /** So that it comes back as the same file. `mayWait` says that others can write to it before the command starts. */
  linkWhatLosesItsName(mayWait: boolean): void {
    const { operations } = this;
    const files = operations.hasSureRemovals ? this.copied() : [];
    const paths = new Set(files.map(({ path }) => path));
    const needNoCopy: Surveyed[] = [];
    for (const file of files) {
      const { path, size, links } = file;
      const { writes, alters, replaces, sureRemovals } = operations.at(path);
      if (operations.carried.has(path)) {
        if (links === 1 && size > LARGEST_PACKED_BYTES) this.leaveUncopied(file);
      } else if (sureRemovals > 0 && writes === 0 && this.link(file)) {
        const isOnlyRemoved = operations.isKnown && alters + replaces === 0 && links === 1;
        const isDatabase = databaseFiles(path, (other) => paths.has(other)).length > 0;
        if (
          isOnlyRemoved &&
          !isDatabase &&
          (size > LARGEST_PACKED_BYTES || (!mayWait && files.length > MOST_KEPT_TWICE))
        )
          needNoCopy.push(file);
      }
    }
    // A process that has it open can write to it after its name has gone.
    const writers = writersOf(needNoCopy.map(({ path }) => path));
    for (const file of needNoCopy) if (!writers.has(file.path)) this.leaveUncopied(file);
  }

  /** A copy could not be joined to those names again. */
  linkFilesWithOtherNames(): void {
    let room = MOST_RELINKED_BYTES;
    for (const file of this.found.withOtherNames.toSorted((a, b) => a.size - b.size)) {
      const { writes, replaces, unlinks } = this.operations.at(file.path);
      // Where a tool has made the links only to save space, a copy serves as well.
      if (isDependency(file.path) || file.path.includes('/.git/') || this.operations.carried.has(file.path)) continue;
      if (this.operations.isKnown && writes + replaces + unlinks === 0) continue;
      room -= Math.max(file.size, 20_000);
      const isLinked = this.found.linked.has(file.path) || (room > 0 && this.link(file));
      if (!isLinked && (replaces + unlinks > 0 || this.operations.compresses))
        this.found.gaps.push({ path: file.path, why: 'other-names' });
    }
  }

  leaveUnread(credentials: readonly string[]): void {
    const { found, unreadable, operations } = this;
    if (unreadable.size + credentials.length + found.evicted.size === 0) return;
    const files = new Set(this.listed?.map(({ path }) => path) ?? this.copied().map(({ path }) => path));
    found.gaps = found.gaps.filter(({ path, why }) => why !== 'unreadable' || !files.has(path));
    for (const file of this.copied()) {
      if (unreadable.has(file.path)) this.doWithoutCopy(file, 'unreadable');
      else if (credentials.some((store) => isWithin(file.path, store))) this.doWithoutCopy(file, 'credentials');
      // A program that writes to it downloads it anyway.
      else if (found.evicted.has(file.path) && operations.at(file.path).writes === 0) this.doWithoutCopy(file, 'cloud');
    }
  }

  /** First those that lose nothing by it, then those that are not known to be written into, and the largest first. */
  fitInto(mostBytes: number): void {
    const { found, operations } = this;
    const need = ({ path }: Surveyed): number => {
      return this.isWrittenInto(path) ? 2 : operations.isKnown ? 0 : 1;
    };
    const files = found.bytes > mostBytes ? this.copied().map((file) => ({ file, need: need(file) })) : [];
    for (const { file } of files.sort((a, b) => a.need - b.need || b.file.size - a.file.size)) {
      if (found.bytes <= mostBytes) return;
      if (file.size > 0) this.doWithoutCopy(file, 'too-large');
    }
  }
}

/** Looks at all that a run may change. The roots that it returns include what links lead to. */
export function surveyScope(
  named: readonly Root[],
  operations: FileOperations,
  { settings, world }: { settings: Settings; world: World },
  mayWait: boolean,
): { roots: Root[]; survey: Survey } {
  const wanted = [...named];
  for (let hop = 0; ; hop++) {
    const credentials = unnamedCredentials(wanted, operations, world);
    const found = survey(credentials.roots, settings.snapshot_max_files);
    const beyond = rootsBeyondLinks(wanted, found, world);
    if (beyond.length > 0 && hop < MOST_HOPS) {
      wanted.push(...beyond);
      for (const { path, around } of beyond) if (!around) operations.addLinkTarget(path);
      continue;
    }
    found.gaps.push(...beyond.filter(({ around }) => !around).map(({ path }) => ({ path, why: 'too-many' as const })));
    found.gaps.push(...credentials.gaps);
    const methods = new SaveMethods(found, operations);
    methods.leaveUnread(credentials.removed);
    methods.linkWhatLosesItsName(mayWait);
    methods.linkFilesWithOtherNames();
    methods.fitInto(mostSavedBytes(settings));
    if (operations.isKnown) markOtherNames(found, operations);
    return { roots: credentials.roots, survey: found };
  }
}
