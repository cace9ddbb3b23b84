// What the history adds to a request.
import { commandsOf, type Plan, PlanSchema } from '../core/plan.ts';
import { joinSteps } from '../effects/syntax.ts';
import { terminalId } from '../runner/terminal.ts';
import { type HistoryRow, recentRows } from '../store/history.ts';
import { loadSnapshot, undoState } from '../store/record.ts';

/** How far back a request is looked for: some thousands of runs. */
const RECALL_BYTES = 1_000_000;
const FOLLOW_UP_MS = 600_000;
const POINTS_BACK =
  /^(now|then|and|also|same|again|only|instead)\b|\b(those|them|they|these|that one|the same|instead|too)\b|\b(it|that)\W*$/i;
const HOLDS_PROCESS_ID = /\b(kill|renice|wait|pmap|gdb)\b[^|;&]*\s\d{2,}|\s(-p|--pid)[ =]?\d{2,}|\/proc\/\d/;

const normal = (text: string): string => text.toLowerCase().trim().replace(/\s+/g, ' ');

/** The last run of this very request here, if it went well and can be expected to again. */
export function recall(request: string, cwd: string): { plan: Plan; timestamp: string } | undefined {
  const longestWord = normal(request)
    .split(' ')
    .sort((a, b) => b.length - a.length)[0];
  const row = recentRows(1000, longestWord, { mostBytes: RECALL_BYTES }).find(
    (candidate) => candidate.executed && candidate.cwd === cwd && normal(candidate.query) === normal(request),
  );
  if (
    row?.exit_code !== 0 ||
    row.unrepeatable ||
    commandsOf(row.plan).some((command) => HOLDS_PROCESS_ID.test(command))
  )
    return undefined;
  const snapshot = row.snapshot_id ? loadSnapshot(row.snapshot_id) : undefined;
  // Once its snapshot is gone, nothing says that the run was not undone.
  const mayBeUndone = row.snapshot_id !== null && (!snapshot || undoState(snapshot).endsWith('undone'));
  return mayBeUndone ? undefined : { plan: PlanSchema.parse(row.plan), timestamp: row.timestamp };
}

/** This terminal's last exchange, for a request that points back at it. */
export function lastExchange(request: string): { request: string; command: string } | undefined {
  const isHere = (row: HistoryRow): boolean =>
    row.executed && !row.by && row.terminal === terminalId() && Date.now() - Date.parse(row.timestamp) < FOLLOW_UP_MS;
  const row = POINTS_BACK.test(request) ? recentRows(50).find(isHere) : undefined;
  return row && { request: row.query, command: joinSteps(commandsOf(row.plan)) };
}
