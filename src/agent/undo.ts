// Undo and diff for a whole turn.

import { DriftError } from '../core/errors.ts';
import { clipped } from '../core/words.ts';
import { loadSnapshot } from '../store/runs/load.ts';
import { canUndo, isWhole, type Snapshot, undoState } from '../store/runs/record.ts';
import { commandOf } from '../workflow/undo/labels.ts';
import { incompleteness, type UndoView, undoOrRedo } from '../workflow/undo/undo.ts';
import type { Agent } from './agent.ts';
import { type Chat, runsByTurn } from './chats.ts';

/** The runs whose changes still stand, oldest first: of the turn that has the run `named`, or else of the last one. */
export function standingRuns(chat: Chat, named?: string): Snapshot[] {
  for (const ids of runsByTurn(chat).reverse()) {
    const runs = ids.flatMap((id) => loadSnapshot(id) ?? []).filter(canUndo);
    if (runs.length > 0 && (!named || ids.includes(named))) return runs;
  }
  throw new DriftError(
    named ? 'That turn has nothing left to undo.' : 'This conversation has no change that is left to undo.',
  );
}

/** What has been undone or redone since the model was last told, wherever the user did that. */
export function noticesOfUndos(chat: Chat): string {
  const told = chat.undone ?? {};
  const runs = runsByTurn(chat)
    .flat()
    .flatMap((id) => loadSnapshot(id) ?? []);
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
  chat.undone = Object.fromEntries(
    runs.map((run) => [run.id, undoState(run)]).filter(([, state]) => state !== 'undoable'),
  );
  return news.join(' ');
}

export async function undoTurn(
  agent: Agent,
  show: (views: UndoView[]) => void = () => {},
  named?: string,
): Promise<void> {
  const runs = standingRuns(agent.chat, named)
    .map(({ id }) => id)
    .reverse();
  const done = await undoOrRedo({ direction: 'undo', id: undefined, only: [], runs }, agent.session, show);
  if (done.length === 0) throw new DriftError('This is a dry run, so nothing was undone.');
  const failure = incompleteness(done);
  if (failure) throw failure;
  agent.say(
    `Undone${done.every(({ run }) => isWhole(run.snapshot)) ? '' : ', as far as Drift had saved the files'}. That was the turn "${clipped(done[0]?.run.snapshot.row?.query ?? '', 60)}", and \`drift redo\` makes its changes again.`,
  );
}
