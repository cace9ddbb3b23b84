import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { orUndefined } from '../core/errors.ts';
import { clipped } from '../core/words.ts';
import { isSecretPath } from '../effects/secrets.ts';

const MOST_BYTES = 200_000;

function start(path: string): string {
  if (!statSync(path).isFile()) return '';
  const [file, bytes] = [openSync(path, 'r'), Buffer.allocUnsafe(MOST_BYTES)];
  try {
    return new TextDecoder().decode(bytes.subarray(0, readSync(file, bytes)));
  } finally {
    closeSync(file);
  }
}

function keysOf(value: unknown, depth: number): string {
  if (Array.isArray(value)) return `[${keysOf(value[0], depth)}]`;
  if (typeof value !== 'object' || value === null || depth === 0) return '';
  return `{${Object.entries(value)
    .slice(0, 12)
    .map(([key, inner]) => key + keysOf(inner, depth - 1))
    .join(', ')}}`;
}

export interface Field {
  name: string;
  /** Its number, in a table. */
  column?: number;
}

export interface Shape {
  text: string;
  fields: Field[];
}

/** A data file's columns or keys, and none of its values. */
export function shapeOf(path: string): Shape | undefined {
  if (!/\.(csv|tsv|jsonl?)$/i.test(path) || isSecretPath(path)) return undefined;
  const content = orUndefined(() => start(path)) ?? '';
  const [firstLine = ''] = content.trimStart().split(/\r?\n/, 1);
  if (/\.jsonl?$/i.test(path)) {
    const text = clipped(orUndefined(() => keysOf(JSON.parse(path.endsWith('l') ? firstLine : content), 2)) ?? '', 200);
    return text ? { text, fields: (text.match(/\w+/g) ?? []).map((name) => ({ name })) } : undefined;
  }
  const columns = firstLine.split(/[,;\t]/).map((name) => name.replace(/^\s*"?|"?\s*$/g, ''));
  // A first row with numbers or addresses in it is data, not a header.
  if (columns.length < 2 || !columns.every((name) => /^\p{L}[\p{L}\d _()%/-]{0,30}$/u.test(name))) return undefined;
  const fields = columns.map((name, index) => ({ name, column: index + 1 }));
  const parted = firstLine.includes(',') ? '' : firstLine.includes(';') ? ', parted by ;' : ', parted by tabs';
  const listing = fields.map(({ name, column }) => `${column}=${name}`).join(' ');
  return { text: `${clipped(`columns ${listing}`, 200)}${parted}`, fields };
}
