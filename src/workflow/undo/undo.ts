// Going back and forth in the record.

import { v4 as uuid } from 'uuid';
import { isAgent } from '../../core/authors.ts';
import type { Direction } from '../../core/direction.ts';
import { DriftError, EXIT, errorMessage } from '../../core/errors.ts';
import { count, listed } from '../../core/words.ts';
import { quote } from '../../effects/shell/quote.ts';
import { shortId } from '../../store/history/history.ts';
import { assertContentIsThere, restore } from '../../store/restore/apply.ts';
import { afterSteps, type FileView, onDisk } from '../../store/restore/file-view.ts';
import { planRestoration, type Restoration, type RestoreOptions } from '../../store/restore/plan.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { lockingPaths } from '../../store/runs/locks.ts';
import { endsOf, isQuiet, isRestoring, snapshotPath, undoState } from '../../store/runs/record.ts';
import { nextSequence } from '../../store/runs/time.ts';
import { withAccess } from '../../store/snapshot/access.ts';
import { usingStore } from '../../store/storage/objects.ts';
import { requireConsent, type Session } from '../front.ts';
import { catchUp } from '../run/recovery.ts';
import { runLabel } from './labels.ts';
import {
  runById,
  runsBackTo,
  runsThatChanged,
  runsToRedo,
  runsToUndo,
  type SavedRun,
  type SkippedRun,
  turnToRestore,
} from './timeline.ts';

export interface UndoRequest {
  direction: Direction;
  id: string | undefined;
  only: string[];
  /** Also take back every later run in that run's project. */
  andLater?: boolean;
  /** Restore all of that run's turn. */
  wholeTurn?: boolean;
  /** Exactly these runs, in the order in which they are restored. */
  runs?: string[] | undefined;
}

export interface UndoView {
  direction: Direction;
  run: SavedRun;
  restoration: Restoration;
  /** The paths that it is limited to, if any. */
  only: readonly string[];
  /** The calls of its turn that cannot be taken back. */
  skipped: SkippedRun[];
  /** Once it is done: the paths whose extended attributes could not be set. */
  inexact?: string[];
}

interface ChosenRuns {
  /** In the order in which they are restored. */
  ids: string[];
  skipped?: SkippedRun[];
  /** By a run's id, where each takes back its own share of the paths that were asked for. */
  paths?: Map<string, string[]>;
}

type OptionsOf = (id: string) => RestoreOptions;

const MOST_PASSED_SHOWN = 5;

/** Those that leave something standing get a line each. The rest share one. */
function tellPassed(passed: readonly SkippedRun[], { front }: Session): void {
  const named = passed.length === 1 ? passed : passed.filter(({ stands }) => stands).slice(0, MOST_PASSED_SHOWN);
  for (const { run, why } of named) front.notice(`Undo skips ${runLabel(run)}, because ${why}.`);
  if (passed.length > named.length)
    front.notice(
      `Undo skips ${count(passed.length - named.length, named.length > 0 ? 'more run' : 'run')}, which \`drift history\` lists.`,
    );
}

/** Undoing an older run in place of the one that was meant would do harm, so a run that cannot be undone stops it. */
async function lastRuns(session: Session): Promise<ChosenRuns> {
  const { front, consent, settings } = session;
  const { runs, passed, skipped } = runsToUndo(session.world);
  const [oldest, obstacle] = [runs.at(-1), passed.find(({ stands }) => stands)];
  if (obstacle && !(oldest && settings.dry_run)) {
    const cause = `Undo stops at ${runLabel(obstacle.run)}, because ${obstacle.why}.`;
    const before = runs.length > 1 ? 'the turn before it' : oldest && runLabel({ ...oldest, id: '' });
    const goesOn = oldest && front.interactive && !consent.yes;
    if (goesOn) front.notice(cause);
    if (!goesOn || !(await front.confirm(`Leave it as it is, and go on to ${before}?`)))
      throw new DriftError(
        goesOn ? 'Nothing was touched.' : `${cause} Nothing was touched.`,
        oldest
          ? `\`drift undo ${runs.length > 1 ? '--turn ' : ''}${shortId(oldest.id)}\` undoes ${before}.`
          : 'There is nothing to undo before it.',
        goesOn ? EXIT.refused : EXIT.failure,
      );
  }
  tellPassed(
    [
      ...passed.filter((item) => item !== obstacle || settings.dry_run),
      ...skipped.filter(({ cause }) => cause !== 'unseen'),
    ],
    session,
  );
  if (!oldest) throw new DriftError('There is nothing to undo.', '`drift history` shows the runs.');
  return { ids: runs.map(({ id }) => id), skipped };
}

