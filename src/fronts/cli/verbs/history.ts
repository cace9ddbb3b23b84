import { resolve } from 'node:path';
import type { Settings } from '../../../config/schema.ts';
import { DriftError } from '../../../core/errors.ts';
import { count } from '../../../core/words.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import { corrections, forgetCorrection } from '../../../store/history/corrections.ts';
import { findRow, forgetRow, idOf, recentRows, shortId } from '../../../store/history/history.ts';
import { type Search, searchFor } from '../../../store/history/search.ts';
import { limitsOf, pruneNow } from '../../../store/storage/prune.ts';
import { recoverRuns } from '../../../workflow/run/recovery.ts';
import { undoOf } from '../../../workflow/undo/timeline.ts';
import { jsonText } from '../../terminal/text.ts';
import { openSession, wholeNumber } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

/** Its snapshot holds the request too, and goes with it. */
function forget(prefix: string, settings: Settings): number {
  const row = prefix.length < 4 ? undefined : findRow((candidate) => idOf(candidate).startsWith(prefix));
  if (!row) throw new DriftError(`There is no run ${prefix}.`, '`drift history` lists the runs.');
  if (row.snapshot_id) pruneNow({ ...limitsOf(settings), ids: [row.snapshot_id] });
  forgetRow(idOf(row));
  forgetCorrection(idOf(row));
  process.stdout.write(`Forgot ${shortId(idOf(row))}${row.snapshot_id ? ', with the copies for its undo' : ''}.\n`);
  return 0;
}

export const history: VerbHandler = async (_operands, flags) => {
  const session = await openSession(flags);
  const { front, settings, world } = session;
  if (flags.forget) return forget(String(flags.forget), settings);
  const limit = wholeNumber(flags.limit, '--limit', 1) ?? settings.max_history;
  await recoverRuns(session);
  const search: Search = {
    words: flags.search as string | undefined,
    folder: flags.here ? world.cwd : undefined,
    file: flags.file ? entryPath(resolve(String(flags.file))) : undefined,
  };
  if (flags.pick) return (await import('../pick.ts')).pick(search, flags, session);
  let damaged = 0;
  const options = { ...searchFor(search), onDamage: () => damaged++ };
  const found = flags.corrections
    ? corrections().filter((row) => options.matches?.(row) ?? true)
    : recentRows(limit, options);
  const rows = found.map((row) => ({ ...row, undo: undoOf(row) }));
  if (damaged > 0)
    front.notice(`Drift skipped ${count(damaged, 'line')} of history.jsonl that could not be read as a run.`);
  if (flags.json) process.stdout.write(jsonText(rows));
  else if (rows.length === 0)
    front.notice(flags.corrections || options.matches ? 'No run matches that.' : 'There is no history yet.');
  else {
    const page = new (await import('../../terminal/output.ts')).Output(process.stdout);
    page.print((await import('../../terminal/views/history.ts')).historyRows(page, rows));
    if (front.interactive && process.stdout.isTTY)
      front.notice('`drift history --pick` shows what each run changed, and lets you choose one.');
  }
  return 0;
};
