// Columns for lists of any length. cli-table3 takes quadratic time, in the number of cells and in the length of each.
import { stripVTControlCharacters } from 'node:util';
import type { Output } from '../output.ts';

const GAP = 2;
const LEAST_ROOM = 12;

const lengthOf = (cell: string): number => stripVTControlCharacters(cell).length;

/** The last column gets the room that the others leave, and is cut there. */
export function tableRows(page: Output, head: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const all = [head.map((title) => page.paint.bold(title)), ...rows];
  const widths = head
    .slice(0, -1)
    .map((_, column) => all.reduce((most, row) => Math.max(most, lengthOf(row[column] ?? '')), 0) + GAP);
  const room = Math.max(page.width - widths.reduce((sum, width) => sum + width, 1), LEAST_ROOM);
  return all.map((row) => {
    const start = widths.map((width, column) => (row[column] ?? '') + ' '.repeat(width - lengthOf(row[column] ?? '')));
    return (start.join('') + page.cut(row.at(-1) ?? '', room)).trimEnd();
  });
}
