// The steps of an undo or a redo. Each knows two paths: where a thing is now, and where it should be.

import { basename, dirname } from 'node:path';
import type { Direction } from '../../core/direction.ts';
import { childPath, folded } from '../../core/file-names.ts';
import { ancestors, isAtOrUnder } from '../../core/paths.ts';
import type { Change } from '../runs/record.ts';
import { type FileState, isFolder, isSameThing, sameAttributes } from '../snapshot/file-state.ts';
import type { FileView } from './file-view.ts';

export interface RestoreStep {
  change: Change;
  /** Where `current` is. That differs from `path` if it is renamed, or if a folder above it is. */
  from: string;
  path: string;
  current: FileState | undefined;
  /** What the record says should be there. */
  expected: FileState | undefined;
  wanted: FileState | undefined;
  renames: boolean;
  /** `wanted` is the file without the run's lines, and with those that were changed since. */
  isMerged?: boolean;
  /** With `isMerged`: what was wanted before the merge. */
  unmerged?: FileState;
}

/** The side of a change that a restore starts from. */
export const startingSide = (direction: Direction): 'before' | 'after' => (direction === 'undo' ? 'after' : 'before');

export const changesKind = ({ current, wanted }: RestoreStep): boolean =>
  current !== undefined && wanted !== undefined && isFolder(current) !== isFolder(wanted);

export const removes = (step: RestoreStep): boolean =>
  step.current !== undefined && (!step.wanted || changesKind(step));

export function stepOf(change: Change, direction: Direction): RestoreStep {
  const { original, to = original, before, after } = change;
  const sides =
    direction === 'undo'
      ? { from: to, path: original, expected: after, wanted: before }
      : { from: original, path: to, expected: before, wanted: after };
  return { change, ...sides, current: undefined, renames: false };
}

/** Translates between the paths of now and those after some steps. */
export class Relocation {
  private readonly sources = new Map<string, string>();
  private readonly targets = new Map<string, string>();
  private readonly leaving = new Set<string>();
  private readonly leavingInodes = new Set<string>();
  private readonly known = new Map<string, string | undefined>([['/', '/']]);

  constructor(steps: readonly RestoreStep[]) {
    for (const step of steps) {
      if (step.renames) this.sources.set(step.path, step.from);
      if (step.renames) this.targets.set(step.from, step.path);
      if (!step.renames && !removes(step)) continue;
      this.leaving.add(step.from);
      this.leavingInodes.add(`${step.current?.inode} ${folded(step.from)}`);
    }
  }

  /** Also under another spelling, by which some volumes find it too. */
  leaves(path: string, entry?: FileState): boolean {
    return this.leaving.has(path) || (entry !== undefined && this.leavingInodes.has(`${entry.inode} ${folded(path)}`));
  }

  /** Where the thing is now that would be at `path`, if no step put another there. */
  occupant(path: string): string | undefined {
    const folder = this.whereNow(dirname(path));
    const place = folder && childPath(folder, basename(path));
    return place && !this.leaving.has(place) ? place : undefined;
  }

  whereNow(path: string): string | undefined {
    if (!this.known.has(path)) this.known.set(path, this.sources.get(path) ?? this.occupant(path));
    return this.known.get(path);
  }

  whereThen(path: string): string {
    const moved =
      this.targets.size > 0 ? [path, ...ancestors(path)].find((place) => this.targets.has(place)) : undefined;
    return moved === undefined ? path : this.targets.get(moved) + path.slice(moved.length);
  }
}

/** Finds what each change has to work on. A restore that was cut short has left some things under their new names. */
export function located(
  changes: readonly Change[],
  direction: Direction,
  view: FileView,
): { steps: RestoreStep[]; relocation: Relocation } {
  const steps = changes.map((change) => stepOf(change, direction));
  // Paths that no longer mean what the record meant by them.
  const stale = new Set<string>();
  const at = (path: string): FileState | undefined => (isAtOrUnder(path, stale) ? undefined : view.at(path));
  const moves = steps.filter(({ change }) => change.to !== undefined).sort((a, b) => a.from.length - b.from.length);
  for (const step of moves) {
    const { from, path, expected, wanted, change } = step;
    const isIt = (entry: FileState | undefined): boolean => isSameThing(entry, expected) || isSameThing(entry, wanted);
    const isParked = change.parked !== undefined && view.at(change.parked) !== undefined;
    const hasArrived = !isParked && !isIt(at(from)) && isIt(view.at(path));
    if ((isParked || hasArrived) && isFolder(expected)) stale.add(from);
    if (hasArrived) stale.add(path);
    step.from = isParked ? (change.parked as string) : hasArrived ? path : from;
    step.current = isParked || hasArrived || at(from) ? view.withContent(step.from, expected, wanted) : undefined;
    step.renames = !hasArrived && step.current !== undefined;
  }
  for (const step of steps)
    if (step.change.to === undefined && step.expected && at(step.from))
      step.current = view.withContent(step.from, step.expected, step.wanted);

  const relocation = new Relocation(steps);
  for (const step of steps) {
    if (step.expected && (step.current || step.change.to === undefined)) continue;
    const place = relocation.occupant(step.path);
    if (place === undefined || relocation.leaves(place, view.at(place))) continue;
    step.from = place;
    step.current = view.withContent(place, step.wanted);
  }
  // Reading attributes costs a process, so those that the run changed are taken to be as it left them.
  for (const step of steps)
    if (step.current)
      step.current = {
        ...step.current,
        attributes: sameAttributes(step.expected, step.wanted) ? undefined : step.expected?.attributes,
      };
  return { steps, relocation };
}
