// The content store. Each object is named by its SHA-256. A large file is one object; small files share a pack,
// because creating and flushing a file for each would take several times longer than reading them.
import { execFileSync } from 'node:child_process';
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
  statSync,
  writeFileSync,
} from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { orUndefined } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { makePrivateFolder, replaceFile, withFile } from '../../core/files.ts';
import { withLock } from '../../core/lock.ts';
import { entryOf, type FileState, type Location } from '../snapshot/file-state.ts';

export const LARGEST_PACKED_BYTES = 256 << 10;
const PACK_BYTES = 4 << 20;
const CHUNK_BYTES = 1 << 20;
/** Never through a link, and never waiting on a FIFO that has taken a file's place. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const objectPath = (name: string = ''): string => driftPath('objects', name);
export const heldPath = (held: string): string => driftPath('snapshots', held);
export const storeLock = (): string => driftPath('locks', 'store');

/** Keeps pruning away while `work` adds to the store or reads from it. */
export function usingStore<T>(work: () => T): Promise<T> {
  return withLock({ folder: storeLock(), kind: 'shared', waitMs: 5000 }, work);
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
  return orUndefined(() => withFile(path, READ_FLAGS, (file) => hashRange(file, 0, fstatSync(file).size)));
}

/** Streams an entry's saved content to `sink`, and returns whether it was all there and unharmed. */
export function readSaved({ saved, held, size, content }: FileState, sink?: (piece: Buffer) => void): boolean {
  if (size === 0) return true;
  if (held) {
    const isThere = statSync(heldPath(held), { throwIfNoEntry: false })?.size === size;
    if (isThere && sink) withFile(heldPath(held), 'r', (file) => hashRange(file, 0, size, sink));
    return isThere;
  }
  if (!saved || !existsSync(objectPath(saved.object))) return false;
  return withFile(objectPath(saved.object), 'r', (file) => hashRange(file, saved.offset, size, sink)) === content;
}

/** Whether `part` is no more than the start of the saved content of `whole`. */
export function isStartOf(part: FileState, whole: FileState | undefined): boolean {
  if (!whole?.saved || part.size > whole.size) return part.size === 0;
  return readSaved({ ...part, saved: whole.saved });
}

export function savedBytes(entry: FileState): Buffer | undefined {
  const pieces: Buffer[] = [];
  return orUndefined(() => readSaved(entry, (piece) => pieces.push(Buffer.from(piece))))
    ? Buffer.concat(pieces)
    : undefined;
}

/** Shares the blocks instead of copying them, where the file system can. Node cannot do that on APFS, but cp can. */
function clone(from: string, to: string): boolean {
  const viaCp = process.platform === 'darwin' && typeof native(from) === 'string';
  const attempt = (): unknown =>
    viaCp
      ? execFileSync('/bin/cp', ['-cX', from, to], { stdio: 'ignore' })
      : copyFileSync(native(from), to, constants.COPYFILE_FICLONE_FORCE);
  return orUndefined(() => [attempt(), chmodSync(to, 0o600)]) !== undefined;
}

/** Adds files to the store. A location is valid, and the content safe on disk, only after `close`. */
export class StoreWriter {
  private readonly known = new Map<string, Location>();
  private readonly onBytes: (amount: number) => void;
  private pack: Buffer | undefined;
  private packed: Location[] = [];
  private used = 0;
  private wrote = false;

  constructor(onBytes: (amount: number) => void = () => {}) {
    this.onBytes = onBytes;
  }

  /** The file's entry with its content saved, or undefined if it cannot be opened. A fault of the store throws. */
  save(path: string): FileState | undefined {
    const file = orUndefined(() => openSync(native(path), READ_FLAGS));
    if (file === undefined) return undefined;
    try {
      const stats = fstatSync(file, { bigint: true });
      if (!stats.isFile()) return undefined;
      const entry = entryOf(stats);
      return Object.assign(
        entry,
        entry.size > LARGEST_PACKED_BYTES ? this.saveAlone(path, file, entry.size) : this.savePacked(file, entry.size),
      );
    } finally {
      closeSync(file);
    }
  }

  close(): void {
    this.seal();
    // The new names must be on disk too.
    if (this.wrote) withFile(objectPath(), 'r', fsyncSync);
  }

  private savePacked(file: number, expected: number): Partial<FileState> {
    this.pack ??= Buffer.allocUnsafe(PACK_BYTES);
    if (this.used + expected > PACK_BYTES) this.seal();
    const size = expected === 0 ? 0 : readSync(file, this.pack, this.used, expected, 0);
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
    this.used = 0;
    this.wrote = true;
  }

  private saveAlone(path: string, file: number, expected: number): Partial<FileState> {
    const draft = `${makePrivateFolder(objectPath())}/${process.pid}.tmp`;
    try {
      const cloned = clone(path, draft);
      const result = withFile(draft, cloned ? 'r' : 'w', (copy) => {
        const content = hashRange(cloned ? copy : file, 0, expected, (piece) => {
          if (!cloned) writeFileSync(copy, piece);
          this.onBytes(piece.length);
        });
        fsyncSync(copy);
        return { content, size: fstatSync(copy).size, saved: { object: content, offset: 0 } };
      });
      renameSync(draft, objectPath(result.content));
      this.wrote = true;
      return result;
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
