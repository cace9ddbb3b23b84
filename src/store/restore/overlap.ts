// Runs that overlapped have each recorded some of the others' work. Restored together, that is no conflict.

import { absenceOf, loadSnapshot } from '../runs/load.ts';
import { loadRun } from '../runs/pending.ts';
import { type Change, endsOf, type Snapshot } from '../runs/record.ts';
import { type FileState, sameEntry } from '../snapshot/file-state.ts';

/** A guarded run that changed nothing has left no record. */
function pathsOfGuarded(id: string): Set<string> | undefined {
  const run = loadSnapshot(id);
  if (loadRun(id)?.state === 'running') return undefined;
  if (!run) return absenceOf(id) === 'expired' ? new Set() : undefined;
  return run.row?.by ? new Set(run.files.flatMap(endsOf)) : undefined;
}

export class Overlap {
  /** By a run that a change is disputed with: the paths that it may still claim, or undefined for any. */
  private readonly claims = new Map<string, Set<string> | undefined>();
  /** Each state of each path that a companion saw while this run went on. */
  private readonly seen = new Map<string, (FileState | undefined)[]>();

  constructor(run: Snapshot, together: readonly Snapshot[]) {
    for (const { id } of together) this.claims.set(id, new Set());
    const startsBeforeEndOf = (one: Snapshot, other: Snapshot): boolean => one.sequence.began < other.sequence.ended;
    for (const other of together) {
      if (other.id === run.id || !startsBeforeEndOf(run, other) || !startsBeforeEndOf(other, run)) continue;
      for (const { original, to, before, after } of other.files) {
        this.note(original, before, to ? undefined : after);
        if (to) this.note(to, undefined, after);
      }
    }
  }

  private note(path: string, ...states: (FileState | undefined)[]): void {
    this.seen.set(path, [...(this.seen.get(path) ?? []), ...states]);
  }

  get isShared(): boolean {
    return this.seen.size > 0;
  }

  /** The other run is restored along with this one, or turned out not to have touched the path. */
  settles(change: Change): boolean {
    const { disputed: id = '' } = change;
    if (!this.claims.has(id)) this.claims.set(id, pathsOfGuarded(id));
    const claimed = this.claims.get(id);
    return claimed !== undefined && !endsOf(change).some((path) => claimed.has(path));
  }

  explains(path: string, current: FileState | undefined): boolean {
    return this.seen.get(path)?.some((state) => sameEntry(current, state) && current?.mtime === state?.mtime) ?? false;
  }
}
