import { resolve } from 'node:path';
import type { Direction } from '../../../core/direction.ts';
import { DriftError, EXIT } from '../../../core/errors.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import { undoOnScreen } from '../../terminal/undo-dialog.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

function action(direction: Direction): VerbHandler {
  return async ([id], flags) => {
    const [flag, other] = ['to', 'turn'].filter((name) => flags[name] !== undefined);
    const named = flag && String(flags[flag]);
    if (named !== undefined && (id !== undefined || other || !/^[0-9a-f-]{4,36}$/.test(named)))
      throw new DriftError(
        `--${flag} takes the id of one run, and no other id goes with it.`,
        '`drift history` shows the ids.',
        EXIT.usage,
      );
    const session = await openSession(flags);
    const only = ((flags.only as string[] | undefined) ?? []).map((path) => entryPath(resolve(path)));
    const request = { direction, id: named ?? id, only, andLater: flag === 'to', wholeTurn: flag === 'turn' };
    await undoOnScreen(request, session, process.stdout);
    return 0;
  };
}

export const undo: VerbHandler = action('undo');
export const redo: VerbHandler = action('redo');
