// corrections.json: for each request, the run in which the user last corrected its command, and the commands that
// they have objected to. The history is too long to search for them.
import { createHash } from 'node:crypto';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { readJson, replaceFile } from '../../core/files.ts';
import { commandsOf, type Plan } from '../../core/plan.ts';
import { cleanRow, type HistoryRow, isRow } from './history.ts';

const [MOST_KEPT, MOST_OBJECTIONS] = [500, 5000];

const path = (): string => driftPath('corrections.json');

export const normalRequest = (text: string): string => text.toLowerCase().trim().replace(/\s+/g, ' ');

function stored(): { rows: HistoryRow[]; objections: string[] } {
  const { rows, objections } = readJson<Record<string, unknown>>(path()) ?? {};
  return {
    rows: Array.isArray(rows) ? rows.filter((row) => typeof row?.query === 'string') : [],
    objections: Array.isArray(objections) ? objections : [],
  };
}

const storedRows = (): HistoryRow[] => stored().rows;

function save(rows: HistoryRow[], objections: string[] = stored().objections): void {
  replaceFile(path(), `${JSON.stringify({ version: 1, rows, objections })}\n`);
}

/** A short hash, which holds no secret, and nothing that `--forget` would have to erase. */
function objectionKey(request: string, plan: Plan): string {
  const text = `${normalRequest(request)}\n${commandsOf(plan).join(' && ')}`;
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

export function keepObjection(request: string, plan: Plan): void {
  const [{ rows, objections }, key] = [stored(), objectionKey(request, plan)];
  const others = rows.filter((row) => !isRow(row) || objectionKey(row.query, row.plan) !== key);
  ensureDriftHome();
  save(others, [...new Set([key, ...objections])].slice(0, MOST_OBJECTIONS));
}

export function wasObjectedTo({ query, plan }: HistoryRow): boolean {
  const { objections } = stored();
  return objections.length > 0 && objections.includes(objectionKey(query, plan));
}

/** Newest first. */
export const corrections = (): HistoryRow[] => storedRows().filter(isRow);

export function correctionFor(request: string): HistoryRow | undefined {
  return storedRows().find((row) => normalRequest(row.query) === normalRequest(request) && isRow(row));
}

export function keepCorrection(row: HistoryRow): void {
  const others = storedRows().filter(({ query }) => normalRequest(query) !== normalRequest(row.query));
  // One that lost a secret could not be offered again, but it still outdates the others.
  const kept = cleanRow(row).unrepeatable ? others : [row, ...others];
  // To write a command back in is to take back an objection to it.
  const objections = stored().objections.filter((key) => key !== objectionKey(row.query, row.plan));
  save(kept.slice(0, MOST_KEPT), objections);
}

export function forgetCorrection(id: string): void {
  const rows = storedRows();
  if (rows.some((row) => row.id === id)) save(rows.filter((row) => row.id !== id));
}
