import { stripVTControlCharacters } from 'node:util';
import Table from 'cli-table3';
import { byWhom } from '../../../coding-agents/registry.ts';
import { commandsOf, planOf } from '../../../core/plan.ts';
import { age, count } from '../../../core/words.ts';
import { type HistoryRow, idOf, shortId } from '../../../store/history/history.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
  'middle',
];
const GAP = 2;
const NARROW = 70;
/** The table lays itself out in quadratic time, so a long history is drawn in pieces with the same widths. */
const ROWS_AT_ONCE = 50;

export type ListedRow = HistoryRow & { undo: string };

/** A turn as one row, which its prompt names. Its id is that of its first call, which `undo --to` takes. */
function turnRow(calls: readonly ListedRow[]): ListedRow {
  const [last, first] = [calls[0], calls.at(-1)] as [ListedRow, ListedRow];
  const prompt = calls.find((call) => call.prompt)?.prompt ?? (last.by ? undefined : last.query);
  if (calls.length === 1 && !last.prompt) return last;
  const states = new Set(calls.map(({ undo }) => undo).filter((undo) => undo !== '' && undo !== 'no changes'));
  const undo = states.size > 1 ? (states.has('undone') ? 'partly undone' : 'undoable') : ([...states][0] ?? last.undo);
  const commands = calls.map(({ plan }) => commandsOf(plan).join(' && ')).reverse();
  const who = last.by ? byWhom(last.by) : 'in the chat';
  const about = `${count(calls.length, 'call')} ${who}: ${commands.join('; ')}`;
  const id = idOf(calls.findLast(({ snapshot_id }) => snapshot_id) ?? first);
  return {
    ...last,
    id,
    undo,
    query: about,
    plan: planOf(prompt ? `"${prompt.replace(/\s+/g, ' ')}"` : `A turn ${who}`),
  };
}

/** Each item is a run, or the calls of one turn, newest first. */
export function historyRows(page: Output, items: readonly (readonly ListedRow[])[], showsTurns: boolean): string[] {
  const rows = items.map((calls) => (showsTurns ? turnRow(calls) : (calls[0] as ListedRow)));
  const { dim, red, green } = page.paint;
  // A narrow window has room for the id, the state of undo and the command.
  const fitted = (row: string[]): string[] => (page.width < NARROW ? row.toSpliced(1, 2) : row);
  const cells = rows.map((row) => {
    const command = commandsOf(row.plan).join(' && ');
    const ending = !row.executed ? dim('not run') : row.exit_code ? red(row.exit_code) : String(row.exit_code ?? '?');
    const what =
      row.query && row.query !== command
        ? `${oneLine(command)}\n${dim(oneLine(row.query) + (row.corrected === undefined ? '' : ' (your correction)'))}`
        : oneLine(command);
    return fitted([
      dim(shortId(idOf(row))),
      oneLine(age(row.timestamp)),
      ending,
      row.undo === 'undoable' ? green(row.undo) : dim(row.undo),
      what,
    ]);
  });
  const head = fitted(['ID', 'WHEN', 'EXIT', 'UNDO', 'COMMAND']);
  const widest = (column: number): number =>
    cells.reduce(
      (most, row) =>
        Math.max(most, ...(row[column] ?? '').split('\n').map((line) => stripVTControlCharacters(line).length)),
      head[column]?.length ?? 0,
    );
  const fixed = head.slice(0, -1).map((_, column) => widest(column) + GAP);
  const room = page.width - fixed.reduce((sum, width) => sum + width) - 1;
  const colWidths = [...fixed, Math.max(Math.min(widest(fixed.length) * 2 + GAP, room), 12)];
  const lines: string[] = [];
  for (let start = 0; start < cells.length; start += ROWS_AT_ONCE) {
    const table = new Table({
      head: start === 0 ? head.map((title) => page.paint.bold(title)) : [],
      chars: Object.fromEntries(BORDERS.map((name) => [name, ''])),
      style: { head: [], border: [], 'padding-left': 0, 'padding-right': 1 },
      colWidths,
    });
    table.push(...cells.slice(start, start + ROWS_AT_ONCE));
    lines.push(
      ...table
        .toString()
        .split('\n')
        .map((line) => line.trimEnd()),
    );
  }
  return lines;
}
