import { resolve } from 'node:path';
import { entryPath } from '../../effects/locate.ts';
import type { Direction } from '../../store/record.ts';
import { incompleteness, travel } from '../../workflow/undo.ts';
import { Page } from '../terminal/page.ts';
import { undoRows } from '../terminal/undo-view.ts';
import { openSession } from './session.ts';
import type { Action } from './verbs.ts';

function action(direction: Direction): Action {
  return async ([id], flags) => {
    const session = await openSession(flags);
    const only = ((flags.only as string[] | undefined) ?? []).map((path) => entryPath(resolve(path)));
    const page = new Page(session.settings.dry_run ? process.stdout : process.stderr);
    const done = await travel({ direction, id, only }, session, (view) =>
      page.print(['', ...undoRows(page, view, session.world), '']),
    );
    if (!done) return 0;
    const failure = incompleteness(done);
    if (failure) throw failure;
    const result = new Page(process.stdout);
    result.print(result.rows(direction === 'undo' ? 'Undone. `drift redo` brings it back.' : 'Redone.'));
    return 0;
  };
}

export const undo: Action = action('undo');
export const redo: Action = action('redo');
