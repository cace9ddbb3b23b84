// Works out what an undo or a redo would do now. It changes nothing.

import { dirname } from 'node:path';
import type { Direction } from '../../core/direction.ts';
import { childPath } from '../../core/file-names.ts';
import { groupBy } from '../../core/lists.ts';
import { ancestors, isWithin } from '../../core/paths.ts';
import { writersOf } from '../../core/processes.ts';
import { changeOf } from '../changes/compare.ts';
import { dataFinder } from '../git/data.ts';
import { type AffectedRepository, repositoriesIn } from '../git/repositories.ts';
import { type Change, draftName, endsOf, isFolderTime, isQuiet, isRestoring, type Snapshot } from '../runs/record.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { isFolder, isUnsaved, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { type ConflictCause, conflictOf, isCopyOfHeld, type RestoreObjection, withUntouchedTime } from './conflicts.ts';
import { isDatabaseAsLeft } from './databases.ts';
import type { FileView } from './file-view.ts';
import { merged } from './merge.ts';
import { Overlap } from './overlap.ts';
import { chosenChanges, isFolderMove, withTheirDatabases, withTheirMoves } from './selection.ts';
import { located, Relocation, type RestoreStep, removes, startingSide, stepOf } from './steps.ts';

export interface RestoreOptions {
  direction: Direction;
  force: boolean;
  /** Only these paths and what is below them. */
  only: readonly string[];
  /** The runs of the same undo or redo, as they were before it. */
  together?: readonly Snapshot[];
}

export type Conflict = RestoreObjection & { path: string };

export interface Restoration {
  steps: RestoreStep[];
  /** Changes that are as they should be already. */
  settled: Change[];
  held: Conflict[];
  /** Conflicts that --force has set aside. */
  overruled: Conflict[];
  /** Folders that would go, but hold files which the run did not make. */
  keptFolders: string[];
}

/** Each thing that stays may keep another in its place. Past this, nothing is restored. */
const MOST_ROUNDS = 30;

class RestorePlanner {
  readonly plan: Restoration = { steps: [], settled: [], held: [], overruled: [], keptFolders: [] };
  private changes: Change[];
  private readonly dropped = new Set<Change>();
  /** Dropped, but with nothing left to do. */
  private readonly excused = new Set<Change>();
  private readonly conflicts = new Set<Change>();
  private readonly snapshot: Snapshot;
  private readonly options: RestoreOptions;
  private readonly view: FileView;
  private readonly overlap: Overlap;
  private readonly dataOf = dataFinder();

  constructor(snapshot: Snapshot, options: RestoreOptions, view: FileView) {
    this.snapshot = snapshot;
    this.options = options;
    this.view = view;
    this.overlap = new Overlap(snapshot, options.together ?? []);
    const chosen = chosenChanges(snapshot, options);
    // --force does not merge, whatever an earlier undo did.
    if (options.force && options.direction === 'undo' && !isRestoring(snapshot))
      for (const change of chosen) change.before = change.unmerged ?? change.before;
    const isLeftOut = ({ superseded }: Change): boolean => options.direction === 'redo' && superseded === true;
    this.changes = chosen.filter((change) => !isLeftOut(change));
    for (const change of chosen.filter(isLeftOut)) this.excused.add(change);
  }

  private object(changes: Iterable<Change>, path: string, objection: RestoreObjection): boolean {
    const holds = !(objection.forcible && this.options.force);
    const said = holds ? this.plan.held : this.plan.overruled;
    said.push({ path, ...objection });
    for (const change of changes) (holds ? this.dropped : this.conflicts).add(change);
    return holds;
  }

