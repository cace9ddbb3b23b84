import { resolve } from 'node:path';
import type { Settings } from '../../../config/schema.ts';
import { DriftError } from '../../../core/errors.ts';
import { count } from '../../../core/words.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import { corrections, forgetCorrection } from '../../../store/history/corrections.ts';
import type { HistoryRow } from '../../../store/history/history.ts';
import { findRow, forgetRow, recentRows, shortId } from '../../../store/history/history.ts';
import { type Search, searchFor } from '../../../store/history/search.ts';
import { inTurns, isSameTurn, MOST_UNRUN_SHOWN, ROWS_READ_FOR_ONE } from '../../../store/history/turns.ts';
import { pruneNow, storeLimitsOf } from '../../../store/storage/prune.ts';
import { recoverRuns } from '../../../workflow/run/recovery.ts';
import { undoOf } from '../../../workflow/undo/timeline.ts';
import { jsonText } from '../../terminal/text.ts';
import { openSession, wholeNumber } from '../session.ts';
import { sinceFrom } from '../since.ts';
import type { VerbHandler } from '../verb-table.ts';

const MOST_IN_TURN = 1000;

function rowWith(prefix: string): HistoryRow {
  const row = prefix.length < 4 ? undefined : findRow((candidate) => candidate.id.startsWith(prefix));
  if (!row) throw new DriftError(`There is no run ${prefix}.`, '`drift history` lists the runs.');
  return row;
}

function turnWith(prefix: string): HistoryRow[] {
  const row = rowWith(prefix);
  const mayHold = (line: string): boolean => line.includes(JSON.stringify(row.turn));
  return row.turn === undefined
    ? [row]
    : recentRows(MOST_IN_TURN, { mayHold, matches: (other) => isSameTurn(row, other) });
}

/** Proposals that never ran come last, and get a few lines of the room that the runs leave. */
function runsFirst(rows: readonly HistoryRow[], limit: number): HistoryRow[][] {
  const runs = inTurns(rows.filter(({ executed }) => executed)).slice(0, limit);
  const unrun = rows.filter(({ executed }) => !executed);
  return [
    ...runs,
    ...unrun.slice(0, runs.length > 0 ? Math.min(MOST_UNRUN_SHOWN, limit - runs.length) : limit).map((row) => [row]),
  ];
}

/** Its snapshot holds the request too, and goes with it. */
function forget(prefix: string, settings: Settings): number {
  const row = rowWith(prefix);
  if (row.snapshot_id) pruneNow({ ...storeLimitsOf(settings), ids: [row.snapshot_id] });
  forgetRow(row.id);
  forgetCorrection(row.id);
  process.stdout.write(`Forgot ${shortId(row.id)}${row.snapshot_id ? ', with the copies for its undo' : ''}.\n`);
  return 0;
}

export const history: VerbHandler = async ([id], flags) => {
  const session = await openSession(flags);
  const { front, settings, world } = session;
  if (flags.forget) return forget(String(flags.forget), settings);
  const limit =
    wholeNumber(flags.limit, '--limit', 1) ?? (flags.since || id ? Number.POSITIVE_INFINITY : settings.max_history);
  await recoverRuns(session);
  const search: Search = {
    words: flags.search as string | undefined,
    folder: flags.here ? world.cwd : undefined,
    file: flags.file ? entryPath(resolve(String(flags.file))) : undefined,
    since: flags.since === undefined ? undefined : sinceFrom(String(flags.since)),
  };
  if (flags.pick) return (await import('../pick.ts')).pick(search, flags, session);
  let damaged = 0;
  const options = { ...searchFor(search), onDamage: () => damaged++ };
  const found = flags.corrections
    ? corrections().filter((row) => options.matches?.(row) ?? true)
    : id
      ? turnWith(id)
      : recentRows(flags.json ? limit : limit * ROWS_READ_FOR_ONE, options);
  const items = flags.json || id ? found.map((row) => [row]) : runsFirst(found, limit);
  const listed = items.map((item) => item.map((row) => ({ ...row, undo: undoOf(row) })));
  const rows = listed.flat();
  if (damaged > 0)
    front.notice(`Drift skipped ${count(damaged, 'line')} of history.jsonl that could not be read as a run.`);
  if (flags.json) process.stdout.write(jsonText(rows));
  else if (rows.length === 0)
    front.notice(
      flags.corrections || Object.values(search).some(Boolean) ? 'No run matches that.' : 'There is no history yet.',
    );
  else {
    const page = new (await import('../../terminal/output.ts')).Output(process.stdout);
    page.print((await import('../../terminal/views/history.ts')).historyRows(page, listed, !id));
    if (listed.some((item) => item.length > 1)) front.notice('`drift history ID` lists the calls of a turn.');
    else if (front.interactive && process.stdout.isTTY)
      front.notice('`drift history --pick` shows what each run changed, and lets you choose one.');
  }
  return 0;
};
