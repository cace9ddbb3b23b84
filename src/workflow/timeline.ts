// Which run a bare `undo`, `redo` or `diff` means.
import { DriftError } from '../core/errors.ts';
import { commandsOf } from '../core/plan.ts';
import { clipped, listed } from '../core/words.ts';
import { terminalId } from '../runner/terminal.ts';
import { findRow, type HistoryRow, idOf, recentRows, shortId } from '../store/history.ts';
import {
  allSnapshots,
  assertReadable,
  canUndo,
  isQuiet,
  loadSnapshot,
  type Snapshot,
  snapshotIds,
  undoState,
} from '../store/record.ts';

export interface PastRun {
  id: string;
  timestamp: string;
  command: string;
  cwd: string | undefined;
  terminal: string | undefined;
  snapshot: Snapshot | undefined;
}

export interface Passed {
  run: PastRun;
  why: string;
  /** It changed something that will stay changed, so the user may well have meant this run. */
  stands: boolean;
}

const ROWS_LOOKED_AT = 200;

function pastRun(row: HistoryRow | undefined, snapshot: Snapshot | undefined): PastRun {
  return {
    id: snapshot?.id ?? (row ? idOf(row) : ''),
    timestamp: snapshot?.ended ?? row?.timestamp ?? snapshot?.timestamp ?? '',
    command: row ? commandsOf(row.plan).join('; ') : 'a run of the Python Drift',
    cwd: row?.cwd,
    terminal: row?.terminal,
    snapshot,
  };
}

/** Runs that may have changed something, newest first. */
function timeline(): PastRun[] {
  const snapshots = allSnapshots();
  const ids = new Set(snapshots.map(({ id }) => id));
  const rows = recentRows(ROWS_LOOKED_AT).filter((row) => row.executed && !row.read_only);
  const runs = [
    ...snapshots.map((snapshot) =>
      pastRun(snapshot.row ?? rows.find((row) => row.snapshot_id === snapshot.id), snapshot),
    ),
    ...rows
      .filter((row) => !ids.has(row.snapshot_id ?? '') && (row.version !== undefined || row.plan.risk !== 'low'))
      .map((row) => pastRun(row, undefined)),
  ];
  return runs.sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp));
}

export function runById(prefix: string): PastRun & { snapshot: Snapshot } {
  const matches = snapshotIds().filter((id) => id.startsWith(prefix));
  if (matches.length > 1)
    throw new DriftError(`${prefix} could be ${listed(matches.map(shortId))}.`, 'Give more of the id.');
  const snapshot = matches[0] === undefined ? undefined : loadSnapshot(matches[0]);
  const row = snapshot?.row ?? findRow((candidate) => idOf(candidate).startsWith(prefix));
  if (!snapshot) {
    const cause =
      matches.length > 0 ? 'has a damaged snapshot' : row?.snapshot_id ? 'has no snapshot any more' : 'has no snapshot';
    throw new DriftError(
      row || matches.length > 0 ? `The run ${prefix} ${cause}, so nothing was touched.` : `There is no run ${prefix}.`,
      '`drift history` shows what can be undone.',
    );
  }
  assertReadable(snapshot);
  if (undoState(snapshot) === 'running')
    throw new DriftError(`The run ${prefix} has not ended yet.`, 'Wait for it, or stop it.');
  return { ...pastRun(row, snapshot), snapshot };
}

function whyPassed(run: PastRun): Passed {
  const { snapshot } = run;
  if (!snapshot) return { run, why: 'it has no snapshot, and cannot be undone', stands: true };
  if (undoState(snapshot) === 'running') return { run, why: 'it is still running', stands: false };
  if (undoState(snapshot) !== 'no changes') return { run, why: 'it ran in another terminal', stands: false };
  const beyond = snapshot.beyond ?? [];
  return beyond.length > 0
    ? { run, why: `its changes to ${listed(beyond)} cannot be undone`, stands: true }
    : { run, why: 'it changed no saved file', stands: Boolean(snapshot.gaps?.length) };
}

/** The newest run that can be undone, in this terminal if there is one, and the newer runs that it passes over. */
export function runToUndo(): { run: PastRun | undefined; passed: Passed[] } {
  const runs = timeline().filter(({ snapshot }) => !snapshot || undoState(snapshot) !== 'undone');
  const undoable = runs.filter(({ snapshot }) => snapshot && canUndo(snapshot));
  const here = terminalId();
  const run =
    undoable.find(({ snapshot }) => snapshot?.restoring) ??
    undoable.find(({ terminal }) => terminal === here) ??
    undoable[0];
  const passed = runs.slice(0, run ? runs.indexOf(run) : 1).map(whyPassed);
  return {
    run,
    passed: passed.map((item) => ({
      ...item,
      stands: item.stands && (item.run.terminal === here || run?.terminal !== here),
    })),
  };
}

/** The run that was undone last. */
export function runToRedo(): PastRun | undefined {
  const undone = timeline().filter(
    ({ snapshot }) => snapshot?.restoring || snapshot?.files.some((change) => change.undone && !isQuiet(change)),
  );
  const when = ({ snapshot }: PastRun): number =>
    snapshot?.restoring ? Date.now() : Date.parse(snapshot?.restored ?? '');
  return undone.sort((a, b) => when(b) - when(a))[0];
}

export function lastChangingRun(): PastRun | undefined {
  const runs = timeline().filter(({ snapshot }) => snapshot?.files.some((change) => !isQuiet(change)));
  return runs.find(({ terminal }) => terminal === terminalId()) ?? runs[0];
}

export function runLabel({ id, command }: PastRun): string {
  return `\`${clipped(command, 60)}\`${id ? ` (${shortId(id)})` : ''}`;
}

/** Empty for a run that had no snapshot. */
export function undoOf({ snapshot_id: id }: HistoryRow): string {
  const snapshot = id ? loadSnapshot(id) : undefined;
  return snapshot ? undoState(snapshot) : id ? 'expired' : '';
}
