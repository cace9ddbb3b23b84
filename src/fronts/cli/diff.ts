import { DriftError } from '../../core/errors.ts';
import { upgraded } from '../../store/legacy.ts';
import { usingStore } from '../../store/store.ts';
import { settleAbandoned } from '../../workflow/run.ts';
import { lastChangingRun, runById } from '../../workflow/timeline.ts';
import { Page } from '../terminal/page.ts';
import { changesRows, runRows } from '../terminal/undo-view.ts';
import { openSession } from './session.ts';
import type { Action } from './verbs.ts';

export const diff: Action = async ([id], flags) => {
  const { front, settings, world } = await openSession(flags);
  await settleAbandoned(settings, front);
  const chosen = id ?? lastChangingRun()?.id;
  if (!chosen) throw new DriftError('No run has changed a file.', '`drift history` lists the runs.');
  const run = runById(chosen);
  const page = new Page(process.stdout);
  page.print(runRows(page, run, world));
  await usingStore(() => {
    for (const rows of changesRows(page, upgraded(run.snapshot).files, world)) page.print(rows);
  });
  return 0;
};
