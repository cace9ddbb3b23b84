// The history as the page lists it, and what a run or a turn has changed.

import { byWhom } from '../../coding-agents/registry.ts';
import { pathsOverlap, shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import type { World } from '../../effects/world.ts';
import { netChanges } from '../../store/changes/net.ts';
import { type HistoryRow, recentRows } from '../../store/history/history.ts';
import { searchFor } from '../../store/history/search.ts';
import { inTurns, MOST_UNRUN_SHOWN, ROWS_READ_FOR_ONE } from '../../store/history/turns.ts';
import { endsOf, isQuiet, type Snapshot } from '../../store/runs/record.ts';
import { usingStore } from '../../store/storage/objects.ts';
import { standingChanges } from '../../store/versions/versions.ts';
import { type PastRun, runById, turnAround, undoneWith, undoOf } from '../../workflow/undo/timeline.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { leftOutOf, overviewOf } from '../terminal/views/changes.ts';
import type { RunChanges, RunSummary, TimelineRow } from './protocol.ts';
import { filesOf } from './side-by-side.ts';

function summaryOf(row: HistoryRow, world: World): RunSummary {
  return {
    id: row.id,
    timestamp: row.timestamp,
    query: visible(row.query),
    command: visible(commandsOf(row.plan).join('\n')),
    folder: oneLine(shortPath(row.cwd ?? '', { cwd: '/', home: world.home })),
    risk: row.plan.risk,
    executed: row.executed,
    exit_code: row.exit_code,
    duration_ms: row.duration_ms,
    undo: undoOf(row),
    by: row.by && byWhom(row.by),
    turn: row.turn,
  };
}

export function runs(world: World, search: string, most: number): RunSummary[] {
  return recentRows(most, searchFor({ words: search })).map((row) => summaryOf(row, world));
}

function rowOf(group: [HistoryRow, ...HistoryRow[]], world: World): TimelineRow {
  const calls = group.map((row) => ({ ...summaryOf(row, world), key: row.id || row.timestamp }));
  const [{ by, turn, query, executed }, last] = [group[0], calls[0] as TimelineRow];
  const prompt = group.find((row) => row.prompt)?.prompt ?? (by ? '' : query);
  if (turn === undefined || !executed || (calls.length === 1 && !prompt)) return last;
  const saved = calls.filter(({ undo }) => ['undoable', 'partly undone', 'undone'].includes(undo));
  const first = saved.at(-1) ?? calls.findLast(({ undo }) => undo) ?? last;
  const undo = saved.every((call) => call.undo === first.undo) ? first.undo : 'partly undone';
  return { ...last, key: `${by} ${turn}`, id: first.id, query: visible(prompt), undo, exit_code: null, calls };
}

/** A search finds a whole turn by any of its calls. */
function withTheirTurns(found: HistoryRow[]): [HistoryRow, ...HistoryRow[]][] {
  const turns = new Set(found.flatMap(({ turn }) => turn ?? []).map((turn) => JSON.stringify(turn)));
  const mayHold = (line: string): boolean => turns.has(/"turn":("(?:[^"\\]|\\.)*")/.exec(line)?.[1] ?? '');
  const whole = turns.size > 0 ? inTurns(recentRows(Infinity, { ...searchFor({}), mayHold })) : [];
  return inTurns(found).map((group) => whole.find((turn) => turn.some(({ id }) => id === group[0].id)) ?? group);
}

/** Newest first. Proposals that never ran come after the runs, and only a search shows more than a few. */
export function timeline(world: World, search: string, most: number): TimelineRow[] {
  const found = recentRows(most * (search ? 1 : ROWS_READ_FOR_ONE), searchFor({ words: search }));
  const groups = search ? withTheirTurns(found) : inTurns(found);
  return [
    ...groups.filter(([{ executed }]) => executed).slice(0, most),
    ...groups.filter(([{ executed }]) => !executed).slice(0, search ? most : MOST_UNRUN_SHOWN),
  ].map((group) => rowOf(group, world));
}

const snapshotsOf = (some: readonly PastRun[]): Snapshot[] => some.flatMap(({ snapshot }) => snapshot ?? []);
const pathsOf = (some: readonly Snapshot[]): string[] =>
  some.flatMap(({ files }) => files.filter((change) => !isQuiet(change)).flatMap(endsOf));

/** The net change of a run, or of its whole turn. */
export function changesOf(id: string, wholeTurn: boolean, world: World): Promise<RunChanges> {
  return usingStore(() => {
    const run = runById(id);
    const there = { ...world, cwd: run.cwd ?? world.cwd };
    const snapshots = wholeTurn ? snapshotsOf(turnAround(id)).reverse() : [run.snapshot];
    const ids = snapshots.map((snapshot) => snapshot.id);
    const changes = snapshots.length > 1 ? netChanges(snapshots.map(({ files }) => files)) : run.snapshot.files;
    const { own, gitSummary, summary } = overviewOf(changes);
    const standing = new Set(snapshots.flatMap(standingChanges).flatMap(endsOf));
    const isUndone = snapshots.some(({ files }) => files.some((change) => change.undone));
    const { files, more } = filesOf(own, there);
    const group = isUndone ? snapshotsOf(undoneWith(id)) : [];
    const earlier = group.slice(
      0,
      Math.max(
        group.findIndex((other) => ids.includes(other.id)),
        0,
      ),
    );
    return {
      summary: oneLine([gitSummary.length > 0 ? `${summary}.` : summary, ...gitSummary].join(' ')),
      leftOut: [...new Set(snapshots.flatMap((snapshot) => leftOutOf(snapshot, there)))].map(oneLine),
      files: files.map((file, index) => {
        const { path = '', to = path } = own[index] ?? {};
        const stands = [path, to].some((end) => standing.has(end));
        return { ...file, isUndone: isUndone && standing.size > 0 ? !stands : undefined };
      }),
      more,
      runs: ids,
      group: group.some((other) => !ids.includes(other.id)) ? group.map((other) => other.id) : undefined,
      needsGroup: pathsOverlap(pathsOf(snapshots), pathsOf(earlier)),
    };
  });
}
