// A model may take a column's number from another table. Where a request names the column, its number is known.
import { resolve } from 'node:path';
import { parse } from 'unbash';
import { tableOf } from '../context/data-schema.ts';
import { eachNode } from '../effects/shell/syntax.ts';
import type { Corrected } from './corrections.ts';

/** How each program is given the number of a field, and the separator. */
const FIELD_NUMBERS: Record<string, { field: RegExp; separator: string }> = {
  awk: { field: /(?<=\$)[1-9]\d*/g, separator: '-F' },
  cut: { field: /(?<=\s-f ?)\d+(?![\d,-])/g, separator: '-d' },
  sort: { field: /(?<=\s-[a-z]*k ?(\d+[a-z]*,)?)\d+/g, separator: '-t' },
};
/** These pass a table's columns on as they are. */
const KEEPS_COLUMNS = /^(cat|head|tail|grep)$/;
const LEAVES_OUT = /\b(except|without|but|not?|other|remove|drop|delete|exclud\w+|after|before)\b/i;

const escaped = (text: string): string => text.replace(/[^\p{L}\d]/gu, '.');

/** Corrects the one field number in a command, where the request goes by one column of the one table that it reads. */
export function correctColumn(command: string, said: string, tables: string[], cwd: string): Corrected {
  const unchanged = { command, corrections: [] };
  const [path, another] = new Set(tables);
  const table = path && !another && !LEAVES_OUT.test(said) ? tableOf(resolve(cwd, path)) : undefined;
  if (!path || !table) return unchanged;
  const isSaid = (pattern: string): boolean =>
    new RegExp(`(?<![\\p{L}\\d])(${pattern})(?![\\p{L}\\d])`, 'iu').test(said);
  const [column, second] = table.columns.filter((name) => name && isSaid(`${escaped(name)}(e?s)?`));
  const name = `["']?${escaped(column ?? '')}["']?`;
  if (!column || second || !isSaid(`(per|by|each|column|field) ${name}|${name} (column|field)`)) return unchanged;

  const stages: { name: string; pos: number; end: number }[] = [];
  eachNode(parse(command), (node) => {
    if (node.type === 'Command') stages.push({ name: node.name?.value ?? '', pos: node.pos, end: node.end });
  });
  const stage = stages.find(({ name: program }) => !KEEPS_COLUMNS.test(program));
  if (!stage || !Object.hasOwn(FIELD_NUMBERS, stage.name)) return unchanged;
  const { field, separator } = FIELD_NUMBERS[stage.name] as (typeof FIELD_NUMBERS)[string];
  const text = command.slice(stage.pos, stage.end);
  const splitsIt = new RegExp(
    `${separator} ?\\$?['"\\\\]?${table.separator === '\t' ? '(\\\\?t|\t)' : table.separator}`,
  ).test(text);
  // With a filter before it, the named column may be the one that the filter looks at.
  const isFiltered = stages.slice(0, stages.indexOf(stage)).some(({ name: program }) => program === 'grep');
  const [used, other] = new Set(text.match(field));
  const right = String(table.columns.indexOf(column) + 1);
  if (!splitsIt || isFiltered || !used || other || used === right) return unchanged;
  return {
    command: command.slice(0, stage.pos) + text.replace(field, right) + command.slice(stage.end),
    corrections: [{ kind: 'column', name: column, path, wrong: used, right }],
  };
}
