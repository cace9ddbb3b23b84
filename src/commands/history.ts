import { type HistoryRow, recentRows } from '../history/history.ts';
import { loadSnapshot, undoState } from '../snapshot/record.ts';
import { jsonText } from '../ui/text.ts';
import { settleAbandoned } from '../workflow/run.ts';
import { openSession, wholeNumber } from './session.ts';
import type { Action } from './verbs.ts';

function undoOf({ snapshot_id: id }: HistoryRow): string {
  const snapshot = id ? loadSnapshot(id) : undefined;
  return snapshot ? undoState(snapshot) : id ? 'expired' : '';
}

export const history: Action = async (_operands, flags) => {
  const { front, settings } = await openSession(flags);
  const limit = wholeNumber(flags.limit, '--limit', 1) ?? settings.max_history;
  await settleAbandoned(settings, front);
  const rows = recentRows(limit, flags.search as string | undefined).map((row) => ({ ...row, undo: undoOf(row) }));
  if (flags.json) process.stdout.write(jsonText(rows));
  else if (rows.length === 0) front.notice(flags.search ? 'No run matches that.' : 'There is no history yet.');
  else {
    const page = new (await import('../ui/page.ts')).Page(process.stdout);
    page.print((await import('../ui/history-view.ts')).historyRows(page, rows));
  }
  return 0;
};