  /** What stands where a moved thing belongs, or in a moved folder, gets a change of its own if it has to go. */
  private makeRoom(step: RestoreStep, relocation: Relocation): RestoreStep[] {
    const { change, renames, current, from, path, wanted } = step;
    const isStranger = !renames && current && wanted && (from !== path || change.to !== undefined) && !step.expected;
    const place = renames
      ? relocation.occupant(path)
      : isStranger && !(isFolder(current) && isFolder(wanted))
        ? from
        : undefined;
    const occupant = place === undefined ? undefined : this.view.withContent(place);
    if (place === undefined || !occupant || relocation.leaves(place, occupant)) return [step];
    const objection: RestoreObjection = { kind: 'place-taken', forcible: true };
    if (!this.overlap.explains(place, occupant) && this.object([change], path, objection)) return [];
    return [this.removalOf(place, occupant), renames ? step : { ...step, current: undefined }];
  }

  private removalOf(path: string, current: FileState): RestoreStep {
    const extra = { ...changeOf(path, undefined, undefined), [startingSide(this.options.direction)]: current };
    return { ...stepOf(extra, this.options.direction), current };
  }

  /** Finder leaves this file in each folder that it shows, which is no reason to keep the folder. */
  private finderFilesIn(step: RestoreStep, all: readonly RestoreStep[]): RestoreStep[] {
    const path = childPath(step.from, '.DS_Store');
    const file = removes(step) && isFolder(step.current) ? this.view.withContent(path) : undefined;
    return file && kindOf(file) === 'file' && !all.some(({ from }) => from === path)
      ? [this.removalOf(path, file)]
      : [];
  }

  /** A database goes back whole or not at all. Returns the changes that need no further look at their content. */
  private checkDatabases(steps: readonly RestoreStep[]): Set<Change> {
    const byDatabase = groupBy(steps, ({ change }) => change.database);
    const writers = writersOf([...byDatabase.values()].flat().map(({ from }) => from));
    const checked = [...byDatabase].flatMap(([path, own]) => {
      const changes = own.map(({ change }) => change);
      if (own.every(({ current, wanted }) => sameEntry(current, wanted))) return changes;
      const writer = own.map(({ from }) => writers.get(from)).find(Boolean);
      const isUnsavedPart = own.some(({ wanted }) => wanted && isUnsaved(wanted));
      const isAsLeft = (): boolean =>
        isRestoring(this.snapshot) ||
        own.every(({ from, current }) => this.overlap.explains(from, current)) ||
        isDatabaseAsLeft(own);
      if (writer) this.object(changes, path, { kind: 'open-for-writing', writer: writer.name, forcible: false });
      else if (isUnsavedPart) this.object(changes, path, { kind: 'not-saved', forcible: false, lost: true });
      else if (!isAsLeft()) this.object(changes, path, { kind: 'changed-since', forcible: true });
      return changes;
    });
    return new Set(checked);
  }

  private checkEach(steps: RestoreStep[], relocation: Relocation): RestoreStep[] {
    const { snapshot, options, view } = this;
    const inUse = steps.filter((step) => kindOf(step.current) === 'file' && !sameEntry(step.current, step.wanted));
    const writers = writersOf(inUse.map(({ from }) => from));
    const databases = this.checkDatabases(steps);
    const leaving = new Set(steps.filter(({ wanted }) => !isFolder(wanted)).map(({ from }) => from));
    // What an undo that was cut short has done already only looks like another run's work.
    const isNewUndo = options.direction === 'undo' && !isRestoring(snapshot);
    return steps.flatMap((step) => {
      const { change, current, wanted, renames, from } = step;
      if (isNewUndo) change.superseded = undefined;
      if (this.dropped.has(change)) return [];
      const isHalfDone = isRestoring(snapshot) && isFolder(current);
      if (isFolderTime(change) && !renames) {
        const isAsLeft = current?.mtime === step.expected?.mtime || this.overlap.explains(from, current);
        if (isFolder(current) && (isHalfDone || isAsLeft))
          return [isHalfDone ? step : { ...step, wanted: current && wanted && { ...current, mtime: wanted.mtime } }];
      } else if (
        !current &&
        !wanted &&
        !isRestoring(snapshot) &&
        !leaving.has(dirname(from)) &&
        !view.at(dirname(from))
      ) {
        if (this.object([change], from, { kind: 'folder-moved-or-deleted', forcible: true })) return [];
      } else if (
        renames ||
        isHalfDone ||
        !sameEntry(current, wanted) ||
        (isCopyOfHeld(current, wanted) && sameEntry(current, step.expected))
      ) {
        const objection = conflictOf(
          databases.has(change) ? { ...step, expected: current } : step,
          snapshot,
          options.direction,
          writers.get(from)?.name,
          this.overlap,
        );
        const mayMerge =
          objection?.kind === 'changed-since' && options.direction === 'undo' && !options.force && !this.dataOf(from);
        const merge = mayMerge ? merged(step) : undefined;
        if (merge) return this.makeRoom(merge, relocation);
        if (objection && this.object([change], current ? from : step.path, objection)) return [];
        return [...this.finderFilesIn(step, steps), ...this.makeRoom(withUntouchedTime(step, snapshot), relocation)];
      }
      if (isNewUndo) change.superseded = this.overlap.isShared || undefined;
      this.plan.settled.push(change);
      return [];
    });
  }

