// Undo and redo from the page, which never overrules a conflict.

import type { Direction } from '../../core/direction.ts';
import { DriftError } from '../../core/errors.ts';
import { count } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { shortId } from '../../store/history/history.ts';
import { combined } from '../../store/restore/combined.ts';
import { usingStore } from '../../store/storage/objects.ts';
import type { Session } from '../../workflow/front.ts';
import { asDryRun } from '../../workflow/front.ts';
import { catchUp } from '../../workflow/run/recovery.ts';
import { runLabel } from '../../workflow/undo/labels.ts';
import { type PastRun, runsBackTo, type SkippedRun, turnToRestore, undoneWith } from '../../workflow/undo/timeline.ts';
import { hasWork, isTurn, overrulingCommand, type UndoView, undoOrRedo } from '../../workflow/undo/undo.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { cautionAbout, leftOutOf, mergesIn, outcomeOf, restorationOverview } from '../terminal/views/changes.ts';
import { conflictText } from '../wording/conflicts.ts';
import type { Reach, Restored, UndoPlan, UndoTarget } from './protocol.ts';
import { filesOf } from './side-by-side.ts';

const MOST_CONFLICTS = 100;

async function reached(
  id: string,
  reach: Reach,
  direction: Direction,
  session: Session,
): Promise<{ runs: PastRun[]; passed: SkippedRun[] }> {
  if (reach !== 'turn' && (reach === 'later') !== (direction === 'undo'))
    throw new DriftError(`The reach "${reach}" does not go with ${direction}.`);
  await catchUp(session);
  const { runs, passed } =
    reach === 'turn'
      ? turnToRestore(id, direction)
      : reach === 'later'
        ? runsBackTo(id, session.world)
        : { runs: undoneWith(id), passed: [] };
  if (runs.length === 0) throw new DriftError(`All of that is ${direction}ne already.`);
  return { runs, passed: passed.filter(({ stands }) => stands) };
}

const staying = ({ run, why }: SkippedRun): string => oneLine(`${runLabel(run)} stays as it is: ${why}.`);

export function restoredView(views: readonly UndoView[], direction: Direction, world: World): Restored {
  const restorations = views.map((view) => view.restoration);
  const restoration = combined(restorations);
  const leftOut = new Set(views.flatMap(({ run }) => leftOutOf(run.snapshot, world)));
  const cautions = [
    cautionAbout(restoration, direction, world),
    leftOut.size > 0 && `That leaves out ${[...leftOut].join('; ')}.`,
    ...(views[0]?.skipped ?? []).map(staying),
  ];
  const conflicts = restoration.held.map((conflict) => oneLine(conflictText(conflict, world)));
  const rest = conflicts.splice(MOST_CONFLICTS).length;
  return {
    summary: restorationOverview(restorations, direction).summary,
    outcome: oneLine(outcomeOf(views, direction, false, 'Redo')),
    conflicts: rest > 0 ? [...conflicts, `and ${count(rest, 'more path')}`] : conflicts,
    overrule: overrulingCommand(views),
    caution: oneLine(cautions.filter(Boolean).join(' ')) || undefined,
    merges: filesOf(mergesIn(restoration), world).files,
  };
}

function refusalOf(views: readonly UndoView[], id: string, { settings }: Session): string | undefined {
  const isWhole = views.length > 1 && !isTurn(views);
  const hasConflict = views.some(({ restoration }) => restoration.held.length > 0);
  if (settings.dry_run) return 'Drift is set to a dry run, so it undoes nothing.';
  if (!hasConflict || (!isWhole && views.some(hasWork))) return undefined;
  const cause = isWhole ? 'These runs go back all together or not at all' : 'Nothing of that can be undone';
  const command = isWhole ? `drift undo --force --to ${shortId(id)}` : overrulingCommand(views);
  const way = command ? ` In a terminal, \`${command}\` overwrites them, and \`drift redo\` brings them back.` : '';
  return `${cause}, and these files are in the way.${way}`;
}

export async function planUndo(id: string, reach: Reach, session: Session): Promise<UndoPlan> {
  const { runs, passed } = await reached(id, reach, 'undo', session);
  const request = { direction: 'undo' as const, id, only: [], runs: runs.map((run) => run.id) };
  let views: UndoView[] = [];
  await undoOrRedo(request, asDryRun(session), (shown) => {
    views = shown;
  });
  const { summary, conflicts, caution, merges } = await usingStore(() => restoredView(views, 'undo', session.world));
  return {
    runs: runs.map((run) => ({ id: run.id, command: visible(run.command) })),
    summary,
    cautions: [...conflicts, ...passed.map(staying), ...(caution ? [caution] : [])],
    merges,
    refusal: refusalOf(views, id, session),
  };
}

export async function undoOrRedoOnPage(
  direction: Direction,
  { id, runs: shown, reach }: UndoTarget,
  session: Session,
): Promise<Restored> {
  const found = reach && (await reached(id, reach, direction, session));
  const runs = found ? found.runs.map((run) => run.id) : shown;
  if (found && (shown || reach !== 'turn') && runs?.some((run) => !shown?.includes(run)))
    throw new DriftError('The runs are no longer those that were shown, so nothing was touched.', 'Look again.');
  const done = await undoOrRedo({ direction, id, only: [], runs, wholeTurn: reach === 'turn' }, session, () => {});
  if (done.length === 0) throw new DriftError('Drift is set to a dry run, so nothing was touched.');
  const views = done.map((view) => ({ ...view, skipped: found?.passed ?? [] }));
  return usingStore(() => restoredView(views, direction, session.world));
}
