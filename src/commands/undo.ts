import { resolve } from 'node:path';
import { DriftError } from '../core/errors.ts';
import { count } from '../core/words.ts';
import { entryPath } from '../effects/locate.ts';
import { shortId } from '../history/history.ts';
import type { Direction } from '../snapshot/record.ts';
import { Page } from '../ui/page.ts';
import { undoRows } from '../ui/undo-view.ts';
import { travel } from '../workflow/undo.ts';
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
    const { held } = done.restoration;
    if (held.length > 0) {
      const overrule = `\`drift ${direction} --force ${shortId(done.run.id)}\` overrules a conflict, and keeps what it overwrites.`;
      throw new DriftError(
        `The ${direction} is not complete: ${count(held.length, 'path was', 'paths were')} left alone.`,
        held.some(({ forcible }) => forcible) ? overrule : undefined,
      );
    }
    const result = new Page(process.stdout);
    result.print(result.rows(direction === 'undo' ? 'Undone. `drift redo` brings it back.' : 'Redone.'));
    return 0;
  };
}

export const undo: Action = action('undo');
export const redo: Action = action('redo');
