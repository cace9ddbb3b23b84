// An undo or a redo in a terminal, from its preview to its last word.
import { realpathSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { incompleteness, type UndoRequest, undoOrRedo } from '../../workflow/undo/undo.ts';
import { Output } from './output.ts';
import { outcomeOf } from './views/changes.ts';
import { undoRows } from './views/undo.ts';

export async function undoOnScreen(request: UndoRequest, session: Session, results: NodeJS.WriteStream): Promise<void> {
  const page = new Output(session.settings.dry_run ? results : process.stderr);
  const done = await undoOrRedo(request, session, (views) => page.print([...undoRows(page, views, session.world), '']));
  if (done.length === 0) return;
  const failure = incompleteness(done);
  if (failure) throw failure;
  const result = new Output(results);
  result.print(result.rows(outcomeOf(done, request.direction, request.only.length > 0)));
  if (!attempt(UNREACHABLE, () => realpathSync.native('.')))
    session.front.notice(
      'Your shell is still in a folder that was deleted. `cd "$PWD"` goes to the one that has its name now.',
    );
}