async function chooseRuns(
  { direction, id, andLater, wholeTurn, only, runs: named }: UndoRequest,
  session: Session,
): Promise<ChosenRuns> {
  if (named) return { ids: named };
  if (id !== undefined && wholeTurn) {
    const { runs, passed } = turnToRestore(id, direction);
    return { ids: runs.length > 0 ? runs.map((run) => run.id) : [id], skipped: passed };
  }
  if (id !== undefined && andLater) {
    const { runs, passed } = runsBackTo(id, session.world);
    tellPassed(passed, session);
    const skipped = passed.filter(({ stands }) => stands);
    if (skipped.some(({ cause }) => cause !== 'unseen') && !session.consent.force && !session.settings.dry_run)
      throw new DriftError(
        'Not every run since then can be undone, so nothing was touched.',
        '--force undoes the others.',
      );
    // The user has been told of these, and has chosen to go on.
    const accepted = skipped.map((item) => (item.cause === 'unseen' ? item : { ...item, cause: 'beyond' as const }));
    return { ids: runs.length > 0 ? runs.map((run) => run.id) : [id], skipped: accepted };
  }
  if (id !== undefined) return { ids: [id] };
  if (direction === 'undo' && only.length > 0) {
    const paths = runsThatChanged(only, session.world);
    return { ids: [...paths.keys()], paths };
  }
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
  return { ids: runs.map((run) => run.id) };
}

function viewOf(id: string, options: RestoreOptions, view: FileView, earlier: readonly UndoView[]): UndoView {
  const run = runById(id);
  const restoration = planRestoration(
    run.snapshot,
    options,
    view,
    earlier.flatMap((other) => other.run.snapshot.files.flatMap(endsOf)),
  );
  assertContentIsThere(restoration.steps);
  return { direction: options.direction, run, restoration, only: options.only, skipped: [] };
}

/** Each run is planned on the files as the runs before it in the list would leave them. */
function foresee(ids: readonly string[], optionsOf: OptionsOf): UndoView[] {
  return withAccess((access) => {
    const views: UndoView[] = [];
    let view = onDisk(access);
    for (const id of ids) {
      const last = views.at(-1);
      if (last) view = afterSteps(view, last.restoration.steps);
      views.push(viewOf(id, optionsOf(id), view, views));
    }
    return views;
  });
}

const onlyFlags = (only: readonly string[]): string => only.map((path) => ` --only ${quote(path)}`).join('');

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

/** A turn is one group, in however many goes it is undone. */
function groupOf(views: readonly UndoView[], { id, andLater, wholeTurn }: UndoRequest): string | undefined {
  const { by, turn } = views[0]?.run ?? {};
  if (id !== undefined && !andLater && !wholeTurn && views.length === 1) return undefined;
  if (turn !== undefined && (views.length === 1 || isTurn(views))) return `${by} ${turn}`;
  return views.length > 1 ? uuid() : undefined;
}

