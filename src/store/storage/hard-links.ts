// Keeps a file by a hard link in its run's folder. That takes no time and no space, but only serves for a file that
// is about to lose its name and that nobody writes into.
import { createHash } from 'node:crypto';
import { linkSync, readdirSync, rmSync } from 'node:fs';
import { orUndefined } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { type Change, type Snapshot, snapshotPath } from '../runs/record.ts';
import { describe, type FileState, isUnsaved, kindOf } from '../snapshot/file-state.ts';
import { heldPath } from './objects.ts';

/** With the inode in it, so that a link never has to make room for another. */
function heldName(id: string, path: string, inode: number): string {
  return `${id}/held/${inode}-${createHash('sha1').update(native(path)).digest('hex').slice(0, 16)}`;
}

/** Returns what the file's entry must say in `held`. */
export function hold(id: string, path: string, inode: number): string {
  const name = heldName(id, path, inode);
  const link = (): void => linkSync(native(path), heldPath(name));
  try {
    link();
  } catch {
    makePrivateFolder(snapshotPath(id, 'held'));
    if (describe(heldPath(name))?.inode !== inode) link();
  }
  return name;
}

/** After a run: notes the link that keeps each file which has gone. */
export function withHeld(id: string, change: Change): Change {
  const { original, before, intact } = change;
  if (!before || intact || kindOf(before) !== 'file' || !isUnsaved(before)) return change;
  const held = heldName(id, original, before.inode);
  if (describe(heldPath(held))?.size !== before.size) return change;
  return { ...change, snapshot: heldPath(held), before: { ...before, held } };
}

/** A file that lives on must not keep a link that its owner knows nothing of. */
export function releaseUnneeded({ id, files }: Snapshot): void {
  const goneSide = ({ undone, before, after }: Change): FileState | undefined => (undone ? after : before);
  const needed = new Set(files.map((change) => goneSide(change)?.held));
  for (const name of orUndefined(() => readdirSync(snapshotPath(id, 'held'))) ?? [])
    if (!needed.has(`${id}/held/${name}`)) rmSync(snapshotPath(id, `held/${name}`));
}