  /** With an original lost, a file that the run made may be all that is left of it. */
  private keepSubstitutes(steps: readonly RestoreStep[]): void {
    if (!this.plan.held.some(({ lost }) => lost)) return;
    for (const { change, from, current, wanted } of steps)
      if (!wanted && kindOf(current) === 'file' && !this.options.force)
        this.object([change], from, { kind: 'may-replace-lost-file', forcible: true });
  }

  /** `steps` are all that were found, with those that are held. */
  holdRepositories(steps: readonly RestoreStep[], ownPaths: ReadonlySet<string>): void {
    const { plan, dropped, snapshot, options } = this;
    const conflicts = new Set([...dropped, ...this.conflicts]);
    const everything = snapshot.files.map((change) => stepOf(change, options.direction));
    for (const repository of repositoriesIn(steps, snapshot.references, ownPaths)) {
      const { data, shown, hasMovedOn } = repository;
      const changes = repository.steps.map(({ change }) => change);
      const chosen = new Set(changes);
      const isPartial =
        options.only.length > 0 &&
        everything.some(
          ({ change, from }) =>
            isWithin(from, data) &&
            !chosen.has(change) &&
            !isFolderTime(change) &&
            Boolean(change.undone) === (options.direction === 'redo'),
        );
      // A folder that merely stays, for somebody else's files in it, leaves the repository whole.
      const isHeld = changes.some((change) => dropped.has(change) && !this.excused.has(change));
      const isPastReturn = !isRestoring(snapshot) && repository.isPastReturn(conflicts);
      if (!isPastReturn && !isPartial && !isHeld && !hasMovedOn) {
        if (repository.needsObjects) this.keepObjects(repository);
        continue;
      }
      const inner = plan.held.filter(({ path }) => isWithin(path, data));
      const isForcible = !isPastReturn && !isPartial && inner.every(({ forcible }) => forcible);
      if (isPastReturn || hasMovedOn)
        for (const list of ['held', 'overruled'] as const)
          plan[list] = plan[list].filter(
            ({ path }) => !isWithin(path, isPastReturn ? shown : data) && !isWithin(path, data),
          );
      const cause: ConflictCause =
        isPastReturn || hasMovedOn
          ? { kind: 'repository-moved-on', commands: isPastReturn ? repository.advice().slice(0, 3) : [] }
          : { kind: 'part-of-repository' };
      if (!this.object(changes, shown, { ...cause, forcible: isForcible && !(isHeld && options.force) }))
        this.keepObjects(repository);
    }
  }

  /** Objects harm nothing, and later commits may need them. */
  private keepObjects({ data, inData }: AffectedRepository): void {
    for (const { change, from, wanted } of inData)
      if (!wanted && isWithin(from, `${data}/objects`)) for (const set of [this.dropped, this.excused]) set.add(change);
  }

