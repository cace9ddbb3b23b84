// The turns of a conversation as the store has them, for undo, redo and diff.

import type { Direction } from '../core/direction.ts';
import { DriftError } from '../core/errors.ts';
import { canUndo, isUndone, type Snapshot, undoState } from '../store/runs/record.ts';
import type { Session } from '../workflow/front.ts';
import { catchUp } from '../workflow/run/recovery.ts';
import { commandOf } from '../workflow/undo/labels.ts';
import { type UndoView, undoOrRedo } from '../workflow/undo/undo.ts';
import type { Chat } from './chats.ts';
import { openRunsOf, runsOfTurns } from './turn-changes.ts';

/** The runs of each turn, oldest first. */
export const runsByTurn = ({ entries }: Chat): Snapshot[][] => runsOfTurns(entries.filter(({ typed }) => typed));

const lastRestored = (runs: Snapshot[]): number => Math.max(...runs.map(({ sequence }) => sequence.restored ?? 0));

/** The runs whose changes still stand, oldest first: of the turn that has the run `named`, or else of the last one. */
function lastStanding(chat: Chat, named?: string): Snapshot[] {
  const turn = runsByTurn(chat).findLast(
    (runs) => runs.some(canUndo) && (!named || runs.some(({ id }) => id === named)),
  );
  return turn?.filter(canUndo) ?? [];
}

/** The same once the records are up to date. It throws if there are none. */
export async function standingRuns(chat: Chat, session: Session, named?: string): Promise<Snapshot[]> {
  await catchUp(session);
  const [open] = chat.entries.flatMap(({ turn }) => (turn ? openRunsOf(turn) : []));
  if (open)
    throw new DriftError(
      `What \`${commandOf(open.row)}\` changes is not recorded yet, so nothing was touched.`,
      `If it still runs, wait for it, or stop the process ${open.processes.at(-1)?.pid ?? 'yourself'}.`,
    );
  const runs = lastStanding(chat, named);
  if (runs.length > 0) return runs;
  throw new DriftError(
    named ? 'That turn has nothing left to undo.' : 'This conversation has no change that is left to undo.',
  );
}

/** Of the last turn that has any, newest first. */
export function lastStandingIds(chat: Chat): string[] {
  return lastStanding(chat)
    .map(({ id }) => id)
    .reverse();
}

/** Of the turn that was undone last, oldest first. */
function undoneRuns(chat: Chat): Snapshot[] {
  const turns = runsByTurn(chat).map((runs) => runs.filter(isUndone));
  const [last] = turns.filter((runs) => runs.length > 0).sort((a, b) => lastRestored(b) - lastRestored(a));
  if (last) return last;
  throw new DriftError('This conversation has no turn that is undone.');
}

/** Returns what was done. */
export async function undoOrRedoTurn(
  { chat, session }: { chat: Chat; session: Session },
  { direction, named }: { direction: Direction; named?: string | undefined },
  show: (views: UndoView[]) => void,
): Promise<UndoView[]> {
  const chosen = direction === 'undo' ? (await standingRuns(chat, session, named)).reverse() : undoneRuns(chat);
  // The first release gave its runs no turn.
  const runs = chosen[0]?.row?.turn ? undefined : chosen.map(({ id }) => id);
  const done = await undoOrRedo({ direction, id: chosen[0]?.id, wholeTurn: true, only: [], runs }, session, show);
  if (done.length === 0) throw new DriftError('This is a dry run, so nothing was touched.');
  return done;
}

/** What has been undone or redone since the model was last told, wherever the user did that. */
export function noticesOfUndos(chat: Chat): string {
  const told = chat.undone ?? {};
  const runs = runsByTurn(chat)
    .flat()
    .filter((run) => canUndo(run) || isUndone(run));
  const news = Object.entries({
    undone: 'undid',
    'partly undone': 'undid a part of',
    undoable: 'brought back',
  }).flatMap(([state, verb]) => {
    const commands = runs
      .filter((run) => undoState(run) === state && (told[run.id] ?? 'undoable') !== state)
      .map(({ row }) => commandOf(row));
    return commands.length > 0 ? `The user ${verb} what these did to files: ${commands.join('; ')}.` : [];
  });
  chat.undone = Object.fromEntries(runs.filter(isUndone).map((run) => [run.id, undoState(run)]));
  return news.join(' ');
}
