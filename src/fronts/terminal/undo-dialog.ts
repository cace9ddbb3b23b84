// An undo or a redo in a terminal, from its preview to its last word.
import { realpathSync } from 'node:fs';
import { orUndefined } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { incompleteness, travel, type UndoRequest } from '../../workflow/undo/undo.ts';
import { Page } from './output.ts';
import { outcomeOf } from './views/changes.ts';
import { journeyRows } from './views/undo.ts';

export async function travelOnScreen(
  request: UndoRequest,
  session: Session,
  results: NodeJS.WriteStream,
): Promise<void> {
  const page = new Page(session.settings.dry_run ? results : process.stderr);
  const done = await travel(request, session, (views) => page.print([...journeyRows(page, views, session.world), '']));
  if (done.length === 0) return;
  const failure = incompleteness(done);
  if (failure) throw failure;
  const result = new Page(results);
  result.print(result.rows(outcomeOf(done, request.direction, request.only.length > 0)));
  if (!orUndefined(() => realpathSync.native('.')))
    session.front.notice(
      'Your shell is still in a folder that was deleted. `cd "$PWD"` goes to the one that has its name now.',
    );
}