/** The files may have changed while the question stood, so each run is planned again. */
function carryOut(
  ids: readonly string[],
  group: string | undefined,
  optionsOf: OptionsOf,
  isAllOrNothing: boolean,
): UndoView[] {
  const done: UndoView[] = [];
  for (const [index, id] of ids.entries()) {
    if (isAllOrNothing && done.some(({ restoration }) => restoration.held.length > 0)) break;
    const options = optionsOf(id);
    const { direction } = options;
    withAccess((access) => {
      const view = viewOf(id, options, onDisk(access), done);
      const { snapshot } = view.run;
      try {
        snapshot.sequence.restored = nextSequence();
        // An undo that finishes one which was cut short stays in its group.
        if (direction === 'undo' && !isRestoring(snapshot)) snapshot.group = group;
        view.inexact = restore(view.run.snapshot, view.restoration, options, access);
      } catch (error) {
        if (error instanceof DriftError) throw error;
        const progress =
          index > 0 || loadSnapshot(id)?.state !== 'done' ? 'stopped part of the way' : 'could not start';
        throw new DriftError(
          `The ${direction} ${progress} (${errorMessage(error)}). Nothing is lost.`,
          `Put that right, and then \`drift ${direction}${ids.length > 1 ? '' : ` ${shortId(id)}`}\` finishes it.`,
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
  await catchUp(session);
  const { ids: chosen, skipped = [], paths: shares } = await chooseRuns(request, session);
  const together = chosen.length > 1 ? chosen.flatMap((id) => loadSnapshot(id) ?? []) : [];
  const optionsOf: OptionsOf = (id) => ({ direction, only: shares?.get(id) ?? only, force: consent.force, together });
  const all = await usingStore(() => foresee(chosen, optionsOf));
  const views = all.filter(
    ({ run, restoration: { steps, held, settled } }) =>
      isRestoring(run.snapshot) || steps.length + held.length + settled.length > 0,
  );
  if (views.length === 0) throw nothingToDo(all[0] as UndoView, only);
  for (const { state } of views.map(({ run }) => run.snapshot).filter(isRestoring))
    front.notice(`An earlier ${state === 'undoing' ? 'undo' : 'redo'} of this run was interrupted.`);
  show(views);
  if (settings.dry_run) return [];
  // A turn is restored as far as it can be, as one run is. So are paths that were named one by one.
  const isAllOrNothing = views.length > 1 && !consent.force && !isTurn(views) && !shares;
  if (isAllOrNothing && views.some(({ restoration }) => restoration.held.length > 0))
    throw new DriftError(
      'Not all of these runs can be restored whole, so nothing was touched.',
      `\`drift ${direction} --force${direction === 'undo' ? ` --to ${shortId(chosen.at(-1) ?? '')}` : ''}${onlyFlags(only)}\` restores all that it can, and keeps what it overwrites.`,
    );
  const question = `${direction === 'undo' ? 'Undo' : 'Redo'} ${isTurn(views) ? 'this turn' : views.length > 1 ? `these ${views.length} runs` : 'it'}?`;
  if (views.some(hasWork)) await requireConsent(session, question, 'Nothing was touched');
  const ids = views.map(({ run }) => run.id);
  const paths = views.flatMap(({ run: { id, snapshot } }) => [
    snapshotPath(id),
    ...snapshot.files.filter((change) => !isQuiet(change)).flatMap(endsOf),
  ]);
  const done = await lockingPaths(paths, () => carryOut(ids, groupOf(views, request), optionsOf, isAllOrNothing));
  return done.map((view) => ({ ...view, skipped }));
}

/** The command that restores what these left alone, and no other run. Undefined if force would not help. */
export function overrulingCommand(views: readonly UndoView[]): string | undefined {
  const view = views.find(({ restoration }) => restoration.held.some(({ forcible }) => forcible));
  return (
    view &&
    `drift ${view.direction} --force ${isTurn(views) ? '--turn ' : ''}${shortId(view.run.id)}${onlyFlags(view.only)}`
  );
}

/** The error for a restoration that left paths alone. */
export function incompleteness(views: readonly UndoView[]): DriftError | undefined {
  const held = views.flatMap(({ restoration }) => restoration.held);
  const view = views.find(({ restoration }) => restoration.held.length > 0);
  const lost = views[0]?.skipped.filter(({ cause }) => cause === 'lost' || cause === 'open') ?? [];
  if (!view && lost.length > 0)
    return new DriftError(
      `The undo is not complete: ${listed(
        lost.map(({ run }) => runLabel(run)),
        2,
      )} of that turn could not be taken back.`,
      'The rest of the turn is undone.',
    );
  if (!view) return undefined;
  const { direction } = view;
  const command = overrulingCommand(views);
  const overrule = `\`${command}\` restores those too, and \`drift ${direction === 'undo' ? 'redo' : 'undo'}\` brings back what it overwrites.`;
  const older = direction === 'undo' ? ['An older run is undone by its id from `drift history`.'] : [];
  const paths = new Set(held.map(({ path }) => path));
  return new DriftError(
    `The ${direction} is not complete: ${count(paths.size, 'path was', 'paths were')} left alone.`,
    [...(command ? [overrule] : []), ...older].join(' '),
  );
}
