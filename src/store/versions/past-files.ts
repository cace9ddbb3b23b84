// The files as they were before some runs. What those did not record is still on the disk, though perhaps moved.

import { basename, dirname } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { append } from '../../core/lists.ts';
import { ancestors, isUnder } from '../../core/paths.ts';
import { type Change, endsOf, type Snapshot } from '../runs/record.ts';
import { describe, type FileState, isFolder, isUnsaved, kindOf } from '../snapshot/file-state.ts';

export interface PastFile {
  state: FileState;
  /** Where it is now, if the store does not have it. */
  onDisk?: string;
  /** A run moved its folder, and its time shows that somebody has written to it since. */
  isEditedAfterMove?: boolean;
}

/** One run's changes, for looking up by path. */
class RunIndex {
  readonly existed = new Map<string, Change>();
  readonly namesBefore = new Map<string, string[]>();
  /** Each changed path, and the folders above it. */
  readonly touched = new Set<string>();
  private readonly arrived = new Set<string>();
  private readonly movedTo = new Set<string>();
  /** In microseconds. */
  private readonly ended: number;

  constructor({ files, ended }: Snapshot) {
    this.ended = Date.parse(ended) * 1000;
    const named = new Set<string>();
    for (const change of files.filter(({ undone }) => !undone)) {
      const { original, before, to } = change;
      if (before) this.existed.set(original, change);
      for (const path of before ? [original, ...ancestors(original)] : []) {
        if (path === '/' || named.has(path)) break;
        named.add(path);
        append(this.namesBefore, dirname(path), basename(path));
      }
      if ((!before && !change.maybeYours) || to) this.arrived.add(to ?? original);
      if (to) this.movedTo.add(to);
      for (const path of endsOf(change).flatMap((end) => [end, ...ancestors(end)])) this.touched.add(path);
    }
  }

  /** What was in a moved folder is not on record, but nothing that is younger than the run can have been. */
  hasBrought(path: string, state: FileState): boolean {
    return this.arrived.has(path) || (isUnder(path, this.movedTo) && (state.born || state.mtime) <= this.ended);
  }

  /** A time that was set by hand may lie in the future, so the time of its last change must agree. */
  endedBefore({ mtime, ctime }: FileState): boolean {
    return Math.min(mtime, ctime * 1000) > this.ended;
  }

  /** Where the thing at `path` is after the run. Undefined if nothing was there, or the run has removed it. */
  next(path: string): string | undefined {
    for (const place of [path, ...ancestors(path)]) {
      const change = this.existed.get(place);
      if (change?.to !== undefined) return change.to + path.slice(place.length);
      if (change ? !change.after || isFolder(change.before) !== isFolder(change.after) : this.arrived.has(place))
        return undefined;
    }
    return path;
  }
}

export class PastFiles {
  private readonly runs: RunIndex[];

  /** `runs` are oldest first. */
  constructor(runs: readonly Snapshot[]) {
    this.runs = runs.map((run) => new RunIndex(run));
  }

  /** A state that `isUnsaved` with no place on the disk is one that was lost. */
  at(wanted: string): PastFile | undefined {
    let path = wanted;
    /** As it was then, and as the last run left it, while runs have only moved it or set its mode. */
    let known: FileState | undefined;
    let left: FileState | undefined;
    const isEdited = (state: FileState): boolean =>
      kindOf(left) === 'file' && (state.size !== left?.size || state.mtime !== left.mtime);
    /** The run that first moved a folder above it, without a record of the file itself. */
    let mover: RunIndex | undefined;
    const asThen = (state: FileState): PastFile => ({
      state: { ...state, ...(known && { mode: known.mode, mtime: known.mtime }) },
      isEditedAfterMove: kindOf(state) === 'file' && mover?.endedBefore(known ?? state) === true,
    });
    for (const run of this.runs) {
      const change = run.existed.get(path);
      const { before } = change ?? {};
      if (before && isEdited(before)) return known && { state: known };
      if (before && (!isUnsaved(before) || (change?.to === undefined && !change?.intact))) return asThen(before);
      known ??= before;
      left = change?.after ?? left;
      const next = run.next(path);
      if (next === undefined) return known && { state: known };
      if (!known && next !== path) mover ??= run;
      path = next;
    }
    const state = attempt(UNREACHABLE, () => describe(path));
    return state && !isEdited(state) ? { ...asThen(state), onDisk: path } : known && { state: known };
  }

  readonly hasFile = (path: string): boolean => kindOf(this.at(path)?.state) === 'file';

  /** Whether one of the runs has made what is there now, or moved it there. */
  isFromRun(path: string, current: FileState): boolean {
    let state = current;
    for (const run of this.runs.toReversed()) {
      if (run.hasBrought(path, state)) return true;
      const change = run.existed.get(path);
      if (change?.before && change.after && change.to === undefined) state = change.before;
      else if (run.next(path) !== path) return false;
    }
    return false;
  }

  /** Whether it was a folder that has gone other than by a run, and with it all in it that no run has recorded. */
  hasVanished(folder: string): boolean {
    let path: string | undefined = folder;
    let wasFolder = false;
    for (const run of this.runs) {
      const before = run.existed.get(path)?.before;
      if (!wasFolder && before && !isFolder(before)) return false;
      wasFolder ||= before !== undefined || run.namesBefore.has(path);
      path = run.next(path);
      if (path === undefined) return false;
    }
    return wasFolder && !isFolder(attempt(UNREACHABLE, () => describe(path)));
  }

  /** Some of these may be of things that were not there yet. */
  namesIn(folder: string): string[] {
    const names: string[] = [];
    let path: string | undefined = folder;
    for (const run of this.runs) {
      names.push(...(run.namesBefore.get(path) ?? []));
      path = run.next(path);
      if (path === undefined) return names;
    }
    return [...names, ...childrenOf(path)];
  }

  /** Those of the paths that are in the record of the first run that has any of them, wherever their folder was by then. */
  firstRecorded(paths: readonly string[]): string[] {
    let places: readonly (string | undefined)[] = paths;
    for (const run of this.runs) {
      const own = paths.filter((_, index) => run.touched.has(places[index] ?? ''));
      if (own.length > 0) return own;
      places = places.map((place) => place && run.next(place));
    }
    return [];
  }

  /** Where the thing at `path` was before each run, and where it is now. Empty if a run has removed it. */
  placesOf(path: string): string[] {
    const places = [path];
    for (const run of this.runs) {
      const next = run.next(places.at(-1) as string);
      if (next === undefined) return [];
      places.push(next);
    }
    return places;
  }

  isUntouched(path: string): boolean {
    return this.runs.every((run) => !run.touched.has(path) && run.next(path) === path);
  }
}