  /** A folder can go only if all that is in it goes, and a path can come back only into a real folder. */
  private holdUnreachable(steps: readonly RestoreStep[]): void {
    const { plan, view } = this;
    const relocation = new Relocation(steps);
    const staying = new Set<string>();
    for (const { change, from, path, current, wanted } of steps
      .filter(removes)
      .sort((a, b) => b.from.length - a.from.length)) {
      const goes = (name: string): boolean =>
        name === draftName(this.snapshot.id) ||
        (relocation.leaves(childPath(from, name)) && !staying.has(childPath(from, name)));
      if (!isFolder(current) || view.namesIn(from)?.every(goes)) continue;
      staying.add(from);
      if (wanted || !this.changes.includes(change)) {
        const waiting = steps.filter((step) => step.path === path).map((step) => step.change);
        this.object([change, ...waiting], path, { kind: 'place-taken-by-folder', forcible: false });
      } else {
        plan.keptFolders.push(from);
        this.dropped.add(change);
        // Once a conflict in it is overruled, it can still go.
        if (!plan.held.some((held) => isWithin(held.path, from))) this.excused.add(change);
      }
    }
    const placed = new Map(steps.flatMap(({ path, wanted }) => (wanted ? [[path, wanted] as const] : [])));
    const isOpen = (folder: string): boolean => {
      const place = relocation.whereNow(folder);
      return (
        (kindOf(placed.get(folder) ?? (place === undefined ? undefined : view.at(place))) ?? 'folder') === 'folder'
      );
    };
    for (const { change, path, wanted } of staying.size === 0 ? steps : []) {
      const obstacle = wanted && ancestors(path).find((folder) => !isOpen(folder));
      if (obstacle) this.object([change], path, { kind: 'no-longer-a-folder', folder: obstacle, forcible: false });
    }
  }

  private result(): Restoration {
    const { plan, dropped, excused } = this;
    // A folder keeps its time while a change in it stands.
    const busy = new Set([...dropped].flatMap((change) => (excused.has(change) ? [] : endsOf(change).map(dirname))));
    return {
      ...plan,
      steps: plan.steps.filter(({ change }) => !(isQuiet(change) && busy.has(change.original))),
      settled: [...plan.settled, ...excused],
      overruled: onePerPath(plan.overruled),
      held: onePerPath(plan.held),
    };
  }

  /** Each round drops what cannot be done, and looks again at the rest, until all of it can. */
  work(ownPaths: ReadonlySet<string>): Restoration {
    const { plan, dropped, excused, options, snapshot } = this;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const count = dropped.size;
      const overruled = plan.overruled.filter(({ kind }) => kind === 'repository-moved-on');
      Object.assign(plan, { settled: [], overruled });
      const { steps, relocation } = located(this.changes, options.direction, this.view);
      plan.steps = this.checkEach(steps, relocation);
      this.keepSubstitutes(plan.steps);
      if (dropped.size === count) this.holdUnreachable(plan.steps);
      if (round === 0 || dropped.size > count) this.holdRepositories(steps, ownPaths);
      if (dropped.size === count) return this.result();
      const held = [...dropped].filter(
        (change) => !excused.has(change) && !plan.keptFolders.includes(stepOf(change, options.direction).from),
      );
      for (const change of withTheirMoves(withTheirDatabases(held, this.changes), chosenChanges(snapshot, options))) {
        if (!dropped.has(change) && isFolderMove(change) && !change.rides)
          plan.held.push({ path: stepOf(change, options.direction).from, kind: 'content-stays', forcible: true });
        dropped.add(change);
      }
      this.changes = this.changes.filter((change) => !dropped.has(change));
    }
    return { ...plan, steps: [], settled: [], held: onePerPath(plan.held) };
  }
}

export const onePerPath = (said: readonly Conflict[]): Conflict[] =>
  [...new Map(said.toReversed().map((held) => [held.path, held])).values()].reverse();

/** `alsoOwn` are the paths of the runs that the same undo restores first. */
export function planRestoration(
  snapshot: Snapshot,
  options: RestoreOptions,
  view: FileView,
  alsoOwn: readonly string[] = [],
): Restoration {
  return new RestorePlanner(snapshot, options, view).work(new Set([...snapshot.files.flatMap(endsOf), ...alsoOwn]));
}
