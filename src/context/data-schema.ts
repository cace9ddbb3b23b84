// A data file's columns or keys, and none of its values.
import { parse as parseCsv } from 'csv-parse/sync';
import { parse } from 'jsonc-parser';
import { attempt } from '../core/errors.ts';
import { clipped } from '../core/words.ts';
import { startOfFile } from './start-of-file.ts';
import { isHeader, isLabel } from './table-header.ts';

const MOST_KEYS = 10;
const LONGEST_SHAPE = 200;
/** Enough rows to tell a header by, from a text that may be cut off anywhere. */
const LENIENT = {
  to: 20,
  record_delimiter: ['\r\n', '\n', '\r'],
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  skip_empty_lines: true,
  skip_records_with_error: true,
};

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
  const [header = ''] = content.trimStart().split(/[\r\n]/, 1);
  const [separator = ','] = [',', ';', '\t'].sort((a, b) => header.split(b).length - header.split(a).length);
  const [columns = [], ...below] = parseCsv(content, { ...LENIENT, delimiter: separator });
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
