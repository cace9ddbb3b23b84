// Undo from the widget's key.

import { isAgent } from '../../core/authors.ts';
import { DriftError, EXIT } from '../../core/errors.ts';
import { commandsOf } from '../../core/plan.ts';
import { terminalId } from '../../runner/terminal.ts';
import { redact } from '../../secrets/redact.ts';
import { recentRows } from '../../store/history/history.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { canUndo } from '../../store/runs/record.ts';
import type { Session } from '../../workflow/front.ts';

/** A `drift` command that was typed later than this after a run is not what started it. */
const FRESH_MS = 600_000;
const ONLY_LOOKS = /^drift (history|diff|check|explain|ask|doctor|config|models|guard|help|undo|-)/;

export async function undo(session: Session, id?: string): Promise<void> {
  const { undoOnScreen } = await import('../terminal/undo-dialog.ts');
  await undoOnScreen({ direction: 'undo', id, only: [] }, session, process.stderr);
}

/** The run that the shell's last line was or started, if it can be undone. */
function lastLinesRun({ terminal }: Session): string | undefined {
  const line = redact(terminal?.commands.at(-1)?.command ?? '');
  const row = recentRows(50).find(
    ({ executed, by, terminal: its }) => executed && !isAgent(by) && its === terminalId(),
  );
  const snapshot = loadSnapshot(row?.snapshot_id ?? '');
  if (!row || !snapshot || !canUndo(snapshot)) return undefined;
  const squeezed = (text: string): string => text.replace(/[\s;{}&]/g, '');
  const isItself = squeezed(line) === squeezed(redact(commandsOf(row.plan).join('')));
  const isThroughDrift = /\bdrift\s/.test(line) && !ONLY_LOOKS.test(line.replace(/ (-y|--yes|-f|--force)\b/g, ''));
  return isItself || (isThroughDrift && Date.now() - Date.parse(snapshot.ended) < FRESH_MS) ? snapshot.id : undefined;
}

/** After a run that changed files. Returns whether the user took the offer. */
export async function offerUndo(session: Session): Promise<boolean> {
  const id = lastLinesRun(session);
  try {
    if (id) await undo(session, id);
    return id !== undefined;
  } catch (error) {
    if (error instanceof DriftError && error.exitCode === EXIT.refused) return false;
    throw error;
  }
}
