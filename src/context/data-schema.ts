// A data file's columns or keys, and none of its values.
import { parse } from 'jsonc-parser';
import { orUndefined } from '../core/errors.ts';
import { clipped } from '../core/words.ts';
import { startOfFile } from './start-of-file.ts';

const MOST_KEYS = 10;
const LONGEST_SHAPE = 200;
/** A heading or a key. A number, a date or an address in its place is a value. */
const LABEL = /^[\p{L}_$@#][\p{L}\p{M}\d _()%/?#-]{0,30}$/u;

export const isTable = (path: string): boolean => /\.(csv|tsv|jsonl?|ndjson)$/i.test(path);

function keysOf(value: unknown, depth: number): string {
  if (Array.isArray(value)) return `[${keysOf(value[0], depth)}]`;
  if (typeof value !== 'object' || value === null || depth === 0) return '';
  const labelled = Object.entries(value).filter(([key]) => LABEL.test(key.replace(/[:.]/g, '-')));
  return `{${labelled
    .slice(0, MOST_KEYS)
    .map(([key, inner]) => key + keysOf(inner, depth - 1))
    .join(', ')}}`;
}

function columnsOf(content: string): string | undefined {
  const [header = ''] = content.trimStart().split(/[\r\n]/, 1);
  const [separator = ','] = [',', ';', '\t'].sort((a, b) => header.split(b).length - header.split(a).length);
  const columns = header.split(separator).map((name) => name.replace(/^\s*"?|"?\s*$/g, ''));
  if (columns.length < 2 || !columns.every((name) => name === '' || LABEL.test(name))) return undefined;
  const listing = columns.map((name, index) => `${index + 1}=${name}`).join(' ');
  const parted = separator === ',' ? '' : `, parted by ${separator === ';' ? ';' : 'tabs'}`;
  return clipped(`columns ${listing}`, LONGEST_SHAPE) + parted;
}

export function shapeOf(path: string): string | undefined {
  const content = isTable(path) ? startOfFile(path) : '';
  if (/sv$/i.test(path)) return columnsOf(content);
  // This parser takes what it can from a text that is cut off, and the first of several values.
  const keys = orUndefined(() => keysOf(parse(content), 2)) ?? '';
  return /[^{}[\]]/.test(keys) ? clipped(keys, LONGEST_SHAPE) : undefined;
}
