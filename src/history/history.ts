// history.jsonl: one row for each run, only ever appended to.
import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import { errorCode, orUndefined } from '../core/errors.ts';
import { commandsOf, type Plan, PlanSchema } from '../core/plan.ts';

/** Rows of the Python Drift have only the first six fields. */
export interface HistoryRow {
  timestamp: string;
  query: string;
  plan: Plan;
  executed: boolean;
  exit_code: number | null;
  snapshot_id: string | null;
  version?: number;
  id?: string;
  cwd?: string;
  terminal?: string | undefined;
  read_only?: boolean;
  duration_ms?: number;
}

const NEWLINE = 10;
const CHUNK_BYTES = 1 << 16;

const historyPath = (): string => driftPath('history.jsonl');

export function appendRow(row: HistoryRow): void {
  ensureDriftHome();
  const file = openSync(historyPath(), 'a+', 0o600);
  try {
    const { size } = fstatSync(file);
    const last = Buffer.of(NEWLINE);
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    // One write in append mode cannot mix with another process's. After a torn line, it starts a new one.
    writeSync(file, `${last[0] === NEWLINE ? '' : '\n'}${JSON.stringify({ version: 1, ...row })}\n`);
  } finally {
    closeSync(file);
  }
}

function* linesFromTail(file: number): Generator<string> {
  const decoder = new TextDecoder();
  let carried = Buffer.alloc(0);
  for (let end = fstatSync(file).size; end > 0; ) {
    const chunk = Buffer.allocUnsafe(Math.min(end, Math.max(CHUNK_BYTES, carried.length)));
    end -= chunk.length;
    readSync(file, chunk, 0, chunk.length, end);
    const bytes = Buffer.concat([chunk, carried]);
    const firstWhole = end === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    carried = bytes.subarray(0, firstWhole);
    yield* decoder
      .decode(bytes.subarray(firstWhole))
      .split(/[\r\n]/)
      .reverse();
  }
}

function parseRow(line: string): HistoryRow | undefined {
  const row = orUndefined<HistoryRow>(() => JSON.parse(line.trim()));
  return typeof row?.timestamp === 'string' && typeof row.query === 'string' && PlanSchema.safeParse(row.plan).success
    ? row
    : undefined;
}

/** Newest first, read only as far as the caller goes. Damaged lines are passed over. */
export function* rowsFromTail(search: string = ''): Generator<HistoryRow> {
  let file: number;
  try {
    file = openSync(historyPath(), 'r');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return;
    throw error;
  }
  const wanted = search.toLowerCase();
  // Plain text stands in the JSON as it is, so most lines need not be parsed.
  const hint = /^[\w .-]*/.exec(wanted)?.[0] ?? '';
  try {
    for (const line of linesFromTail(file)) {
      const row = line?.toLowerCase().includes(hint) ? parseRow(line) : undefined;
      if (row && [row.query, ...commandsOf(row.plan)].some((text) => text.toLowerCase().includes(wanted))) yield row;
    }
  } finally {
    closeSync(file);
  }
}

export function recentRows(most: number, search?: string): HistoryRow[] {
  const rows: HistoryRow[] = [];
  for (const row of rowsFromTail(search)) if (rows.push(row) >= most) break;
  return rows;
}

export function findRow(matches: (row: HistoryRow) => boolean): HistoryRow | undefined {
  for (const row of rowsFromTail()) if (matches(row)) return row;
  return undefined;
}

export function idOf(row: HistoryRow): string {
  return row.id ?? row.snapshot_id ?? '';
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}
