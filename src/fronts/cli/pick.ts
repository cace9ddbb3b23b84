// `drift history --pick`

import { driftPath } from '../../config/home.ts';
import { usageError } from '../../core/errors.ts';
import { replaceFile } from '../../core/files.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import { forShell } from '../../effects/shell/dialect.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import type { ShellName } from '../../effects/world.ts';
import { recentRows } from '../../store/history/history.ts';
import { type Search, searchFor } from '../../store/history/search.ts';
import type { Session } from '../../workflow/front.ts';
import { runById, undoOf } from '../../workflow/undo/timeline.ts';
import { Output } from '../terminal/output.ts';
import type { PickerSource } from '../terminal/picker.ts';
import { pickRun } from '../terminal/picker.ts';
import { oneLine, printCommand } from '../terminal/text.ts';
import type { ListedRow } from '../terminal/views/history.ts';
import { firstChangesRows } from '../terminal/views/undo.ts';
import { take } from '../widget/recent.ts';
import type { Flags } from './verb-table.ts';
import { again } from './verbs/again.ts';
import { undo } from './verbs/undo.ts';

const MOST_RUNS = 200;

function detailsOf(page: Output, row: ListedRow, { world }: Session): string[] {
  const facts = [row.cwd && shortPath(row.cwd, { ...world, cwd: '/' }), row.executed ? row.undo : 'not run']
    .filter(Boolean)
    .join(', ');
  const there = { ...world, cwd: row.cwd ?? world.cwd };
  const diff = row.snapshot_id ? firstChangesRows(page, () => runById(row.id).snapshot.files, there) : [];
  return [page.paint.bold(oneLine(row.query)), page.paint.dim(oneLine(facts)), '', ...diff];
}

/** The shell's `drift` function takes it from a file. Without that function, it is printed. */
function putInLine(row: ListedRow, { world }: Session): void {
  const [, shell, pid] = /^(zsh|bash|fish) (\d+)$/.exec(take('DRIFT_TAKES_LINE')) ?? [];
  const line = joinSteps(commandsOf(row.plan));
  if (!pid) printCommand(line);
  else
    replaceFile(
      driftPath('pending', `line-${pid}`),
      row.by === 'shell' ? line : forShell(line, { ...world, shell: shell as ShellName }),
    );
}

export async function pick(search: Search, flags: Flags, session: Session): Promise<number> {
  if (!session.front.interactive || flags.json)
    throw usageError('--pick needs a terminal, and gives no JSON.', 'Leave it out for a list.');
  const page = new Output(process.stderr);
  const source: PickerSource = {
    title: 'Your runs, newest first',
    keys: (row) => ({
      yes: 'run again',
      take: 'edit',
      undo: row?.undo === 'undoable' || row?.undo === 'partly undone' ? 'undo' : undefined,
    }),
    rowsFor: (words: string) =>
      recentRows(MOST_RUNS, searchFor({ ...search, words }))
        .filter(({ plan }) => plan.commands.length > 0)
        .map((row) => ({ ...row, undo: undoOf(row) })),
    detailsOf: (row: ListedRow) => detailsOf(page, row, session),
  };
  const { action, row } = await pickRun(page, source, search.words ?? '');
  if (action !== 'take') return { yes: again, undo }[action]([row.id], {});
  putInLine(row, session);
  return 0;
}
