// Which run a bare `undo`, `redo` or `diff` means.

import { type Author, isAgent } from '../../core/authors.ts';
import type { Direction } from '../../core/direction.ts';
import { DriftError } from '../../core/errors.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { listed } from '../../core/words.ts';
import { repositoryAt } from '../../effects/files/repository.ts';
import { projectRoot, type World } from '../../effects/world.ts';
import { terminalId } from '../../runner/terminal.ts';
import { findRow, type HistoryRow, recentRows, shortId } from '../../store/history/history.ts';
import { absenceOf, allSnapshots, assertReadable, loadSnapshot } from '../../store/runs/load.ts';
import { loadRun, pendingRuns } from '../../store/runs/pending.ts';
import type { Change } from '../../store/runs/record.ts';
import {
  canUndo,
  endsOf,
  isQuiet,
  isRestoring,
  isUndone,
  isWhole,
  type Snapshot,
  snapshotIds,
  type UndoState,
  undoState,
} from '../../store/runs/record.ts';
import type { Run } from '../../store/runs/run.ts';
import { isRecorded, isUnderWay } from '../../store/runs/run.ts';
import { sequenceAt } from '../../store/runs/time.ts';
import { commandOf } from './labels.ts';

export interface PastRun {
  id: string;
  /** Later runs have higher numbers. */
  order: number;
  timestamp: string;
  command: string;
  cwd: string | undefined;
  terminal: string | undefined;
  by: Author | undefined;
  turn: string | undefined;
  row: HistoryRow | undefined;
  snapshot: Snapshot | undefined;
  /** Set until it is recorded. */
  open: Run | undefined;
}

export type SavedRun = PastRun & { snapshot: Snapshot };

export interface SkippedRun {
  run: PastRun;
  /**
   * `lost`: it has no copies. `beyond`: it changed something other than files. `unseen`: it may have changed files
   * that were not saved. `open`: it is not recorded yet. `idle` and `elsewhere` leave nothing that undo should take.
   */
  cause: 'lost' | 'beyond' | 'unseen' | 'open' | 'idle' | 'elsewhere';
  why: string;
  /** It may have changed something that will stay changed, so the user may well have meant this run. */
  stands: boolean;
}

const ROWS_LOOKED_AT = 200;

/** An agent's runs and background jobs overlap, and may be recorded long after they ended. Only their starts are a sure order. */
function pastRun(row: HistoryRow | undefined, snapshot: Snapshot | undefined, open?: Run): PastRun {
  const { began = row?.sequence ?? sequenceAt(row?.timestamp ?? ''), ended = began } = snapshot?.sequence ?? {};
  return {
    id: snapshot?.id ?? row?.id ?? '',
    order: open ? Number.MAX_SAFE_INTEGER : isAgent(row?.by) || snapshot?.inBackground ? began : ended,
    timestamp: snapshot?.ended ?? row?.timestamp ?? '',
    command: commandOf(row),
    cwd: row?.cwd,
    terminal: row?.terminal,
    by: row?.by,
    turn: row?.turn,
    row,
    snapshot,
    open,
  };
}

/** Runs that may have changed something, newest first. */
function timeline(): PastRun[] {
  const open = pendingRuns().filter((run) => run.baseline && !isRecorded(run));
  const ids = new Set(open.map(({ row }) => row.id));
  const snapshots = allSnapshots().filter(({ id }) => !ids.has(id));
  for (const { id } of snapshots) ids.add(id);
  const rows = recentRows(ROWS_LOOKED_AT).filter((row) => row.executed && (!row.unchanged || row.uncovered));
  return [
    ...open.map((run) => pastRun(run.row, undefined, run)),
    ...snapshots.map((snapshot) =>
      pastRun(snapshot.row ?? rows.find((row) => row.snapshot_id === snapshot.id), snapshot),
    ),
    ...rows.filter((row) => !row.read_only && !ids.has(row.snapshot_id ?? '')).map((row) => pastRun(row, undefined)),
  ].sort((a, b) => b.order - a.order);
}

