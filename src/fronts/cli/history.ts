import type { Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { count } from '../../core/words.ts';
import { findRow, forgetRow, idOf, recentRows, shortId } from '../../store/history.ts';
import { limitsOf, pruneNow } from '../../store/prune.ts';
import { settleAbandoned } from '../../workflow/finish.ts';
import { undoOf } from '../../workflow/timeline.ts';
import { jsonText } from '../terminal/text.ts';
import { openSession, wholeNumber } from './session.ts';
import type { Action } from './verbs.ts';

/** Its snapshot holds the request too, and goes with it. */
function forget(prefix: string, settings: Settings): number {
  const row = prefix.length < 4 ? undefined : findRow((candidate) => idOf(candidate).startsWith(prefix));
  if (!row) throw new DriftError(`There is no run ${prefix}.`, '`drift history` lists the runs.');
  if (row.snapshot_id) pruneNow({ ...limitsOf(settings), ids: [row.snapshot_id] });
  forgetRow(idOf(row));
  process.stdout.write(`Forgot ${shortId(idOf(row))}${row.snapshot_id ? ', with its snapshot' : ''}.\n`);
  return 0;
}

export const history: Action = async (_operands, flags) => {
  const { front, settings } = await openSession(flags);
  if (flags.forget) return forget(String(flags.forget), settings);
  const limit = wholeNumber(flags.limit, '--limit', 1) ?? settings.max_history;
  await settleAbandoned(settings, front);
  let damaged = 0;
  const rows = recentRows(limit, flags.search as string | undefined, { onDamage: () => damaged++ }).map((row) => ({
    ...row,
    undo: undoOf(row),
  }));
  if (damaged > 0)
    front.notice(`Passed over ${count(damaged, 'line')} of history.jsonl that could not be read as a run.`);
  if (flags.json) process.stdout.write(jsonText(rows));
  else if (rows.length === 0) front.notice(flags.search ? 'No run matches that.' : 'There is no history yet.');
  else {
    const page = new (await import('../terminal/page.ts')).Page(process.stdout);
    page.print((await import('../terminal/history-view.ts')).historyRows(page, rows));
  }
  return 0;
};
