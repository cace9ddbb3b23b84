import { byWhom } from '../../coding-agents/registry.ts';
import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import type { World } from '../../effects/world.ts';
import { idOf, recentRows } from '../../store/history/history.ts';
import { searchFor } from '../../store/history/search.ts';
import { combined } from '../../store/restore/combined.ts';
import type { Direction } from '../../store/runs/record.ts';
import { usingStore } from '../../store/storage/objects.ts';
import type { Session } from '../../workflow/front.ts';
import { runLabel } from '../../workflow/undo/labels.ts';
import { type Passed, type PastRun, runById, runsBackTo, turnToRestore, undoOf } from '../../workflow/undo/timeline.ts';
import { type UndoView, undoOrRedo } from '../../workflow/undo/undo.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { cautionAbout, detailOf, leftOutOf, overviewOf, restorationOverview } from '../terminal/views/changes.ts';
import type { Reach, Restored, RunChanges, RunSummary, UndoPlan } from './protocol.ts';
import { fileChange } from './side-by-side.ts';

const MOST_FILES = 100;

export function runs(world: World, search: string, most: number): RunSummary[] {
  return recentRows(most, searchFor({ words: search })).map((row) => ({
    id: idOf(row),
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
  }));
}

export function changesOf(id: string, world: World): Promise<RunChanges> {
  return usingStore(() => {
    const { snapshot, cwd = world.cwd } = runById(id);
    const there = { ...world, cwd };
    const { own, gitSummary, summary } = overviewOf(snapshot.files);
    const files = own.slice(0, MOST_FILES).map((change) => {
      const { note, sides } = detailOf(change);
      return fileChange(change, sides, there, note);
    });
    return {
      summary: oneLine([gitSummary.length > 0 ? `${summary}.` : summary, ...gitSummary].join(' ')),
      leftOut: leftOutOf(snapshot, there).map(oneLine),
      files,
      more: own.length - files.length,
    };
  });
}

function reached(id: string, reach: Reach, world: World): { runs: PastRun[]; passed: Passed[] } {
  return reach === 'later' ? runsBackTo(id, world) : turnToRestore(id, 'undo');
}

function outcomeOf(views: readonly UndoView[], direction: Direction, world: World): Restored {
  const restoration = combined(views.map((view) => view.restoration));
  const leftOut = new Set(views.flatMap(({ run }) => leftOutOf(run.snapshot, world)));
  const cautions = [
    cautionAbout(restoration, direction, world),
    leftOut.size > 0 && `That leaves out ${[...leftOut].join('; ')}.`,
  ];
  return {
    summary: restorationOverview(
      views.map((view) => view.restoration),
      direction,
    ).summary,
    conflicts: restoration.held
      .slice(0, MOST_FILES)
      .map(({ path, why }) => oneLine(`${shortPath(path, world)}: ${why}`)),
    caution: oneLine(cautions.filter(Boolean).join(' ')) || undefined,
  };
}

export async function planUndo(id: string, reach: Reach, session: Session): Promise<UndoPlan> {
  const { runs: chosen, passed } = reached(id, reach, session.world);
  if (chosen.length === 0) throw new DriftError('All of that is undone already.');
  let views: UndoView[] = [];
  const looking = { ...session, settings: { ...session.settings, dry_run: true } };
  await undoOrRedo({ direction: 'undo', id, only: [], runs: chosen.map((run) => run.id) }, looking, (shown) => {
    views = shown;
  });
  const { summary, conflicts, caution } = outcomeOf(views, 'undo', session.world);
  const standing = passed
    .filter(({ stands }) => stands)
    .map(({ run, why }) => oneLine(`${runLabel(run)} stays as it is: ${why}.`));
  return {
    runs: chosen.map((run) => ({ id: run.id, command: visible(run.command) })),
    summary,
    cautions: [...conflicts, ...standing, ...(caution ? [caution] : [])],
  };
}

/** With `reach`, `runs` are those that the user was shown. A conflict is never overruled from here. */
export async function restore(
  direction: Direction,
  { id, runs: named, reach }: { id: string; runs?: string[] | undefined; reach?: Reach | undefined },
  session: Session,
): Promise<Restored> {
  if (
    reach &&
    reached(id, reach, session.world)
      .runs.map((run) => run.id)
      .join() !== named?.join()
  )
    throw new DriftError('The runs are no longer those that were shown, so nothing was touched.', 'Look again.');
  const done = await undoOrRedo({ direction, id, only: [], runs: named }, session, () => {});
  if (done.length === 0) throw new DriftError('Drift is set to a dry run, so nothing was touched.');
  return outcomeOf(done, direction, session.world);
}
