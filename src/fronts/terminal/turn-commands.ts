// /undo, /redo and /diff, for the terminal, the page and a script. Each brings its own way to draw changes.

import type { Agent } from '../../agent/agent.ts';
import type { SlashCommand } from '../../agent/commands.ts';
import { standingRuns, undoOrRedoTurn } from '../../agent/undo.ts';
import type { Direction } from '../../core/direction.ts';
import { clipped } from '../../core/words.ts';
import { netChanges } from '../../store/changes/net.ts';
import type { Change } from '../../store/runs/record.ts';
import { usingStore } from '../../store/storage/objects.ts';
import { standingChanges } from '../../store/versions/versions.ts';
import { incompleteness, type UndoView } from '../../workflow/undo/undo.ts';
import { outcomeOf } from './views/changes.ts';

export interface ChangesView {
  /** What an undo or a redo is about to do, with its conflicts and merges. */
  restorations(views: UndoView[]): void;
  changes(changes: Change[]): void;
}

export async function restoreTurn(
  agent: Agent,
  direction: Direction,
  view: ChangesView,
  named?: string,
): Promise<void> {
  const done = await undoOrRedoTurn(agent, { direction, named }, view.restorations);
  const failure = incompleteness(done);
  if (failure) throw failure;
  const prompt = clipped(done[0]?.run.snapshot.row?.query ?? '', 60);
  agent.say(`${outcomeOf(done, direction, false, '/redo')} That was the turn "${prompt}".`);
}

export function turnCommands(view: ChangesView): Record<string, SlashCommand> {
  return {
    undo: { about: "take back the last turn's changes", run: (agent) => restoreTurn(agent, 'undo', view) },
    redo: { about: 'make the changes of an undone turn again', run: (agent) => restoreTurn(agent, 'redo', view) },
    diff: {
      about: 'show what the last turn changed',
      async run({ chat, session }) {
        const runs = await standingRuns(chat, session);
        await usingStore(() => view.changes(netChanges(runs.map(standingChanges))));
      },
    },
  };
}
