// A data file's columns or keys, and none of its values.
import { parse } from 'jsonc-parser';
import { attempt } from '../core/errors.ts';
import { clipped } from '../core/words.ts';
import { startOfFile } from './start-of-file.ts';
import { isHeader, isLabel } from './table-header.ts';

const MOST_KEYS = 10;
const LONGEST_SHAPE = 200;
const [ROWS_COMPARED, LONGEST_ROW] = [20, 2000];

export const isTable = (path: string): boolean => /\.(csv|tsv|jsonl?|ndjson)$/i.test(path);

function keysOf(value: unknown, depth: number): string {
  if (Array.isArray(value)) return `[${keysOf(value[0], depth)}]`;
  if (typeof value !== 'object' || value === null || depth === 0) return '';
  const labelled = Object.entries(value).filter(([key]) => isLabel(key.replace(/[:.]/g, '-')));
  return `{${labelled
    .slice(0, MOST_KEYS)
    .map(([key, inner]) => key + keysOf(inner, depth - 1))
    .join(', ')}}`;
}

interface Table {
  columns: string[];
  separator: string;
}

function tableIn(content: string): Table | undefined {
  const lines = content.replace(/^[ \r\n]+/, '').split(/[\r\n]+/, ROWS_COMPARED);
  const [header = ''] = lines;
  const [separator = ','] = [',', ';', '\t'].sort((a, b) => header.split(b).length - header.split(a).length);
  const outsideQuotes = new RegExp(`${separator}(?=(?:[^"]*"[^"]*")*[^"]*$)`);
  const [columns = [], ...below] = lines.map((line) =>
    line
      .slice(0, LONGEST_ROW)
      .split(outsideQuotes)
      .map((cell) => cell.replace(/^\s*"?|"?\s*$/g, '')),
  );
  return isHeader(columns, below) ? { columns, separator } : undefined;
}

/** Undefined for a file that is no CSV or TSV with a header. */
export const tableOf = (path: string): Table | undefined =>
  /\.[ct]sv$/i.test(path) ? tableIn(startOfFile(path)) : undefined;

function columnsOf(content: string): string | undefined {
  const { columns, separator } = tableIn(content) ?? {};
  if (!columns) return undefined;
  const listing = columns.map((name, index) => `${index + 1}=${name}`).join(' ');
  const parted = separator === ',' ? '' : `, parted by ${separator === ';' ? ';' : 'tabs'}`;
  return clipped(`columns ${listing}`, LONGEST_SHAPE) + parted;
}

export function shapeOf(path: string, startOf: (path: string) => string): string | undefined {
  const content = isTable(path) ? startOf(path) : '';
  if (/sv$/i.test(path)) return columnsOf(content);
  // This parser takes what it can from a text that is cut off, and the first of several values.
  const keys = keysOf(
    attempt(['RangeError'], () => parse(content)),
    2,
  );
  return /[^{}[\]]/.test(keys) ? clipped(keys, LONGEST_SHAPE) : undefined;
}
