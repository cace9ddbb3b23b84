// The history as a person remembers it: each turn of an agent or the chat is one item.
import { groupBy } from '../../core/lists.ts';
import type { HistoryRow } from './history.ts';

/** A turn is one item of a list, and may have many rows. */
export const ROWS_READ_FOR_ONE = 30;
/** Proposals that never ran come after the runs. */
export const MOST_UNRUN_SHOWN = 3;

export const isSameTurn = (a: HistoryRow, b: HistoryRow): boolean =>
  a.turn !== undefined && a.turn === b.turn && a.by === b.by;

/** In the order of each turn's first row in `rows`. */
export function inTurns<Row extends HistoryRow>(rows: readonly Row[]): [Row, ...Row[]][] {
  const turns = groupBy(rows, (row) => (row.turn === undefined || !row.executed ? row : `${row.by} ${row.turn}`));
  return [...turns.values()] as [Row, ...Row[]][];
}
