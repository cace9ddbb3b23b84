// history.jsonl: one row for each run, appended as it ends. A row that is forgotten is blanked where it stands.
import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync, writeSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import type { Author } from '../../core/authors.ts';
import { attempt, MALFORMED } from '../../core/errors.ts';
import { withFile } from '../../core/files.ts';
import { commandsOf, type Plan, PlanSchema } from '../../core/plan.ts';
import { redact, wasRedacted } from '../../secrets/redact.ts';

export interface HistoryRow {
  timestamp: string;
  query: string;
  plan: Plan;
  executed: boolean;
  exit_code: number | null;
  snapshot_id: string | null;
  version?: number;
  /** Empty for a row of the Python Drift that had no snapshot. */
  id: string;
  cwd?: string;
  terminal?: string | undefined;
  read_only?: boolean;
  duration_ms?: number;
  /** It rested on piped input, an earlier exchange or a secret, so it is never recalled. */
  unrepeatable?: boolean | undefined;
  /** The command that was offered, and that the user edited into this one. */
  corrected?: string | undefined;
  /** Who ran it, if Drift only guarded it. */
  by?: Author | undefined;
  /** The runs of one turn of an agent share this. */
  turn?: string | undefined;
  /** It ran in a sandbox, and so does `drift again`. */
  sandbox?: { network: boolean } | undefined;
  /** What the user had asked of the agent in that turn. */
  prompt?: string | undefined;
  /** It changed no file, so its snapshot was not kept. */
  unchanged?: boolean | undefined;
  /** With `unchanged`: it may have changed files that Drift had not saved. */
  uncovered?: boolean | undefined;
  /** Runs that began later have higher numbers, whatever the clock said. */
  sequence?: number;
}

const NEWLINE = 10;
/** Rows stand in the order in which the runs ended, and the clock may have been set, so a few older ones are no end. */
const MOST_OUT_OF_ORDER = 1000;
const CHUNK_BYTES = 1 << 16;

const historyPath = (): string => driftPath('history.jsonl');

/**
 * `cleanRow` is the one function that takes the secrets out of a row. The history and the corrections apply it
 * themselves; call it for any other record that holds a row. A row that lost something is never recalled.
 */
export function cleanRow<Row extends HistoryRow>(row: Row): Row {
  const texts = { query: row.query, plan: row.plan, corrected: row.corrected, prompt: row.prompt };
  const clean = redact(texts);
  return JSON.stringify(clean) === JSON.stringify(texts) ? row : { ...row, ...clean, unrepeatable: true };
}

/** Whether its command lacks a secret, and so cannot be run as it stands. */
export const lostSecret = ({ plan }: HistoryRow): boolean => commandsOf(plan).some(wasRedacted);

export function appendRow(row: HistoryRow): void {
  ensureDriftHome();
  withFile(historyPath(), 'a+', (file) => {
    const { size } = fstatSync(file);
    const last = Buffer.of(NEWLINE);
    if (size > 0) readSync(file, last, 0, 1, size - 1);
    // One write in append mode cannot mix with another process's. After a torn line, it starts a new one.
    writeSync(file, `${last[0] === NEWLINE ? '' : '\n'}${JSON.stringify({ version: 1, ...cleanRow(row) })}\n`);
  });
}

function* linesFromTail(file: number, mostBytes: number): Generator<string> {
  const decoder = new TextDecoder();
  let carried = Buffer.alloc(0);
  const { size } = fstatSync(file);
  for (let end = size; end > 0 && size - end < mostBytes; ) {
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

export function isRow(row: HistoryRow | undefined): row is HistoryRow {
  return typeof row?.timestamp === 'string' && typeof row.query === 'string' && PlanSchema.safeParse(row.plan).success;
}

function parseRow(line: string): HistoryRow | undefined {
  const row = attempt<HistoryRow>(MALFORMED, () => JSON.parse(line.trim()));
  if (!isRow(row)) return undefined;
  // The Python Drift wrote only the first six fields.
  return row.version === undefined
    ? { read_only: row.plan.risk === 'low', ...row, id: row.id ?? row.snapshot_id ?? '' }
    : row;
}

export function historyBytes(): number {
  return statSync(historyPath(), { throwIfNoEntry: false })?.size ?? 0;
}

/** The rows that were added after the history had this size. */
export function rowsSince(bytes: number): HistoryRow[] {
  const added = Buffer.alloc(Math.max(historyBytes() - bytes, 0));
  if (added.length > 0) withFile(historyPath(), 'r', (file) => readSync(file, added, 0, added.length, bytes));
  return added
    .toString()
    .split('\n')
    .flatMap((line) => parseRow(line) ?? []);
}

export interface ReadOptions {
  mostBytes?: number;
  /** A quick test of a line as it is stored, so that most lines need not be parsed. */
  mayHold?(line: string): boolean;
  matches?(row: HistoryRow): boolean;
  onDamage?(): void;
  /** Only rows of runs that began after this time. */
  since?: number | undefined;
}

/** Newest first, read only as far as the caller goes. Damaged lines are not used. */
function* rowsFromTail({
  mostBytes = Number.POSITIVE_INFINITY,
  mayHold,
  matches,
  onDamage,
  since = Number.NEGATIVE_INFINITY,
}: ReadOptions): Generator<HistoryRow> {
  const file = attempt(['ENOENT'], () => openSync(historyPath(), 'r'));
  if (file === undefined) return;
  try {
    let older = 0;
    for (const line of linesFromTail(file, mostBytes)) {
      if (!line.trim()) continue;
      const isOlder =
        since > Number.NEGATIVE_INFINITY && Date.parse(/"timestamp": ?"([^"]+)/.exec(line)?.[1] ?? '') < since;
      older = isOlder ? older + 1 : 0;
      if (older > MOST_OUT_OF_ORDER) return;
      if (isOlder || mayHold?.(line) === false) continue;
      const row = parseRow(line);
      if (!row) onDamage?.();
      else if (matches?.(row) ?? true) yield row;
    }
  } finally {
    closeSync(file);
  }
}

export function recentRows(most: number, options: ReadOptions = {}): HistoryRow[] {
  const rows: HistoryRow[] = [];
  for (const row of rowsFromTail(options)) if (rows.push(row) >= most) break;
  return rows;
}

export function findRow(matches: (row: HistoryRow) => boolean): HistoryRow | undefined {
  return recentRows(1, { matches })[0];
}

/** Blanks a row where it stands. Rewriting the file could lose a row that another Drift is appending. */
export function forgetRow(id: string): void {
  withFile(historyPath(), 'r+', (file) => {
    const bytes = readFileSync(file);
    for (let at = bytes.indexOf(`"${id}"`); at >= 0; at = bytes.indexOf(`"${id}"`, at + 1)) {
      const [start, end] = [bytes.lastIndexOf(NEWLINE, at) + 1, bytes.indexOf(NEWLINE, at)];
      writeSync(file, ' '.repeat((end < 0 ? bytes.length : end) - start), start);
    }
  });
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}
