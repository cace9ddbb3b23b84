// Going back and forth in the record.

import { driftPath } from '../config/home.ts';
import { DriftError, errorMessage } from '../core/errors.ts';
import { withLock } from '../core/lock.ts';
import { isWithin } from '../core/paths.ts';
import { count } from '../core/words.ts';
import { differencesOf } from '../preview/differences.ts';
import { shortId } from '../store/history.ts';
import { upgraded } from '../store/legacy.ts';
import { limitsOf } from '../store/prune.ts';
import { type Direction, isQuiet, type Snapshot, undoState } from '../store/record.ts';
import { planRestoration, type Restoration, type RestoreOptions } from '../store/restoration.ts';
import { assertContentIsThere, restore } from '../store/restore.ts';
import { usingStore } from '../store/store.ts';
import { requireConsent, type Session } from './front.ts';
import { settleAbandoned } from './run.ts';
import { type PastRun, runById, runLabel, runToRedo, runToUndo } from './timeline.ts';

export interface UndoRequest {
  direction: Direction;
  id: string | undefined;
  only: string[];
}

export interface UndoView {
  direction: Direction;
  run: PastRun & { snapshot: Snapshot };
  restoration: Restoration;
}

const MOST_PASSED_SHOWN = 5;

function chooseRun({ direction }: UndoRequest, { front, consent, settings }: Session): string {
  if (direction === 'redo') {
    const run = runToRedo();
    if (!run) throw new DriftError('There is nothing to redo.', '`drift history` shows what has been undone.');
    return run.id;
  }
  const { run, passed } = runToUndo();
  for (const item of passed.slice(0, MOST_PASSED_SHOWN))
    front.notice(`Passing over ${runLabel(item.run)}: ${item.why}.`);
  if (passed.length > MOST_PASSED_SHOWN)
    front.notice(`Passing over ${count(passed.length - MOST_PASSED_SHOWN, 'more run')}.`);
  if (!run) throw new DriftError('There is nothing to undo.', '`drift history` shows the runs.');
  // Unasked, undoing an older run in place of the one that was meant would do harm.
  if (consent.yes && !settings.dry_run && passed.some(({ stands }) => stands)) {
    throw new DriftError(
      'The last run cannot be undone, so nothing was touched.',
      `\`drift undo ${shortId(run.id)}\` undoes ${runLabel({ ...run, id: '' })}.`,
    );
  }
  return run.id;
}

/** Half of a move would leave the file under neither name, or under both. */
function withOtherNames(only: string[], { files }: Snapshot): string[] {
  const names = (only.length > 0 ? differencesOf(files) : []).flatMap(({ path, to }) => (to ? [[path, to]] : []));
  const isChosen = (path: string): boolean => only.some((chosen) => isWithin(path, chosen));
  return [
    ...only,
    ...names.filter((pair) => pair.some(isChosen)).flatMap((pair) => pair.filter((path) => !isChosen(path))),
  ];
}

function hasWork({ moves }: Restoration): boolean {
  return moves.some(({ change }) => !isQuiet(change));
}

/** Shows what would be restored, confirms, and does it. Returns what was done, or undefined after a dry run. */
export async function travel(
  request: UndoRequest,
  session: Session,
  show: (view: UndoView) => void,
): Promise<UndoView | undefined> {
  const { front, settings, consent } = session;
  const { direction } = request;
  await settleAbandoned(settings, front);
  const chosen = runById(request.id ?? chooseRun(request, session));
  const { id } = chosen;
  const only = withOtherNames(request.only, chosen.snapshot);
  const options: RestoreOptions = { direction, only, force: consent.force, largestKept: limitsOf(settings).bytes };
  const look = (): UndoView => {
    const found = runById(id);
    const snapshot = upgraded(found.snapshot);
    const restoration = planRestoration(snapshot, options);
    assertContentIsThere(restoration.moves);
    return { direction, run: { ...found, snapshot }, restoration };
  };

  const shown = await usingStore(look);
  const { restoring } = shown.run.snapshot;
  const { moves, held, settled } = shown.restoration;
  if (restoring) front.notice(`An earlier ${restoring} of this run was interrupted.`);
  if (moves.length + held.length + settled.length === 0 && !restoring) {
    if (direction === 'undo' && undoState(shown.run.snapshot) === 'undone')
      throw new DriftError(
        `${runLabel(shown.run)} is undone already.`,
        `\`drift redo ${shortId(id)}\` brings it back.`,
      );
    throw new DriftError(
      `There is nothing to ${direction} in ${runLabel(shown.run)}${only.length > 0 ? ' at those paths' : ''}.`,
      `\`drift diff ${shortId(id)}\` shows what it changed.`,
    );
  }
  show(shown);
  if (settings.dry_run) return undefined;
  if (hasWork(shown.restoration))
    await requireConsent(session, direction === 'undo' ? 'Undo it?' : 'Redo it?', 'Nothing was touched');
  // The files may have changed while the question stood.
  const carryOut = (): UndoView => {
    const view = look();
    try {
      restore(view.run.snapshot, view.restoration, options);
    } catch (error) {
      if (error instanceof DriftError) throw error;
      throw new DriftError(
        `The ${direction} stopped part of the way (${errorMessage(error)}). Nothing is lost.`,
        `Mend that, then \`drift ${direction} ${shortId(id)}\` finishes it.`,
      );
    }
    return view;
  };
  return withLock({ folder: driftPath('locks', 'restore'), kind: 'sole', waitMs: 5000 }, () => usingStore(carryOut));
}

/** The error for a restoration that left paths alone. */
export function incompleteness({ direction, run, restoration: { held } }: UndoView): DriftError | undefined {
  if (held.length === 0) return undefined;
  const overrule = `\`drift ${direction} --force ${shortId(run.id)}\` overrules a conflict, and keeps what it overwrites.`;
  const older = direction === 'undo' ? ['An older run is undone by its id from `drift history`.'] : [];
  return new DriftError(
    `The ${direction} is not complete: ${count(held.length, 'path was', 'paths were')} left alone.`,
    [...(held.some(({ forcible }) => forcible) ? [overrule] : []), ...older].join(' '),
  );
}
