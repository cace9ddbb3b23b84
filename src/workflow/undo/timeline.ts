// Which run a bare `undo`, `redo` or `diff` means.

import { type Author, isAgent } from '../../core/authors.ts';
import { DriftError } from '../../core/errors.ts';
import { isWithin } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import { clipped, listed } from '../../core/words.ts';
import { projectRoot, type World } from '../../effects/world.ts';
import { terminalId } from '../../runner/terminal.ts';
import { changedInsideGaps } from '../../store/changes/unsaved.ts';
import { findRow, type HistoryRow, idOf, recentRows, shortId } from '../../store/history/history.ts';
import { isUnderWay } from '../../store/runs/abandoned.ts';
import {
  absenceOf,
  allSnapshots,
  assertReadable,
  canUndo,
  endsOf,
  isQuiet,
  loadSnapshot,
  type Snapshot,
  snapshotIds,
  undoState,
} from '../../store/runs/record.ts';

export interface PastRun {
  id: string;
  started: number;
  timestamp: string;
  command: string;
  cwd: string | undefined;
  terminal: string | undefined;
  by: Author | undefined;
  turn: string | undefined;
  snapshot: Snapshot | undefined;
}

export type SavedRun = PastRun & { snapshot: Snapshot };

export interface Passed {
  run: PastRun;
  why: string;
  /** It changed something that will stay changed, so the user may well have meant this run. */
  stands: boolean;
}

const ROWS_LOOKED_AT = 200;

export const commandOf = (row: HistoryRow | undefined): string =>
  row ? commandsOf(row.plan).join('; ') : 'a run of the Python Drift';

function pastRun(row: HistoryRow | undefined, snapshot: Snapshot | undefined): PastRun {
  return {
    id: snapshot?.id ?? (row ? idOf(row) : ''),
    started: Date.parse(row?.timestamp ?? snapshot?.timestamp ?? ''),
    timestamp: snapshot?.ended ?? row?.timestamp ?? snapshot?.timestamp ?? '',
    command: commandOf(row),
    cwd: row?.cwd,
    terminal: row?.terminal,
    by: row?.by,
    turn: row?.turn,
    snapshot,
  };
}

/** An agent's runs overlap, and may be recorded long after they ended. Only their starts are a sure order. */
function withAgentsByStart(runs: readonly PastRun[]): PastRun[] {
  const agents = runs.filter(({ by }) => isAgent(by)).sort((a, b) => a.started - b.started);
  const merged: PastRun[] = [];
  for (const run of runs.filter(({ by }) => !isAgent(by))) {
    while ((agents.at(-1)?.started ?? 0) > run.started) merged.push(agents.pop() as PastRun);
    merged.push(run);
  }
  return [...merged, ...agents.reverse()];
}

/** It has changed nothing so far, and may never have run. */
const isIdle = (snapshot: Snapshot): boolean => snapshot.scope !== undefined && undoState(snapshot) === 'no changes';

/** Runs that may have changed something, newest first. The history's order counts, since the clock may have been set. */
function timeline(): PastRun[] {
  const snapshots = allSnapshots();
  const ids = new Set(snapshots.map(({ id }) => id));
  const rows = recentRows(ROWS_LOOKED_AT).filter((row) => row.executed && !row.read_only && !row.unchanged);
  const runs = [
    ...snapshots
      .filter((snapshot) => !isIdle(snapshot))
      .map((snapshot) => pastRun(snapshot.row ?? rows.find((row) => row.snapshot_id === snapshot.id), snapshot)),
    ...rows
      .filter((row) => !ids.has(row.snapshot_id ?? '') && (row.version !== undefined || row.plan.risk !== 'low'))
      .map((row) => pastRun(row, undefined)),
  ];
  const places = new Map(rows.map((row, index) => [idOf(row), index]));
  const placeOf = ({ id, snapshot }: PastRun): number =>
    places.get(id) ?? (snapshot && undoState(snapshot) === 'running' ? -1 : rows.length);
  return withAgentsByStart(
    runs.sort((a, b) => placeOf(a) - placeOf(b) || Date.parse(b.timestamp) - Date.parse(a.timestamp)),
  );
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
  const row = findRow((candidate) => idOf(candidate).startsWith(prefix));
  const cause = row?.snapshot_id ? WITHOUT_SNAPSHOT.expired : 'has no saved copies';
  throw new DriftError(
    row ? `The run ${prefix} ${cause}, so nothing was touched.` : `There is no run ${prefix}.`,
    '`drift history` shows what can be undone.',
  );
}

export function runById(prefix: string): SavedRun {
  const id = snapshotIdOf(prefix);
  const snapshot = loadSnapshot(id);
  if (!snapshot || snapshot.damage)
    throw new DriftError(
      `The run ${prefix} ${WITHOUT_SNAPSHOT[absenceOf(id)]}, so nothing was touched.`,
      '`drift history` shows what can be undone.',
    );
  assertReadable(snapshot);
  if (undoState(snapshot) === 'running') {
    throw isUnderWay(snapshot)
      ? new DriftError(`The run ${prefix} has not ended yet.`, 'Wait for it, or stop it.')
      : new DriftError(`What the run ${prefix} changed could not be recorded yet.`, 'Free some space, and try again.');
  }
  return { ...pastRun(snapshot.row ?? findRow((row) => idOf(row) === id), snapshot), snapshot };
}

