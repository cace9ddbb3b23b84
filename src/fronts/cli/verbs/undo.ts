import { resolve } from 'node:path';
import { DriftError, EXIT } from '../../../core/errors.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import type { Direction } from '../../../store/runs/record.ts';
import { undoOnScreen } from '../../terminal/undo-dialog.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

function action(direction: Direction): VerbHandler {
  return async ([id], flags) => {
    const to = flags.to as string | undefined;
    if (to !== undefined && (id !== undefined || !/^[0-9a-f-]{4,36}$/.test(to)))
      throw new DriftError(
        '--to takes the id of one run, and no other id goes with it.',
        '`drift history` shows the ids.',
        EXIT.usage,
      );
    const session = await openSession(flags);
    const only = ((flags.only as string[] | undefined) ?? []).map((path) => entryPath(resolve(path)));
    await undoOnScreen({ direction, id: to ?? id, only, andLater: to !== undefined }, session, process.stdout);
    return 0;
  };
}

export const undo: VerbHandler = action('undo');
export const redo: VerbHandler = action('redo');
