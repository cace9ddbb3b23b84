// The content store. Each object is named by its SHA-256. A large file is one object; small files share a pack,
// because creating and flushing a file for each would take several times longer than reading them.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { native, statOf } from '../../core/file-names.ts';
import { makePrivateFolder, replaceFile, withFile } from '../../core/files.ts';
import { withLock } from '../../core/lock.ts';
import { exists } from '../../effects/files/locate.ts';
import { entryOf, type FileState, type Location } from '../snapshot/file-state.ts';
import { fillFile } from './holes.ts';
import { noteGrowth } from './usage.ts';

const PACK_BYTES = 4 << 20;
/** On macOS, an object of its own costs a process. */
export const LARGEST_PACKED_BYTES = process.platform === 'darwin' ? PACK_BYTES : 256 << 10;
const CHUNK_BYTES = 1 << 20;
/** Never through a link, and never waiting on a FIFO that has taken a file's place. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Something other than a readable file is there. */
const UNREADABLE = [...UNREACHABLE, 'EISDIR', 'ENXIO', 'EOPNOTSUPP'];

const CANNOT_CLONE = [
  ...UNREACHABLE,
  'ENOTSUP',
  'EOPNOTSUPP',
  'ENOSYS',
  'ENOTTY',
  'EXDEV',
  'EINVAL',
  'EAGAIN',
  'ETXTBSY',
];

export const objectPath = (name: string = ''): string => driftPath('objects', name);
export const heldPath = (held: string): string => driftPath('snapshots', held);
export const storeLock = (): string => driftPath('locks', 'store');

/** Keeps pruning away while `work` adds to the store or reads from it. */
export function usingStore<T>(work: () => T): Promise<T> {
  return withLock({ folder: storeLock(), kind: 'shared', waitMs: 30_000 }, work);
}

let chunk: Buffer | undefined;

/** Hashes `size` bytes from `offset` in fixed memory, handing each piece to `sink`. */
function hashRange(file: number, offset: number, size: number, sink?: (piece: Buffer) => void): string {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const hash = createHash('sha256');
  for (let done = 0; done < size; ) {
    const piece = chunk.subarray(0, readSync(file, chunk, 0, Math.min(CHUNK_BYTES, size - done), offset + done));
    if (piece.length === 0) break;
    hash.update(piece);
    sink?.(piece);
    done += piece.length;
  }
  return hash.digest('hex');
}

export function hashFile(path: string): string | undefined {
  return attempt(UNREADABLE, () => withFile(path, READ_FLAGS, (file) => hashRange(file, 0, fstatSync(file).size)));
}

/** The hard link that keeps it, if that still has its content. Where there is no copy, it serves also if it has grown. */
export function soundLink({ held, size, content, saved }: FileState): string | undefined {
  const path = held === undefined ? undefined : heldPath(held);
  const found = (path && statOf(path)?.size) || 0;
  if (path === undefined || !exists(path) || found < size || (saved && found > size)) return undefined;
  const hash = content && attempt(UNREADABLE, () => withFile(path, 'r', (file) => hashRange(file, 0, size)));
  return !hash || hash === content ? path : undefined;
}

/** Streams the saved content to `sink`, and returns whether it was all there and unharmed. */
export function readSaved(state: FileState, sink?: (piece: Buffer) => void): boolean {
  const { saved, size, content } = state;
  if (size === 0) return true;
  const link = soundLink(state);
  if (link && sink) withFile(link, 'r', (file) => hashRange(file, 0, size, sink));
  if (link || !saved || !existsSync(objectPath(saved.object))) return link !== undefined;
  return withFile(objectPath(saved.object), 'r', (file) => hashRange(file, saved.offset, size, sink)) === content;
}

/** Writes the saved content into an empty file, with its holes. Returns whether it was whole. */
export function writeSaved(state: FileState, file: number): boolean {
  return fillFile(file, state.sparse === true, (sink) => readSaved(state, sink));
}

/** Whether `part` is no more than the start of the saved content of `whole`. */
export function isStartOf(part: FileState, whole: FileState | undefined): boolean {
  if (!whole?.saved || part.size > whole.size) return part.size === 0;
  return readSaved({ ...part, held: undefined, saved: whole.saved });
}

export function savedBytes(entry: FileState): Buffer | undefined {
  const pieces: Buffer[] = [];
  return attempt(UNREADABLE, () => readSaved(entry, (piece) => pieces.push(Buffer.from(piece))))
    ? Buffer.concat(pieces)
    : undefined;
}