function whyPassed(run: PastRun): Passed | Passed[] {
  const { snapshot, by } = run;
  if (!snapshot || snapshot.damage) {
    const absence = absenceOf(run.id);
    return {
      run,
      why: `it ${absence === 'expired' ? 'has no saved copies' : WITHOUT_SNAPSHOT[absence]}, and cannot be undone`,
      stands: true,
    };
  }
  if (undoState(snapshot) === 'running')
    return isUnderWay(snapshot)
      ? { run, why: 'it is still running', stands: false }
      : { run, why: 'what it changed could not be recorded yet', stands: true };
  if (undoState(snapshot) !== 'no changes')
    return { run, why: `it ran in another ${isAgent(by) ? 'project' : 'terminal'}`, stands: false };
  const beyond = snapshot.beyond ?? [];
  if (beyond.length > 0) return { run, why: `its changes to ${listed(beyond)} cannot be undone`, stands: true };
  // An agent runs its tests a hundred times a day.
  if (isAgent(by) && changedInsideGaps(snapshot).length === 0) return [];
  return { run, why: 'it changed none of the files that Drift had saved', stands: Boolean(snapshot.gaps?.length) };
}

/** An agent has no terminal, so its runs belong to its project. */
function isHereIn(world: World): (run: PastRun) => boolean {
  const [terminal, project] = [terminalId(), projectRoot(world)];
  return ({ by, cwd = '/', ...run }) =>
    isAgent(by) ? isWithin(cwd, project) || isWithin(world.cwd, cwd) : run.terminal === terminal;
}

/** What is undone together with the run: its agent's turn, or with no turns, the calls that overlapped with it. */
function turnOf(run: PastRun, runs: readonly PastRun[]): PastRun[] {
  if (!isAgent(run.by)) return [run];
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

/** The newest run or turn that can be undone, from here if there is one, and the newer runs that it passes over. */
export function runsToUndo(world: World): { runs: PastRun[]; passed: Passed[] } {
  const runs = timeline().filter(({ snapshot }) => !snapshot || undoState(snapshot) !== 'undone');
  const undoable = runs.filter(isUndoable);
  const isHere = isHereIn(world);
  const run = undoable.find(({ snapshot }) => snapshot?.restoring) ?? undoable.find(isHere) ?? undoable[0];
  const turn = run ? turnOf(run, runs) : [];
  const newer = runs.slice(0, run ? runs.indexOf(run) : 1).filter((other) => !turn.includes(other));
  const mayBeMeant = (other: PastRun): boolean => !turn.includes(other) && (isHere(other) || !run || !isHere(run));
  return {
    runs: turn.filter(isUndoable),
    passed: [...newer, ...turn.filter((other) => !isUndoable(other))]
      .flatMap(whyPassed)
      .map((item) => ({ ...item, stands: item.stands && mayBeMeant(item.run) })),
  };
}

const restoredAt = ({ restored }: Snapshot): number => Date.parse(restored ?? '') || 0;

/** Later than that of any earlier restore, wherever the clock stands. */
export function nextRestoreTime(): number {
  return allSnapshots().reduce((latest, snapshot) => Math.max(latest, restoredAt(snapshot) + 1), Date.now());
}

/** The run that was undone last, from here if there is one, or all that were undone with it, oldest first. */
export function runsToRedo(world: World): { runs: PastRun[]; isFromHere: boolean } {
  const undone = timeline().filter(
    (run): run is SavedRun =>
      run.snapshot?.restoring !== undefined ||
      (run.snapshot?.files.some((change) => change.undone && !isQuiet(change)) ?? false),
  );
  const when = ({ snapshot }: SavedRun): number => (snapshot.restoring ? Number.MAX_VALUE : restoredAt(snapshot));
  const [isHere, project] = [isHereIn(world), projectRoot(world)];
  const isNear = (run: PastRun): boolean => isHere(run) || isWithin(run.cwd ?? project, project);
  const latestFirst = undone.toSorted((a, b) => when(b) - when(a));
  const last = latestFirst.find((run) => run.snapshot.restoring || isNear(run)) ?? latestFirst[0];
  const journey = last?.snapshot.journey;
  const runs = undone.filter((run) => run === last || (journey !== undefined && run.snapshot.journey === journey));
  return { runs: runs.reverse(), isFromHere: runs.some(isNear) };
}

/** The runs that still stand from that one on, in its project, newest first; and those of them that cannot be undone. */
export function runsBackTo(prefix: string, world: World): { runs: PastRun[]; passed: Passed[] } {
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
  return { runs: standing.filter(isUndoable), passed: standing.filter((run) => !isUndoable(run)).flatMap(whyPassed) };
}

/** All of the agent's turn that this run is in, as far as it can still be undone, newest first. */
export function turnAround(prefix: string): PastRun[] {
  const { id, by, turn } = runById(prefix);
  return timeline().filter(
    (run) => isUndoable(run) && (run.id === id || (turn !== undefined && run.by === by && run.turn === turn)),
  );
}

/** The last run or turn that changed a file, oldest first. */
export function lastChangingRuns(world: World): PastRun[] {
  const runs = timeline().filter(({ snapshot }) => snapshot?.files.some((change) => !isQuiet(change)));
  const last = runs.find(isHereIn(world)) ?? runs[0];
  return last ? turnOf(last, runs).reverse() : [];
}

export function runLabel({ id, command }: Pick<PastRun, 'id' | 'command'>): string {
  return `\`${clipped(command, 60)}\`${id ? ` (${shortId(id)})` : ''}`;
}

/** Empty for a run that had no snapshot. */
export function undoOf({ snapshot_id: id, unchanged }: HistoryRow): string {
  if (unchanged) return 'no changes';
  const snapshot = id ? loadSnapshot(id) : undefined;
  return snapshot ? undoState(snapshot) : id ? absenceOf(id) : '';
}
