import { byWhom } from '../../../coding-agents/registry.ts';
import { commandsOf, planOf } from '../../../core/plan.ts';
import { age, count } from '../../../core/words.ts';
import { type HistoryRow, shortId } from '../../../store/history/history.ts';
import type { undoOf } from '../../../workflow/undo/timeline.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';
import { tableRows } from './table.ts';

const NARROW = 70;

export type ListedRow = HistoryRow & { undo: ReturnType<typeof undoOf> };

/** A turn as one row, which its prompt names. Its id is that of its first call, which `undo --turn` and `--to` take. */
function turnRow(calls: readonly ListedRow[]): ListedRow {
  const [last, first] = [calls[0], calls.at(-1)] as [ListedRow, ListedRow];
  const prompt = calls.find((call) => call.prompt)?.prompt ?? (last.by ? undefined : last.query);
  if (calls.length === 1 && !last.prompt) return last;
  const states = new Set(calls.map(({ undo }) => undo).filter((undo) => undo !== '' && undo !== 'no changes'));
  const undo = states.size > 1 ? (states.has('undone') ? 'partly undone' : 'undoable') : ([...states][0] ?? last.undo);
  const commands = calls.map(({ plan }) => commandsOf(plan).join(' && ')).reverse();
  const who = last.by ? byWhom(last.by) : 'in the chat';
  const about = `${count(calls.length, 'call')} ${who}: ${commands.join('; ')}`;
  const id = (calls.findLast(({ snapshot_id }) => snapshot_id) ?? first).id;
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
  const lines = rows.flatMap((row) => {
    const command = commandsOf(row.plan).join(' && ');
    const ending = !row.executed ? dim('not run') : row.exit_code ? red(row.exit_code) : String(row.exit_code ?? '?');
    const undo = row.undo === 'undoable' ? green(row.undo) : dim(row.undo);
    const request = oneLine(row.query) + (row.corrected === undefined ? '' : ' (your correction)');
    return [
      fitted([dim(shortId(row.id)), oneLine(age(row.timestamp)), ending, undo, oneLine(command)]),
      ...(row.query && row.query !== command ? [fitted(['', '', '', '', dim(request)])] : []),
    ];
  });
  return tableRows(page, fitted(['ID', 'WHEN', 'EXIT', 'UNDO', 'COMMAND']), lines);
}
