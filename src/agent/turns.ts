// Undo and diff for a whole turn.
import { DriftError } from '../core/errors.ts';
import { canUndo, loadSnapshot, type Snapshot } from '../store/record.ts';
import { incompleteness, travel, type UndoView } from '../workflow/undo.ts';
import type { Agent } from './agent.ts';
import { type Chat, runsByTurn } from './chats.ts';

/** The runs of the last turn whose changes still stand, oldest first. */
export function standingRuns(chat: Chat): Snapshot[] {
  for (const ids of runsByTurn(chat).reverse()) {
    const runs = ids.flatMap((id) => loadSnapshot(id) ?? []).filter(canUndo);
    if (runs.length > 0) return runs;
  }
  throw new DriftError('No turn of this conversation has a change that still stands.');
}

/** It stops at a conflict, because the runs before that one rest on the same files. */
export async function undoTurn(agent: Agent, show: (view: UndoView) => void): Promise<void> {
  const undone: string[] = [];
  try {
    for (const { id } of standingRuns(agent.chat).reverse()) {
      const [done] = await travel({ direction: 'undo', id, only: [] }, agent.session, (views) => views.forEach(show));
      if (!done) throw new DriftError('This is a dry run, so nothing was undone.');
      undone.push(done.run.command);
      const failure = incompleteness([done]);
      if (failure) throw failure;
    }
  } finally {
    if (undone.length > 0) agent.note(`The user undid these, so their changes to files are gone: ${undone.join('; ')}`);
  }
}
