// Going back and forth in the record.
import { v4 as uuid } from 'uuid';
import { driftPath } from '../../config/home.ts';
import { isAgent } from '../../core/authors.ts';
import { DriftError, errorMessage } from '../../core/errors.ts';
import { withLock } from '../../core/lock.ts';
import { count } from '../../core/words.ts';
import { shortId } from '../../store/history/history.ts';
import { assertContentIsThere, restore } from '../../store/restore/apply.ts';
import { afterSteps, type FileView, onDisk } from '../../store/restore/file-view.ts';
import { planRestoration, type Restoration, type RestoreOptions } from '../../store/restore/plan.ts';
import { type Direction, endsOf, isQuiet, loadSnapshot, undoState } from '../../store/runs/record.ts';
import { upgraded } from '../../store/runs/upgrade.ts';
import { withAccess } from '../../store/snapshot/access.ts';
import { usingStore } from '../../store/storage/objects.ts';
import { requireConsent, type Session } from '../front.ts';
import { settleAbandoned } from '../run/finish.ts';
import { catchUp } from '../run/observed.ts';
import {
  nextRestoreTime,
  type Passed,
  runById,
  runLabel,
  runsBackTo,
  runsToRedo,
  runsToUndo,
  type SavedRun,
} from './timeline.ts';

export interface UndoRequest {
  direction: Direction;
  id: string | undefined;
  only: string[];
  /** Also take back every later run in that run's project. */
  andLater?: boolean;
  /** Exactly these runs, in the order in which they are restored. */
  runs?: string[] | undefined;
}

export interface UndoView {
  direction: Direction;
  run: SavedRun;
  restoration: Restoration;
}

const MOST_PASSED_SHOWN = 5;

/** Those that leave something standing get a line each. The rest share one. */
function tellPassed(passed: readonly Passed[], { front }: Session): void {
  const named = passed.length === 1 ? passed : passed.filter(({ stands }) => stands).slice(0, MOST_PASSED_SHOWN);
  for (const { run, why } of named) front.notice(`Undo skips ${runLabel(run)}, because ${why}.`);
  if (passed.length > named.length)
    front.notice(
      `Undo skips ${count(passed.length - named.length, named.length > 0 ? 'more run' : 'run')}, which \`drift history\` lists.`,
    );
}

function lastRuns(session: Session): string[] {
  const { runs, passed } = runsToUndo(session.world);
  const [run] = runs;
  tellPassed(passed, session);
  if (!run) throw new DriftError('There is nothing to undo.', '`drift history` shows the runs.');
  // Unasked, undoing an older run in place of the one that was meant would do harm.
  if (session.consent.yes && !session.settings.dry_run && passed.some(({ stands }) => stands)) {
    throw new DriftError(
      'The last run cannot be undone, so nothing was touched.',
      runs.length > 1
        ? '`drift undo` without --yes offers the turn before it.'
        : `\`drift undo ${shortId(run.id)}\` undoes ${runLabel({ ...run, id: '' })}.`,
    );
  }
  return runs.map(({ id }) => id);
}

/** The ids, in the order in which they are restored. */
function chooseRuns({ direction, id, andLater, runs: named }: UndoRequest, session: Session): string[] {
  if (named) return named;
  if (id !== undefined && andLater) {
    const { runs, passed } = runsBackTo(id, session.world);
    tellPassed(passed, session);
    if (
      passed.some(({ stands, run }) => stands || run.snapshot?.state === 'running') &&
      !session.consent.force &&
      !session.settings.dry_run
    )
      throw new DriftError(
        'Not every run since then can be undone, so nothing was touched.',
        '--force undoes the others.',
      );
    return runs.length > 0 ? runs.map((run) => run.id) : [id];
  }
  if (id !== undefined) return [id];
  if (direction === 'undo') return lastRuns(session);
  const { runs, isFromHere } = runsToRedo(session.world);
  const [first] = runs;
  if (!first) throw new DriftError('There is nothing to redo.', '`drift history` shows what has been undone.');
  // A redo may delete, and this one would do so unseen, where the user is not looking.
  if (!isFromHere && session.consent.yes && !session.settings.dry_run)
    throw new DriftError(
      `The last undo was of a run in another terminal and folder (${first.cwd}), so nothing was touched.`,
      `\`drift redo ${shortId(first.id)}\` redoes it.`,
    );
  return runs.map((run) => run.id);
}

function viewOf(id: string, options: RestoreOptions, view: FileView, earlier: readonly UndoView[]): UndoView {
  const found = runById(id);
  const snapshot = upgraded(found.snapshot);
  const restoration = planRestoration(
    snapshot,
    options,
    view,
    earlier.flatMap(({ run }) => run.snapshot.files.flatMap(endsOf)),
  );
  assertContentIsThere(restoration.steps);
  return { direction: options.direction, run: { ...found, snapshot }, restoration };
}

/** Each run is planned on the files as the runs before it in the list would leave them. */
function foresee(ids: readonly string[], options: RestoreOptions): UndoView[] {
  return withAccess((access) => {
    const views: UndoView[] = [];
    let view = onDisk(access);
    for (const id of ids) {
      const last = views.at(-1);
      if (last) view = afterSteps(view, last.restoration.steps);
      views.push(viewOf(id, options, view, views));
    }
    return views;
  });
}

