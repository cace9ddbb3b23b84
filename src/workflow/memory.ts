// What the history adds to a request.

import { commandsOf, type Plan, PlanSchema } from '../core/plan.ts';
import { joinSteps } from '../effects/shell/syntax.ts';
import { terminalId } from '../runner/terminal.ts';
import { correctionFor, normalRequest } from '../store/history/corrections.ts';
import { type HistoryRow, lostSecret, recentRows } from '../store/history/history.ts';

/** How far back a request is looked for: some thousands of runs. */
const RECALL_BYTES = 1_000_000;
const FOLLOW_UP_MS = 600_000;
const HOLDS_PROCESS_ID = /\b(kill|renice|wait|pmap|gdb)\b[^|;&]*\s\d{2,}|\s(-p|--pid)[ =]?\d{2,}|\/proc\/\d/;

export interface Recalled {
  plan: Plan;
  timestamp: string;
  isCorrection: boolean;
}

/** Whether it went well, and can be expected to again. */
async function isWorthRepeating({
  exit_code: exitCode,
  unrepeatable,
  plan,
  snapshot_id: id,
  corrected,
}: HistoryRow): Promise<boolean> {
  if (exitCode !== 0 || unrepeatable || commandsOf(plan).some((command) => HOLDS_PROCESS_ID.test(command)))
    return false;
  if (id === null) return true;
  const [{ loadSnapshot }, { undoState }] = [
    await import('../store/runs/load.ts'),
    await import('../store/runs/record.ts'),
  ];
  const snapshot = id ? loadSnapshot(id) : undefined;
  // Once its snapshot is gone, nothing says that the run was not undone. The user's own words outlast that.
  return snapshot ? !undoState(snapshot).endsWith('undone') : corrected !== undefined;
}

/** The user's correction for this very request, from any folder, and its last run in this one. The newer comes first. */
export async function recall(request: string, cwd: string): Promise<Recalled[]> {
  const [longestWord] = normalRequest(request)
    .split(' ')
    .sort((a, b) => b.length - a.length);
  const mayHold = (line: string): boolean => line.toLowerCase().includes(/^[\w.-]*/.exec(longestWord ?? '')?.[0] ?? '');
  const last = recentRows(1, {
    mostBytes: RECALL_BYTES,
    mayHold,
    matches: (row) => row.executed && row.cwd === cwd && normalRequest(row.query) === normalRequest(request),
  });
  const rows = [correctionFor(request) ?? [], last].flat();
  const worth = await Promise.all(rows.map(isWorthRepeating));
  return rows
    .filter((_, index) => worth[index])
    .sort((a, b) => b.timestamp.localeCompare(a.timestamp))
    .map(({ plan, timestamp, corrected }) => ({
      plan: PlanSchema.parse(plan),
      timestamp,
      isCorrection: corrected !== undefined,
    }));
}

/** This terminal's last exchange, for a request that points back at it. */
export function lastExchange(): { request: string; command: string } | undefined {
  const isHere = (row: HistoryRow): boolean =>
    row.executed && !row.by && row.terminal === terminalId() && Date.now() - Date.parse(row.timestamp) < FOLLOW_UP_MS;
  const row = recentRows(50).find(isHere);
  return row && !lostSecret(row) ? { request: row.query, command: joinSteps(commandsOf(row.plan)) } : undefined;
}
