// Undo and diff for a whole turn.
import { DriftError } from '../core/errors.ts';
import { shortPath } from '../core/paths.ts';
import { listed } from '../core/words.ts';
import { canUndo, loadSnapshot, type Snapshot } from '../store/record.ts';
import { hasWork, incompleteness, travel, type UndoView } from '../workflow/undo.ts';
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

export async function undoTurn(
  agent: Agent,
  show: (views: UndoView[]) => void = () => {},
  named?: string,
): Promise<void> {
  const runs = standingRuns(agent.chat, named)
    .map(({ id }) => id)
    .reverse();
  const done = await travel({ direction: 'undo', id: undefined, only: [], runs }, agent.session, show);
  if (done.length === 0) throw new DriftError('This is a dry run, so nothing was undone.');
  const held = done.flatMap(({ restoration }) =>
    restoration.held.map(({ path }) => shortPath(path, agent.session.world)),
  );
  const but = held.length > 0 ? ` But ${listed([...new Set(held)], 10)} could not be restored.` : '';
  const commands = done.map(({ run }) => run.command).join('; ');
  if (done.some(hasWork)) agent.note(`The user undid what these did to files: ${commands}.${but}`);
  const failure = incompleteness(done);
  if (failure) throw failure;
  const isWhole = done.every(
    ({ run: { snapshot } }) => !snapshot.blind && !snapshot.gaps?.length && !snapshot.beyond?.length,
  );
  agent.say(`Undone${isWhole ? '' : ', as far as Drift had saved the files'}. \`drift redo\` brings the turn back.`);
}
