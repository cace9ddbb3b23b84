// An undo or a redo may write in the scope of a run that is still open. That is no change of that run's.

import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt, MISSING } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { ancestors, isUnder } from '../../core/paths.ts';
import { exists } from '../../effects/files/locate.ts';
import { loadSnapshot } from '../runs/load.ts';
import { pendingRuns } from '../runs/pending.ts';
import { type Change, draftName, endsOf, isRestoring, restoresPath } from '../runs/record.ts';
import { followsFrom } from './known.ts';

/** Before the files of that run are restored. */
export function announceRestore(id: string): void {
  for (const { row, baseline } of pendingRuns())
    if (baseline) attempt(MISSING, () => appendFileSync(restoresPath(row.id), `${id}\n`, { mode: 0o600 }));
}

function asRestored(change: Change): Change {
  const { undone, original, to, before, after } = change;
  return undone ? { ...change, original: to ?? original, to: to && original, before: after, after: before } : change;
}

/** What is among the run's `recorded` changes stays its own. */
export function withoutRestores(changes: Change[], runId: string, recorded: readonly Change[]): Change[] {
  const ids = [...new Set(readText(restoresPath(runId))?.split('\n'))];
  const restored = ids.flatMap((id) => loadSnapshot(id) ?? []);
  if (restored.length === 0) return changes;
  const made = restored.flatMap(({ files }) => files.map(asRestored));
  const [beginsAndEndsSo, endsSo] = [followsFrom(made), followsFrom(made, ['after'])];
  // What lies in a moved folder has gone along without a change of its own.
  const moves = new Map(made.flatMap(({ original, to }) => (to ? [[original, to] as const] : [])));
  const reached = new Set(moves.values());
  const wentAlong = ({ original, before, after }: Change): boolean => {
    if (!before) return isUnder(original, reached);
    const folder = after ? undefined : ancestors(original).find((path) => moves.has(path));
    return folder !== undefined && exists(moves.get(folder) + original.slice(folder.length));
  };
  // A file that is gone may as well have been deleted by the run, with other content in it.
  const isRestored = (change: Change): boolean => (change.after && !change.to ? endsSo : beginsAndEndsSo)(change);
  // One that was cut short has left its paths in no state that is on record.
  const unfinished = restored.filter(isRestoring);
  const paths = new Set(unfinished.flatMap(({ files }) => files.flatMap(endsOf)));
  const isDraft = (path: string): boolean => unfinished.some(({ id }) => basename(path).startsWith(draftName(id)));
  const isUnfinished = (path: string): boolean => paths.has(path) || [path, ...ancestors(path)].some(isDraft);
  const isOwn = followsFrom(recorded);
  return changes.filter(
    (change) => isOwn(change) || !(isRestored(change) || wentAlong(change) || endsOf(change).some(isUnfinished)),
  );
}