function nothingToDo({ direction, run }: UndoView, only: readonly string[]): DriftError {
  if (direction === 'undo' && undoState(run.snapshot) === 'undone')
    return new DriftError(
      `${runLabel(run)} is undone already.`,
      `\`drift redo ${shortId(run.id)}\` makes its change again.`,
    );
  return new DriftError(
    `There is nothing to ${direction} in ${runLabel(run)}${only.length > 0 ? ' at those paths' : ''}.`,
    `\`drift diff ${shortId(run.id)}\` shows what it changed.`,
  );
}

export const hasWork = ({ restoration }: UndoView): boolean => restoration.steps.some(({ change }) => !isQuiet(change));

export function isTurn([first, ...rest]: readonly UndoView[]): boolean {
  const { by, turn } = first?.run ?? {};
  return (
    (isAgent(by) || turn !== undefined) &&
    rest.length > 0 &&
    rest.every(({ run }) => run.by === by && run.turn === turn)
  );
}

/** The files may have changed while the question stood, so each run is planned again. */
function carryOut(ids: readonly string[], options: RestoreOptions, isAllOrNothing: boolean): UndoView[] {
  const { direction } = options;
  const journey = ids.length > 1 && direction === 'undo' ? uuid() : undefined;
  const startedAt = nextRestoreTime();
  const done: UndoView[] = [];
  for (const [index, id] of ids.entries()) {
    if (isAllOrNothing && done.some(({ restoration }) => restoration.held.length > 0)) break;
    withAccess((access) => {
      const view = viewOf(id, options, onDisk(access), done);
      Object.assign(view.run.snapshot, { journey, restored: new Date(startedAt + index).toISOString() });
      try {
        restore(view.run.snapshot, view.restoration, options, access);
      } catch (error) {
        if (error instanceof DriftError) throw error;
        const progress = index > 0 || loadSnapshot(id)?.restoring ? 'stopped part of the way' : 'could not start';
        throw new DriftError(
          `The ${direction} ${progress} (${errorMessage(error)}). Nothing is lost.`,
          `Put that right, and then \`drift ${direction} ${shortId(id)}\` finishes it.`,
        );
      }
      done.push(view);
    });
  }
  return done;
}

/** Shows what would be restored, confirms once, and does it. Returns what was done, which after a dry run is nothing. */
export async function undoOrRedo(
  request: UndoRequest,
  session: Session,
  show: (views: UndoView[]) => void,
): Promise<UndoView[]> {
  const { front, settings, consent } = session;
  const { direction, only } = request;
  await settleAbandoned(settings, front);
  await catchUp(session);
  const chosen = chooseRuns(request, session);
  const together = chosen.length > 1 ? chosen.flatMap((id) => loadSnapshot(id) ?? []) : [];
  const options: RestoreOptions = { direction, only, force: consent.force, together };
  const all = await usingStore(() => foresee(chosen, options));
  const views = all.filter(
    ({ run, restoration: { steps, held, settled } }) =>
      run.snapshot.restoring || steps.length + held.length + settled.length > 0,
  );
  if (views.length === 0) throw nothingToDo(all[0] as UndoView, only);
  for (const { restoring } of views.map(({ run }) => run.snapshot))
    if (restoring) front.notice(`An earlier ${restoring} of this run was interrupted.`);
  show(views);
  if (settings.dry_run) return [];
  // A turn is restored as far as it can be, as one run is.
  const isAllOrNothing = views.length > 1 && !consent.force && !isTurn(views);
  if (isAllOrNothing && views.some(({ restoration }) => restoration.held.length > 0))
    throw new DriftError(
      'Not all of these runs can be restored whole, so nothing was touched.',
      `\`drift ${direction} --force${direction === 'undo' ? ` --to ${shortId(chosen.at(-1) ?? '')}` : ''}\` restores all that it can, and keeps what it overwrites.`,
    );
  const question = `${direction === 'undo' ? 'Undo' : 'Redo'} ${isTurn(views) ? 'this turn' : views.length > 1 ? `these ${views.length} runs` : 'it'}?`;
  if (views.some(hasWork)) await requireConsent(session, question, 'Nothing was touched');
  const ids = views.map(({ run }) => run.id);
  return withLock({ folder: driftPath('locks', 'restore'), kind: 'sole', waitMs: 5000 }, () =>
    usingStore(() => carryOut(ids, options, isAllOrNothing)),
  );
}

/** The error for a restoration that left paths alone. */
export function incompleteness(views: readonly UndoView[]): DriftError | undefined {
  const held = views.flatMap(({ restoration }) => restoration.held);
  const view = views.find(({ restoration }) => restoration.held.length > 0);
  if (!view) return undefined;
  const { direction, run } = view;
  const wholeTurn = isAgent(run.by) ? '' : ` --to ${shortId(views.at(-1)?.run.id ?? '')}`;
  const which = isTurn(views) && direction === 'undo' ? wholeTurn : ` ${shortId(run.id)}`;
  const overrule = `\`drift ${direction} --force${which}\` restores those too, and \`drift ${direction === 'undo' ? 'redo' : 'undo'}\` brings back what it overwrites.`;
  const older = direction === 'undo' ? ['An older run is undone by its id from `drift history`.'] : [];
  const paths = new Set(held.map(({ path }) => path));
  return new DriftError(
    `The ${direction} is not complete: ${count(paths.size, 'path was', 'paths were')} left alone.`,
    [...(held.some(({ forcible }) => forcible) ? [overrule] : []), ...older].join(' '),
  );
}
