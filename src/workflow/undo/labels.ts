import { commandsOf } from '../../core/plan.ts';
import { clipped } from '../../core/words.ts';
import { type HistoryRow, shortId } from '../../store/history/history.ts';

export const commandOf = (row: HistoryRow | undefined): string =>
  row ? commandsOf(row.plan).join('; ') : 'a run of the Python Drift';

export function runLabel({ id, command }: { id: string; command: string }): string {
  return `\`${clipped(command, 60)}\`${id ? ` (${shortId(id)})` : ''}`;
}
