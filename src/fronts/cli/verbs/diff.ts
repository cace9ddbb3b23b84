import { DriftError, usageError } from '../../../core/errors.ts';
import type { World } from '../../../effects/world.ts';
import { netChanges } from '../../../store/changes/net.ts';
import type { Change } from '../../../store/runs/record.ts';
import { usingStore } from '../../../store/storage/objects.ts';
import { runsSince } from '../../../store/versions/runs.ts';
import { standingChanges } from '../../../store/versions/versions.ts';
import { catchUp } from '../../../workflow/run/recovery.ts';
import { lastChangingRuns, runById, turnAround } from '../../../workflow/undo/timeline.ts';
import { Output } from '../../terminal/output.ts';
import { changesRows, runRows } from '../../terminal/views/undo.ts';
import { openSession } from '../session.ts';
import { sinceFrom } from '../since.ts';
import type { VerbHandler } from '../verb-table.ts';

function print(page: Output, changes: readonly Change[], world: World): Promise<number> {
  return usingStore(() => {
    for (const rows of changesRows(page, changes, world)) page.print(rows);
    return 0;
  });
}

export const diff: VerbHandler = async ([id], flags) => {
  if ([id, flags.since, flags.turn].filter(Boolean).length > 1)
    throw usageError(
      'An id, --since and --turn each choose the runs, so only one can be given.',
      'Leave the others out.',
    );
  const since = flags.since === undefined ? undefined : sinceFrom(String(flags.since));
  const session = await openSession(flags);
  const { world } = session;
  await catchUp(session);
  const page = new Output(process.stdout);
  if (since !== undefined) return print(page, netChanges(runsSince(since).map(standingChanges)), world);
  const named = flags.turn
    ? turnAround(String(flags.turn))
        .reverse()
        .filter(({ snapshot }) => snapshot)
    : undefined;
  const runs = (id ? [id] : (named ?? lastChangingRuns(world)).map((run) => run.id)).map(runById);
  if (runs.length === 0) throw new DriftError('No run has changed a file.', '`drift history` lists the runs.');
  page.print(runs.flatMap((run) => runRows(page, run, world)));
  const each = runs.map(({ snapshot }) => snapshot.files);
  return print(page, each.length > 1 ? netChanges(each) : each.flat(), world);
};
