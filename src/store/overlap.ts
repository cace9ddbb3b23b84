// Runs that overlapped have each recorded some of the others' work. Restored together, that is no conflict.
import { type Entry, sameEntry } from './entry.ts';
import type { Change, Snapshot } from './record.ts';

export class Overlap {
  private readonly companions: Set<string>;
  /** Each state of each path that a companion saw while this run went on. */
  private readonly seen = new Map<string, (Entry | undefined)[]>();

  constructor(run: Snapshot, together: readonly Snapshot[]) {
    this.companions = new Set(together.map(({ id }) => id));
    const startsBeforeEndOf = (one: Snapshot, other: Snapshot): boolean => one.timestamp < (other.ended ?? '');
    for (const other of together) {
      if (other.id === run.id || !startsBeforeEndOf(run, other) || !startsBeforeEndOf(other, run)) continue;
      for (const { original, to, before, after } of other.files) {
        this.note(original, before, to ? undefined : after);
        if (to) this.note(to, undefined, after);
      }
    }
  }

  private note(path: string, ...states: (Entry | undefined)[]): void {
    this.seen.set(path, [...(this.seen.get(path) ?? []), ...states]);
  }

  settles({ disputed }: Change): boolean {
    return disputed !== undefined && this.companions.has(disputed);
  }

  explains(path: string, current: Entry | undefined): boolean {
    return this.seen.get(path)?.some((state) => sameEntry(current, state)) ?? false;
  }
}
