import { DriftError } from '../../../core/errors.ts';
import { usingStore } from '../../../store/storage/objects.ts';
import { catchUp } from '../../../workflow/run/recovery.ts';
import { lastChangingRuns, runById } from '../../../workflow/undo/timeline.ts';
import { Output } from '../../terminal/output.ts';
import { changesRows, runRows } from '../../terminal/views/undo.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const diff: VerbHandler = async ([id], flags) => {
  const session = await openSession(flags);
  const { world } = session;
  await catchUp(session);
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
