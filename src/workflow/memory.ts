// What the history adds to a request.

import { isAkin, tellingWords } from '../context/similarity.ts';
import { attempt, UNWRITABLE } from '../core/errors.ts';
import { commandsOf, type Plan, PlanSchema } from '../core/plan.ts';
import { joinSteps } from '../effects/shell/syntax.ts';
import type { Recipe } from '../planner/recipes.ts';
import { terminalId } from '../runner/terminal.ts';
import {
  correctionFor,
  corrections,
  keepObjection,
  normalRequest,
  wasObjectedTo,
} from '../store/history/corrections.ts';
import { type HistoryRow, lostSecret, recentRows } from '../store/history/history.ts';
import type { Session } from './front.ts';

/** How far back a request is looked for: some thousands of runs. */
const RECALL_BYTES = 1_000_000;
const MOST_EXAMPLES = 2;
/** The share of the shorter request's telling words, by their letters, that the other must have too. */
const ALIKE = 0.35;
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
  const [{ loadSnapshot }, { isUndone }] = [
    await import('../store/runs/load.ts'),
    await import('../store/runs/record.ts'),
  ];
  const snapshot = id ? loadSnapshot(id) : undefined;
  // Once its snapshot is gone, nothing says that the run was not undone. The user's own words outlast that.
  return snapshot ? !isUndone(snapshot) : corrected !== undefined;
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
  const rows = [correctionFor(request) ?? [], last].flat().filter((row) => !wasObjectedTo(row));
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

/** The same question in other words keeps its names and nouns, and may share little else. */
function likeness(own: readonly string[], other: readonly string[]): number {
  const shared = other.filter((word) => word.length > 2 && own.some((one) => isAkin(word, one)));
  if (shared.length === 0 || shared.length < Math.min(2, own.length, other.length)) return 0;
  return shared.join('').length / Math.min(own.join('').length, other.join('').length);
}

/** The user's corrections to requests like this one, as examples for a model. The nearest comes last. */
export async function correctionsNear(request: string): Promise<Recipe[]> {
  const said = tellingWords(request);
  const rows = corrections()
    .map((row) => ({ row, score: likeness(said, tellingWords(row.query)) }))
    .filter(({ score }) => score >= ALIKE)
    .sort((a, b) => b.score - a.score)
    .map(({ row }) => row);
  const worth = await Promise.all(rows.map(isWorthRepeating));
  return rows
    .filter((_, index) => worth[index])
    .slice(0, MOST_EXAMPLES)
    .reverse()
    .map(({ query, plan }) => ({ request: query, command: joinSteps(commandsOf(plan)) }));
}

/** From now on, that command is not recalled for that request, also if it is run all the same. */
export function objectTo(request: string, plan: Plan, { settings }: Session): void {
  if (settings.memory) attempt(UNWRITABLE, () => keepObjection(request, plan));
}

/** This terminal's last exchange, for a request that points back at it. */
export function lastExchange(): (Recipe & { plan: Plan }) | undefined {
  const isHere = (row: HistoryRow): boolean =>
    row.executed && !row.by && row.terminal === terminalId() && Date.now() - Date.parse(row.timestamp) < FOLLOW_UP_MS;
  const row = recentRows(50).find(isHere);
  return row && !lostSecret(row)
    ? { request: row.query, command: joinSteps(commandsOf(row.plan)), plan: row.plan }
    : undefined;
}
