import { DriftError, usageError } from '../../../core/errors.ts';
import type { World } from '../../../effects/world.ts';
import { netChanges } from '../../../store/changes/net.ts';
import { usingStore } from '../../../store/storage/objects.ts';
import { runsSince } from '../../../store/versions/runs.ts';
import { standingChanges } from '../../../store/versions/versions.ts';
import { catchUp } from '../../../workflow/run/recovery.ts';
import { lastChangingRuns, runById } from '../../../workflow/undo/timeline.ts';
import { Output } from '../../terminal/output.ts';
import { changesRows, runRows } from '../../terminal/views/undo.ts';
import { openSession } from '../session.ts';
import { sinceFrom } from '../since.ts';
import type { VerbHandler } from '../verb-table.ts';

async function showSince(since: number, world: World): Promise<number> {
  const page = new Output(process.stdout);
  const runs = runsSince(since).map(standingChanges);
  await usingStore(() => {
    for (const rows of changesRows(page, netChanges(runs), world)) page.print(rows);
  });
  return 0;
}

export const diff: VerbHandler = async ([id], flags) => {
  if (id && flags.since)
    throw usageError('--since takes all the runs since then, so no id goes with it.', 'Leave one of the two out.');
  const since = flags.since === undefined ? undefined : sinceFrom(String(flags.since));
  const session = await openSession(flags);
  const { world } = session;
  await catchUp(session);
  if (since !== undefined) return showSince(since, world);
  const chosen = id ? [id] : lastChangingRuns(world).map((run) => run.id);
  if (chosen.length === 0) throw new DriftError('No run has changed a file.', '`drift history` lists the runs.');
  const page = new Output(process.stdout);
  for (const [index, run] of chosen.map(runById).entries()) {
    page.print([...(index > 0 ? [''] : []), ...runRows(page, run, world)]);
    await usingStore(() => {
      for (const rows of changesRows(page, run.snapshot.files, world)) page.print(rows);
    });
  }
  return 0;
};
