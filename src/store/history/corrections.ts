// corrections.json: for each request, the run in which the user last corrected its command. The history is too long to search for them.
import { driftPath } from '../../config/home.ts';
import { attempt, DENIED, MALFORMED } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import { cleanRow, type HistoryRow, isRow } from './history.ts';

const MOST_KEPT = 500;

const path = (): string => driftPath('corrections.json');

export const normalRequest = (text: string): string => text.toLowerCase().trim().replace(/\s+/g, ' ');

function storedRows(): HistoryRow[] {
  const rows = attempt([...MALFORMED, ...DENIED], () => JSON.parse(readText(path()) ?? '')?.rows);
  return Array.isArray(rows) ? rows.filter((row) => typeof row?.query === 'string') : [];
}

const save = (rows: HistoryRow[]): void => replaceFile(path(), `${JSON.stringify({ version: 1, rows })}\n`);

/** Newest first. */
export const corrections = (): HistoryRow[] => storedRows().filter(isRow);

export function correctionFor(request: string): HistoryRow | undefined {
  return storedRows().find((row) => normalRequest(row.query) === normalRequest(request) && isRow(row));
}

export function keepCorrection(row: HistoryRow): void {
  const others = storedRows().filter(({ query }) => normalRequest(query) !== normalRequest(row.query));
  // One that lost a secret could not be offered again, but it still outdates the others.
  const kept = cleanRow(row).unrepeatable ? others : [row, ...others];
  save(kept.slice(0, MOST_KEPT));
}

export function forgetCorrection(id: string): void {
  const rows = storedRows();
  if (rows.some((row) => row.id === id)) save(rows.filter((row) => row.id !== id));
}
