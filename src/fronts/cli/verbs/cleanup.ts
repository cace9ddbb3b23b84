import { byteSize, count } from '../../../core/words.ts';
import { pendingRuns } from '../../../store/runs/pending.ts';
import { isRecorded } from '../../../store/runs/run.ts';
import { pruneNow, type StoreLimits, storeLimitsOf } from '../../../store/storage/prune.ts';
import { requireConsent } from '../../../workflow/front.ts';
import { catchUp, finaliseRecorded } from '../../../workflow/run/recovery.ts';
import { snapshotIdOf } from '../../../workflow/undo/timeline.ts';
import { say } from '../../terminal/output.ts';
import { openSession, wholeNumber } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const cleanup: VerbHandler = async ([id], flags) => {
  const session = await openSession(flags);
  const { front, settings } = session;
  await catchUp(session);
  const days = flags.all ? 0 : wholeNumber(flags.days, '--days', 0);
  const limits: StoreLimits = {
    ...storeLimitsOf(settings),
    ...(days !== undefined && { days }),
    ids: id ? [snapshotIdOf(id)] : undefined,
    dropCache: true,
  };
  if (flags.all && !settings.dry_run && pendingRuns().some(isRecorded)) {
    await requireConsent(session, 'Some runs may still be going on. Stop following them?', 'Nothing was deleted');
    finaliseRecorded();
  }
  const expected = pruneNow(limits, true);
  // Applying the caps needs no question: any run may do that.
  if (!settings.dry_run && expected.dropped.length > 0 && days !== undefined) {
    const question = `Free ${byteSize(expected.freedBytes)}? After that, ${count(expected.dropped.length, 'run')} can no longer be undone.`;
    await requireConsent(session, question, 'Nothing was deleted');
  }
  const { dropped, freedBytes, keptBytes } = settings.dry_run ? expected : pruneNow(limits);
  const loss = dropped.length > 0 ? `, and with that the undo of ${count(dropped.length, 'run')}` : '';
  const freed =
    freedBytes + dropped.length > 0
      ? `${settings.dry_run ? 'This would free' : 'Drift freed'} ${byteSize(freedBytes)}${loss}.`
      : 'There is nothing old to free.';
  say(`${freed} The copies for undo take ${byteSize(keptBytes)}.`);
  if (keptBytes > 0 && !id && days === undefined) front.notice('`drift cleanup --all` frees all of that space.');
  return 0;
};
