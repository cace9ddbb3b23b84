// Nobody reads a preview of a guarded command, so what undo does not cover is told in one line as it happens.

import { driftPath } from '../config/home.ts';
import { readText, replaceFile } from '../core/files.ts';
import type { HistoryRow } from '../store/history/history.ts';
import type { Snapshot } from '../store/runs/record.ts';
import type { Run } from '../store/runs/run.ts';
import { isUnsaved } from '../store/snapshot/file-state.ts';
import type { Gap } from '../store/snapshot/survey.ts';
import type { Session } from '../workflow/front.ts';

/** These are safe from deletion, or have no content, so they are told only if they come to harm. */
const TOLD_AFTERWARDS: readonly Gap['why'][] = ['link-only', 'special'];

async function textOf(gaps: readonly Gap[], row: HistoryRow | undefined, { world }: Session): Promise<string> {
  return (await import('./wording/limits.ts')).gapsText(gaps, { ...world, cwd: row?.cwd ?? world.cwd }).join('; ');
}

/** The same line is not repeated within a turn, or from one typed line to the next. */
export async function tellGaps({ baseline, row }: Run, session: Session): Promise<void> {
  const gaps = baseline?.gaps.filter(({ why }) => !TOLD_AFTERWARDS.includes(why)) ?? [];
  if (gaps.length === 0) return;
  const text = `Undo does not cover ${await textOf(gaps, row, session)}.`;
  const [path, said] = [driftPath('cache', 'last-gap'), `${row.turn ?? row.terminal} ${text}`];
  if (readText(path) === said) return;
  session.front.notice(text);
  replaceFile(path, said);
}

/** After the command: the files that it has changed, and that no copy was made of. */
export async function tellLosses(snapshot: Snapshot | undefined, session: Session): Promise<void> {
  const changed = new Set(
    snapshot?.files.filter(({ before }) => before && isUnsaved(before)).map(({ original }) => original),
  );
  const lost = snapshot?.gaps.filter(({ path, why }) => why !== 'diverted' && changed.has(path)) ?? [];
  if (lost.length > 0) session.front.notice(`Undo cannot bring back ${await textOf(lost, snapshot?.row, session)}.`);
}
