import { DriftError, EXIT } from '../core/errors.ts';
import { byteSize, count } from '../core/words.ts';
import { type Limits, limitsOf, type Pruned, prune } from '../snapshot/prune.ts';
import { settleAbandoned } from '../workflow/run.ts';
import { runById } from '../workflow/timeline.ts';
import { openSession, wholeNumber } from './session.ts';
import type { Action } from './verbs.ts';

function pruned(limits: Limits, dryRun: boolean): Pruned {
  const result = prune(limits, dryRun);
  if (!result) throw new DriftError('Another Drift is using the store just now.', 'Try again in a moment.');
  return result;
}

export const cleanup: Action = async ([id], flags) => {
  const { front, settings, consent } = await openSession(flags);
  await settleAbandoned(settings, front);
  const days = flags.all ? 0 : wholeNumber(flags.days, '--days', 0);
  const limits: Limits = {
    ...limitsOf(settings),
    ...(days !== undefined && { days }),
    ids: id ? [runById(id).id] : undefined,
    dropCache: true,
  };
  const expected = pruned(limits, true);
  // Applying the caps needs no question: any run may do that.
  if (!settings.dry_run && !consent.yes && expected.snapshots > 0 && days !== undefined) {
    const question = `Drop ${count(expected.snapshots, 'snapshot')} (${byteSize(expected.freedBytes)}), so that they cannot be undone?`;
    if (!front.interactive || !(await front.confirm(question)))
      throw new DriftError('Nothing was dropped.', front.interactive ? undefined : 'Add --yes.', EXIT.refused);
  }
  const { snapshots, freedBytes, keptBytes } = settings.dry_run ? expected : pruned(limits, false);
  process.stdout.write(
    `${settings.dry_run ? 'Would drop' : 'Dropped'} ${count(snapshots, 'snapshot')} and ${byteSize(freedBytes)}. ${byteSize(keptBytes)} stay held for undo.\n`,
  );
  if (keptBytes > 0 && !id && days === undefined) front.notice('`drift cleanup --all` lets everything go.');
  return 0;
};
