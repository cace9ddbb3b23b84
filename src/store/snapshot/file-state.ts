import { type BigIntStats, constants, lstatSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { linkTarget, native } from '../../core/file-names.ts';
import { hasHoles } from '../storage/holes.ts';

/** Where saved content lies: `size` bytes from `offset` in the store's object. */
export interface Location {
  object: string;
  offset: number;
}

/** One path as it was at one moment. */
export interface FileState {
  /** With the type bits. */
  mode: number;
  size: number;
  /** In microseconds, which is as fine as Node can set it. */
  mtime: number;
  /** In milliseconds. 0 where the stat cache must not trust the entry. */
  ctime: number;
  inode: number;
  uid: number;
  gid: number;
  links: number;
  /** When the inode was made, in microseconds, where the file system tells. Inode numbers are soon used again. */
  born?: number | undefined;
  /** A file's SHA-256, or a link's target. */
  content?: string | undefined;
  /** Its extended attributes and ACL, as attributes.ts writes them. Undefined where they were not read. */
  attributes?: string | undefined;
  /** It has holes, which its content does not show. */
  sparse?: true | undefined;
  saved?: Location | undefined;
  /** A hard link to the file itself, by its path below `snapshots/`. */
  held?: string | undefined;
  /** A folder whose content was not saved. */
  unentered?: boolean;
}

export type Kind = 'file' | 'folder' | 'link' | 'fifo' | 'special';

const KINDS: Record<number, Kind> = {
  [constants.S_IFREG]: 'file',
  [constants.S_IFDIR]: 'folder',
  [constants.S_IFLNK]: 'link',
  [constants.S_IFIFO]: 'fifo',
};

export const kindOfMode = (mode: number): Kind => KINDS[mode & constants.S_IFMT] ?? 'special';
export const kindOf = (entry: FileState | undefined): Kind | undefined => entry && kindOfMode(entry.mode);

export function entryOf(stats: BigIntStats): FileState {
  return {
    mode: Number(stats.mode),
    size: Number(stats.size),
    mtime: Number(stats.mtimeNs / 1000n),
    ctime: Number(stats.ctimeNs / 1000n) / 1000,
    inode: Number(stats.ino),
    uid: Number(stats.uid),
    gid: Number(stats.gid),
    links: Number(stats.nlink),
    born: Number(stats.birthtimeNs / 1000n),
    sparse: (stats.isFile() && hasHoles(stats)) || undefined,
  };
}

/** What is at `path` now, without a file's content. */
export function describe(path: string): FileState | undefined {
  const stats = attempt(['ENOTDIR'], () => lstatSync(native(path), { bigint: true, throwIfNoEntry: false }));
  return stats && { ...entryOf(stats), content: stats.isSymbolicLink() ? linkTarget(path) : undefined };
}

/** The same, where a path that the user cannot reach counts as missing. */
export const stateAt = (path: string): FileState | undefined => attempt(UNREACHABLE, () => describe(path));

export const isFolder = (entry: FileState | undefined): boolean => kindOf(entry) === 'folder';

/** Whether both are one file or folder, whatever its name and content have become. */
export function isSameThing(a: FileState | undefined, b: FileState | undefined): boolean {
  if (!a || !b || a.inode !== b.inode || kindOf(a) !== kindOf(b)) return false;
  if (a.born && a.born === b.born) return true;
  // An overlay gives a file a new time of birth when it is first changed. Folders all have one size, which proves nothing.
  const mayHaveSameContent = isFolder(a) ? !a.born || !b.born : !a.content || !b.content || a.content === b.content;
  return a.mtime === b.mtime && a.size === b.size && mayHaveSameContent;
}

/** Whether the store lacks what it would take to make it anew. */
export function isUnsaved(entry: FileState): boolean {
  return entry.unentered === true || (kindOf(entry) === 'file' && entry.size > 0 && !entry.saved && !entry.held);
}

/** Where a file was not read, the same inode with the same size and time has to stand for the same bytes. */
export function sameContent(a: FileState, b: FileState): boolean {
  if (kindOf(a) !== kindOf(b)) return false;
  if (kindOf(a) !== 'file' || (a.content && b.content)) return a.content === b.content;
  return a.inode === b.inode && a.size === b.size && a.mtime === b.mtime;
}

export function sameAttributes(a: FileState | undefined, b: FileState | undefined): boolean {
  return a?.attributes === undefined || b?.attributes === undefined || a.attributes === b.attributes;
}

/** A folder's time is left out: it moves with every change inside. */
export function sameEntry(a: FileState | undefined, b: FileState | undefined): boolean {
  if (!a || !b) return a === b;
  // Only root can give a file away, so for others the owner is no part of what is restored.
  const sameOwner = process.getuid?.() !== 0 || (a.uid === b.uid && a.gid === b.gid);
  return (
    a.mode === b.mode &&
    sameOwner &&
    sameAttributes(a, b) &&
    sameContent(a, b) &&
    (kindOf(a) === 'folder' || a.mtime === b.mtime)
  );
}
