// What a person is told once a run is recorded: what it has left in the store, and what had to go for that.
import { basename } from 'node:path';
import type { Settings } from '../../config/schema.ts';
import { attempt, DENIED, DISK_FULL } from '../../core/errors.ts';
import type { Reporter } from '../../core/reporter.ts';
import { byteSize, count, listed } from '../../core/words.ts';
import { shortId } from '../../store/history/history.ts';
import { canUndo, type Snapshot } from '../../store/runs/record.ts';
import { type Dropped, pruneIfDue, storeLimitsOf } from '../../store/storage/prune.ts';
import { noteGrowth } from '../../store/storage/usage.ts';
import { lossesIn, WORTH } from '../../store/storage/worth.ts';
import { commandOf, runLabel } from '../undo/labels.ts';

/** Above this, the user hears how much a run has left in the store. */
const NOTABLE_BYTES = 50_000_000;

const bytesOf = (changes: ReturnType<typeof lossesIn>): number =>
  changes.reduce((sum, { before }) => sum + before.size, 0);

function reportHeld({ id, files }: Snapshot, settings: Settings, reporter: Reporter): void {
  // What a build overwrites is not space that anyone expects to get back.
  const held = bytesOf(lossesIn(files).filter(({ after, claim }) => !after || claim === undefined));
  const { bytes: cap, days } = storeLimitsOf(settings);
  if (held <= Math.min(NOTABLE_BYTES, cap)) return;
  const otherwise =
    held > cap
      ? `they go with the next run or turn that changes a file, because the setting store_max_mb allows ${byteSize(cap)} for undo`
      : `they stay for about ${count(days, 'day')}`;
  reporter.notice(
    `${byteSize(held)} are held for undo. \`drift cleanup ${shortId(id)}\` frees that space. Otherwise ${otherwise}.`,
  );
}

/** Guarded commands pass the caps every day, so of those only the ones are named that lose something for good. */
function isWorthTelling({ row, cap, worth, path }: Dropped): boolean {
  if (!row?.by && path === undefined) return true;
  return worth >= (cap === 'age' ? WORTH.deleted : WORTH.overwritten);
}

function reportDropped(dropped: readonly Dropped[], settings: Settings, reporter: Reporter): void {
  const { bytes, days } = storeLimitsOf(settings);
  const causes = { size: `To keep the copies for undo under ${byteSize(bytes)}`, age: `After ${count(days, 'day')}` };
  for (const [cap, cause] of Object.entries(causes)) {
    const runs = dropped
      .filter((run) => run.cap === cap && isWorthTelling(run))
      .map(
        ({ id, row, path }) =>
          `${path ? `the change to ${basename(path)} by ` : ''}${runLabel({ id, command: commandOf(row) })}`,
      );
    if (runs.length > 0) reporter.notice(`${cause}, ${listed(runs, 2)} can no longer be undone.`);
  }
}

export function afterRecording(snapshot: Snapshot, settings: Settings, reporter: Reporter): void {
  const { id, state, files } = snapshot;
  if (state === 'damaged')
    reporter.notice(`The run ${shortId(id)} cannot be undone: its list of the files as they were is damaged.`);
  if (!canUndo(snapshot)) return;
  noteGrowth(bytesOf(lossesIn(files).filter(({ before }) => before.held)));
  reportDropped(attempt([...DISK_FULL, ...DENIED], () => pruneIfDue(settings, snapshot)) ?? [], settings, reporter);
  reportHeld(snapshot, settings, reporter);
}
