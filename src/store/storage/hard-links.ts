// Keeps a file by a hard link in its run's folder. That takes no time and no space, and the very same file comes back.
// It serves for a file that loses its name, and not for one that is written into.
import { createHash } from 'node:crypto';
import { linkSync, rmSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childrenOf, native } from '../../core/file-names.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { loadRun } from '../runs/pending.ts';
import { type Change, type Snapshot, snapshotPath } from '../runs/record.ts';
import { describe, type FileState, isSameThing, kindOf, stateAt } from '../snapshot/file-state.ts';
import { hashFile, heldPath, LARGEST_PACKED_BYTES } from './objects.ts';

/** The file is gone, locked, on another volume or at its limit of links, or the file system has none. */
export const UNLINKABLE: readonly string[] = [...UNREACHABLE, 'EXDEV', 'EMLINK', 'ENOTSUP', 'ENOSYS'];

/** With the inode in it, so that a link never has to make room for another. */
function heldName(id: string, path: string, inode: number): string {
  return `${id}/held/${inode}-${createHash('sha1').update(native(path)).digest('hex').slice(0, 16)}`;
}

/** Links a file, and returns what its state must say in `held`, or undefined if it cannot. */
export type Linker = (path: string, inode: number) => string | undefined;

export function linkerFor(id: string): Linker {
  let hasFolder = false;
  return (path, inode) => {
    if (!hasFolder) makePrivateFolder(snapshotPath(id, 'held'));
    hasFolder = true;
    const name = heldName(id, path, inode);
    return attempt(UNLINKABLE, () => {
      attempt(['EEXIST'], () => linkSync(native(path), heldPath(name)));
      return name;
    });
  };
}

/** A small file gets its hash too, by which it is known again in a copy. */
export function keptByLink(state: FileState, held: string): FileState {
  const content = state.content ?? (state.size <= LARGEST_PACKED_BYTES ? hashFile(heldPath(held)) : undefined);
  return { ...state, held, content };
}

/** After a run: notes the link that keeps a file which has gone. `mayBeWritten` if no copy and no proof says otherwise. */
export function withHeld(id: string, change: Change, mayBeWritten: boolean): Change {
  const { original, before, after, to, intact } = change;
  if (!before || intact || to || kindOf(before) !== 'file' || isSameThing(before, after)) return change;
  const held = heldName(id, original, before.inode);
  const linked = describe(heldPath(held));
  if (!linked || linked.inode !== before.inode) return change;
  const isAsItWas = linked.size === before.size && linked.mtime === before.mtime;
  if (!isAsItWas && (mayBeWritten || (before.saved && hashFile(heldPath(held)) !== before.content))) return change;
  // Another process may have written to it up to its end. That is its owner's work, and comes back too.
  const state = linked.size === before.size ? before : { ...before, size: linked.size, content: undefined };
  return { ...change, snapshot: change.snapshot ?? heldPath(held), before: keptByLink(state, held) };
}

export function release(id: string, path: string): void {
  const state = stateAt(path);
  if (state) rmSync(heldPath(heldName(id, path, state.inode)), { force: true });
}

/** The side of a change that is not on the disk. */
export const goneSide = ({ undone, before, after }: Change): FileState | undefined => (undone ? after : before);

function unneededLinks({ id, files }: Pick<Snapshot, 'id' | 'files'>): string[] {
  const needed = new Set(files.map((change) => goneSide(change)?.held));
  return childrenOf(snapshotPath(id, 'held')).filter((name) => !needed.has(`${id}/held/${name}`));
}

/** A file that lives on must not keep a link that its owner knows nothing of, unless a pending run has no copy of it. */
export function releaseUnneeded(snapshot: Pick<Snapshot, 'id' | 'files'>): void {
  const { id, files } = snapshot;
  const spare = loadRun(id) && new Set(files.map(({ before }) => before?.saved && before.held));
  for (const name of unneededLinks(snapshot))
    if (spare?.has(`${id}/held/${name}`) ?? true) rmSync(snapshotPath(id, `held/${name}`));
}

/** For a run that goes on under a new id. */
export function passOnLinks(snapshot: Snapshot, id: string): void {
  for (const name of unneededLinks(snapshot))
    linkSync(snapshotPath(snapshot.id, `held/${name}`), `${makePrivateFolder(snapshotPath(id, 'held'))}/${name}`);
}