/** Shares the blocks instead of copying them, where the file system can. Node cannot do that on APFS, but cp can. */
function clone(from: string, to: string): boolean {
  if (process.platform !== 'darwin' || typeof native(from) !== 'string')
    return (
      attempt(CANNOT_CLONE, () => [
        copyFileSync(native(from), to, constants.COPYFILE_FICLONE_FORCE),
        chmodSync(to, 0o600),
      ]) !== undefined
    );
  const isCloned = spawnSync('/bin/cp', ['-cX', from, to]).status === 0;
  if (attempt(UNREACHABLE, () => [chmodSync(to, 0o600)]) || !existsSync(to)) return isCloned;
  // The clone of a file that is locked in Finder is locked too.
  spawnSync('/usr/bin/chflags', ['nouchg,nouappnd', to]);
  chmodSync(to, 0o600);
  return isCloned;
}

/** Adds files to the store. A location is valid, and the content safe on disk, only after `close`. */
export class StoreWriter {
  private readonly known = new Map<string, Location>();
  private readonly onBytes: (amount: number) => void;
  private pack: Buffer | undefined;
  private packed: Location[] = [];
  private used = 0;
  private written = 0;

  constructor(onBytes: (amount: number) => void = () => {}) {
    this.onBytes = onBytes;
  }

  /** The file's entry with its content saved, or undefined if it cannot be opened. A fault of the store throws. */
  save(path: string): FileState | undefined {
    const file = attempt(UNREADABLE, () => openSync(native(path), READ_FLAGS));
    if (file === undefined) return undefined;
    try {
      const stats = fstatSync(file, { bigint: true });
      if (!stats.isFile()) return undefined;
      const entry = entryOf(stats);
      return Object.assign(
        entry,
        entry.size > LARGEST_PACKED_BYTES || entry.sparse
          ? this.saveAlone(path, file, entry.size, entry.sparse === true)
          : this.savePacked(entry.size, (pack, at) => readSync(file, pack, at, entry.size, 0)),
      );
    } finally {
      closeSync(file);
    }
  }

  saveBytes(bytes: Buffer): Partial<FileState> {
    return this.savePacked(bytes.length, (pack, at) => bytes.copy(pack, at));
  }

  close(): void {
    this.seal();
    // The new names must be on disk too.
    if (this.written > 0) withFile(objectPath(), 'r', fsyncSync);
    noteGrowth(this.written);
  }

  private savePacked(expected: number, read: (pack: Buffer, at: number) => number): Partial<FileState> {
    this.pack ??= Buffer.allocUnsafe(PACK_BYTES);
    if (this.used + expected > PACK_BYTES) this.seal();
    const size = expected === 0 ? 0 : read(this.pack, this.used);
    const content = createHash('sha256')
      .update(this.pack.subarray(this.used, this.used + size))
      .digest('hex');
    this.onBytes(size);
    if (size > 0 && !this.known.has(content)) {
      const location = { object: '', offset: this.used };
      this.known.set(content, location);
      this.packed.push(location);
      this.used += size;
    }
    return { size, content, saved: this.known.get(content) };
  }

  private seal(): void {
    if (!this.pack || this.used === 0) return;
    const bytes = this.pack.subarray(0, this.used);
    const object = createHash('sha256').update(bytes).digest('hex');
    replaceFile(objectPath(object), bytes, { flush: true });
    for (const location of this.packed) location.object = object;
    this.packed = [];
    this.written += this.used;
    this.used = 0;
  }

  private saveAlone(path: string, file: number, expected: number, keepsHoles: boolean): Partial<FileState> {
    const draft = `${makePrivateFolder(objectPath())}/${process.pid}.tmp`;
    try {
      const cloned = clone(path, draft);
      const result = withFile(draft, cloned ? 'r' : 'w', (copy) => {
        const read = (sink?: (piece: Buffer) => void): string =>
          hashRange(cloned ? copy : file, 0, expected, (piece) => {
            sink?.(piece);
            this.onBytes(piece.length);
          });
        const content = cloned ? read() : fillFile(copy, keepsHoles, read);
        // A clone has no data of its own, and `close` flushes its name.
        if (!cloned) fsyncSync(copy);
        return { content, size: fstatSync(copy).size, saved: { object: content, offset: 0 } };
      });
      renameSync(draft, objectPath(result.content));
      this.written += result.size;
      return result;
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