const WITHOUT_SNAPSHOT = {
  expired: 'has lost the copies for its undo, to a cleanup or to age',
  damaged: 'has damaged copies for its undo',
  "another user's": 'was made by another user, who alone can undo it',
};

export function snapshotIdOf(prefix: string): string {
  const matches = snapshotIds().filter((id) => id.startsWith(prefix));
  if (matches.length > 1)
    throw new DriftError(`${prefix} could be ${listed(matches.map(shortId))}.`, 'Give more of the id.');
  if (matches[0] !== undefined) return matches[0];
  const row = findRow((candidate) => candidate.id.startsWith(prefix));
  const cause = row?.snapshot_id ? WITHOUT_SNAPSHOT.expired : 'has no saved copies';
  throw new DriftError(
    row ? `The run ${prefix} ${cause}, so nothing was touched.` : `There is no run ${prefix}.`,
    '`drift history` shows what can be undone.',
  );
}

export function runById(prefix: string): SavedRun {
  const id = snapshotIdOf(prefix);
  const [snapshot, pending] = [loadSnapshot(id), pendingRuns().find(({ row }) => row.id === id)];
  if (pending && !isRecorded(pending))
    throw isUnderWay(pending)
      ? new DriftError(`The run ${prefix} has not ended yet.`, 'Wait for it, or stop it.')
      : new DriftError(`What the run ${prefix} changed could not be recorded yet.`, 'Free some space, and try again.');
  if (!snapshot || snapshot.state === 'damaged')
    throw new DriftError(
      `The run ${prefix} ${WITHOUT_SNAPSHOT[absenceOf(id)]}, so nothing was touched.`,
      '`drift history` shows what can be undone.',
    );
  assertReadable(snapshot);
  return { ...pastRun(snapshot.row ?? findRow((row) => row.id === id), snapshot), snapshot };
}

function whyPassed(run: PastRun): SkippedRun {
  const { snapshot, by, open, row } = run;
  const passed = (cause: SkippedRun['cause'], why: string): SkippedRun => ({
    run,
    cause,
    why,
    stands: cause !== 'idle' && cause !== 'elsewhere',
  });
  const unseen = passed(
    'unseen',
    'it changed none of the files that Drift had saved, and Drift could not see all that it did',
  );
  if (open)
    return passed('open', isUnderWay(open) ? 'it is still running' : 'what it changed could not be recorded yet');
  if (!snapshot && row?.uncovered) return unseen;
  if (!snapshot || snapshot.state === 'damaged') {
    const absence = absenceOf(run.id);
    return passed(
      'lost',
      `it ${absence === 'expired' ? 'has no saved copies' : WITHOUT_SNAPSHOT[absence]}, and cannot be undone`,
    );
  }
  if (undoState(snapshot) !== 'no changes')
    return passed('elsewhere', `it ran in another ${isAgent(by) ? 'project' : 'terminal'}`);
  if (snapshot.beyond.length > 0)
    return passed('beyond', 'what it changed lies outside the saved files, and cannot be undone');
  return isWhole(snapshot) ? passed('idle', 'it changed none of the files that Drift had saved') : unseen;
}

/** An agent has no terminal, so its runs belong to its project. A working tree inside another is a project of its own. */
function isHereIn(world: World): (run: PastRun) => boolean {
  const [terminal, project] = [terminalId(), projectRoot(world)];
  const here = repositoryAt(world.cwd);
  const isInOtherTree = (cwd: string): boolean => {
    const there = repositoryAt(cwd);
    return there?.data === here?.data && there?.own !== here?.own;
  };
  return ({ by, cwd = '/', ...run }) =>
    isAgent(by)
      ? (isWithin(cwd, project) || isWithin(world.cwd, cwd)) && !isInOtherTree(cwd)
      : run.terminal === terminal;
}

