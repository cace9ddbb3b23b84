// A command may lock its owner out of what it changed, as `chmod -R 600` does. Undo has to see in all the same.

import { chmodSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { type FileState, isFolder, kindOf, stateAt } from './file-state.ts';

/** Gives the owner access for a while. `close` takes it away again. */
export class Access {
  private readonly modes = new Map<string, number>();

  get isUsed(): boolean {
    return this.modes.size > 0;
  }

  /** Whether it was locked, and now is not. */
  open(path: string, entry: FileState | undefined = stateAt(path)): boolean {
    const needed = isFolder(entry) ? 0o500 : kindOf(entry) === 'file' ? 0o400 : 0;
    if (!entry || (entry.mode & needed) === needed || entry.uid !== process.getuid?.() || entry.uid === 0) return false;
    if (!attempt(UNREACHABLE, () => [chmodSync(native(path), entry.mode | needed)])) return false;
    this.modes.set(path, entry.mode);
    return true;
  }

  /** The modes that the opened paths really have. */
  get realModes(): ReadonlyMap<string, number> {
    return this.modes;
  }

  /** For a caller that will move things, and so has to set the modes back itself. */
  handOver(): void {
    this.modes.clear();
  }

  close(): void {
    for (const [path, mode] of [...this.modes].reverse()) attempt(UNREACHABLE, () => chmodSync(native(path), mode));
    this.modes.clear();
  }
}

export function withAccess<T>(work: (access: Access) => T): T {
  const access = new Access();
  try {
    return work(access);
  } finally {
    access.close();
  }
}