/** What is undone together with the run: its agent's turn, the other parts of its typed line, or the calls that overlapped with it. */
function turnOf(run: PastRun, runs: readonly PastRun[]): PastRun[] {
  if (!isAgent(run.by) && !(run.by && run.turn)) return [run];
  const own = runs.filter(({ by, turn }) => by === run.by && turn === run.turn);
  if (run.turn !== undefined) return own;
  const disputes = (one: PastRun, other: PastRun): boolean =>
    one.snapshot?.files.some(({ disputed }) => disputed === other.id) ?? false;
  const group = new Set([run]);
  for (const member of group)
    for (const other of own) if (disputes(member, other) || disputes(other, member)) group.add(other);
  return own.filter((other) => group.has(other));
}

const isUndoable = ({ snapshot }: PastRun): boolean => snapshot !== undefined && canUndo(snapshot);
const isRedoable = ({ snapshot }: PastRun): boolean => snapshot !== undefined && isUndone(snapshot);

/**
 * The newest run or turn that can be undone, from here if there is one. `passed` are the newer runs that stand in its
 * way or are left out, and `skipped` the calls of its own turn that cannot be taken back.
 */
export function runsToUndo(world: World): { runs: PastRun[]; passed: SkippedRun[]; skipped: SkippedRun[] } {
  const all = timeline();
  const runs = all.filter(({ snapshot }) => !snapshot || undoState(snapshot) !== 'undone');
  const undoable = runs.filter(isUndoable);
  const isHere = isHereIn(world);
  const run =
    undoable.find(({ snapshot }) => snapshot && isRestoring(snapshot)) ?? undoable.find(isHere) ?? undoable[0];
  const turn = run ? turnOf(run, runs) : [];
  const newer = runs.slice(0, run ? runs.indexOf(run) : 1).filter((other) => !turn.includes(other));
  // Once the user has undone a run from before it, they have chosen to leave it.
  const isLeftBehind = ({ order }: PastRun): boolean =>
    all.some((other) => other.order < order && (other.snapshot?.sequence.restored ?? order) > order && isHere(other));
  const mayBeMeant = (other: PastRun): boolean => (isHere(other) || !run || !isHere(run)) && !isLeftBehind(other);
  return {
    runs: turn.filter(isUndoable),
    passed: newer.map(whyPassed).map((item) => ({ ...item, stands: item.stands && mayBeMeant(item.run) })),
    skipped: turn
      .filter((other) => !isUndoable(other))
      .map(whyPassed)
      .filter(({ stands }) => stands),
  };
}

/**
 * For each path, the newest run that still has a change there, with the other calls of its turn that have. Returns the
 * paths by the ids of those runs, newest first.
 */
export function runsThatChanged(only: readonly string[], world: World): Map<string, string[]> {
  const all = timeline().filter(isUndoable);
  const paths = new Map<string, string[]>(all.map(({ id }) => [id, []]));
  for (const path of only) {
    const isChosen = (change: Change): boolean =>
      !change.undone &&
      !isQuiet(change) &&
      endsOf(change).some((end) => isWithin(end, path) || (change.to !== undefined && isWithin(path, end)));
    const runs = all.filter(({ snapshot }) => snapshot?.files.some(isChosen));
    if (!runs[0])
      throw new DriftError(
        `There is nothing to undo at ${shortPath(path, world)}: no run that can be undone has changed it.`,
        '`drift history` shows the runs.',
      );
    for (const { id } of turnOf(runs[0], runs)) paths.get(id)?.push(path);
  }
  return new Map([...paths].filter(([, own]) => own.length > 0));
}

/** The run that was undone last, from here if there is one, or all that were undone with it, oldest first. */
export function runsToRedo(world: World): { runs: PastRun[]; isFromHere: boolean } {
  const undone = timeline().filter(
    (run): run is SavedRun =>
      run.snapshot !== undefined &&
      (isRestoring(run.snapshot) || run.snapshot.files.some((change) => change.undone && !isQuiet(change))),
  );
  const when = ({ snapshot }: SavedRun): number =>
    isRestoring(snapshot) ? Number.MAX_SAFE_INTEGER : (snapshot.sequence.restored ?? -Number.MAX_SAFE_INTEGER);
  const [isHere, project] = [isHereIn(world), projectRoot(world)];
  const isNear = (run: PastRun): boolean => isHere(run) || isWithin(run.cwd ?? project, project);
  const latestFirst = undone.toSorted((a, b) => when(b) - when(a));
  const last = latestFirst.find((run) => isRestoring(run.snapshot) || isNear(run)) ?? latestFirst[0];
  const group = last?.snapshot.group;
  const runs = undone.filter((run) => run === last || (group !== undefined && run.snapshot.group === group));
  return { runs: runs.reverse(), isFromHere: runs.some(isNear) };
}

/** The runs that still stand from that one on, in its project, newest first; and those of them that cannot be undone. */
export function runsBackTo(prefix: string, world: World): { runs: PastRun[]; passed: SkippedRun[] } {
  const { id, cwd = world.cwd } = runById(prefix);
  const project = projectRoot({ ...world, cwd });
  const isInProject = ({ cwd: folder, snapshot }: PastRun): boolean =>
    isWithin(folder ?? '/', project) ||
    (snapshot?.files.some((change) => !isQuiet(change) && endsOf(change).some((path) => isWithin(path, project))) ??
      false);
  const all = timeline();
  const since = all
    .slice(0, all.findIndex((run) => run.id === id) + 1)
    .filter((run) => run.id === id || isInProject(run));
  const standing = since.filter(({ snapshot }) => !snapshot || undoState(snapshot) !== 'undone');
  return { runs: standing.filter(isUndoable), passed: standing.filter((run) => !isUndoable(run)).map(whyPassed) };
}

/** All the calls of the turn that this run is in, newest first. */
export function turnAround(prefix: string): PastRun[] {
  const { id, by, turn } = runById(prefix);
  return timeline().filter((run) => run.id === id || (turn !== undefined && run.by === by && run.turn === turn));
}

/** Those calls of a turn that are left to undo or redo, in the order for that, and those that cannot be taken back. */
export function turnToRestore(prefix: string, direction: Direction): { runs: PastRun[]; passed: SkippedRun[] } {
  const calls = turnAround(prefix);
  if (direction === 'redo') return { runs: calls.filter(isRedoable).reverse(), passed: [] };
  const passed = calls.filter((run) => !isUndoable(run) && !isRedoable(run)).map(whyPassed);
  return { runs: calls.filter(isUndoable), passed: passed.filter(({ stands }) => stands) };
}

/** The undone runs that one undo took back with this one, or that are of its turn, oldest first. It is among them. */
export function undoneWith(prefix: string): PastRun[] {
  const { id, by, turn, snapshot } = runById(prefix);
  const belongs = (run: PastRun): boolean =>
    run.id === id ||
    (snapshot.group !== undefined && run.snapshot?.group === snapshot.group) ||
    (turn !== undefined && run.by === by && run.turn === turn);
  return timeline()
    .filter((run) => isRedoable(run) && belongs(run))
    .reverse();
}

/** The last run or turn that changed a file, oldest first. */
export function lastChangingRuns(world: World): PastRun[] {
  const runs = timeline().filter(({ snapshot }) => snapshot?.files.some((change) => !isQuiet(change)));
  const last = runs.find(isHereIn(world)) ?? runs[0];
  return last ? turnOf(last, runs).reverse() : [];
}

/** Empty for a run that had no snapshot. */
export function undoOf({
  snapshot_id: id,
  unchanged,
}: HistoryRow): UndoState | 'running' | ReturnType<typeof absenceOf> | '' {
  if (unchanged) return 'no changes';
  const snapshot = id ? loadSnapshot(id) : undefined;
  return snapshot ? undoState(snapshot) : id ? (loadRun(id) ? 'running' : absenceOf(id)) : '';
}
