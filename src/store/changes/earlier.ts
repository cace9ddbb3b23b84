// A run that has not surely ended is compared more than once. By the last time, later runs may have written over its
// work, so what was seen of it before counts too.

import { readJson, replaceFile } from '../../core/files.ts';
import { rowsSince } from '../history/history.ts';
import { loadSnapshot } from '../runs/load.ts';
import { loadRun } from '../runs/pending.ts';
import { type Change, checkpointPath, isFolderTime, type Snapshot } from '../runs/record.ts';
import type { Run } from '../runs/run.ts';
import { byPath } from './compare.ts';
import { followsFrom, relatedTo } from './known.ts';

/** For an agent's call that has not returned when the next one starts. Its second hook may never come. */
export function saveCheckpoint(snapshot: Snapshot): void {
  replaceFile(checkpointPath(snapshot.id), JSON.stringify(snapshot), { flush: true });
}

/** Another's run that is pending itself may have recorded this one's work. */
function changesOfLaterRuns({ row: own, historyBytes }: Run): Change[] {
  return rowsSince(historyBytes)
    .filter(({ sequence = 0 }) => sequence > own.sequence)
    .flatMap(({ snapshot_id: id, by, turn }) => {
      const isOfSameTurn = turn !== undefined && by === own.by && turn === own.turn;
      return (id && (isOfSameTurn || !loadRun(id)) && loadSnapshot(id)?.files) || [];
    })
    .filter(({ undone }) => !undone);
}

/** The record of a run, from how its scope differs now and from what was `recorded` before. */
export function withEarlier(latest: Snapshot, run: Run, recorded: Snapshot | undefined): Snapshot {
  const later = changesOfLaterRuns(run);
  if (later.length === 0) return latest;
  const checkpoint = readJson<Snapshot>(checkpointPath(run.row.id));
  const earlier = checkpoint && checkpoint.sequence.ended > (recorded?.sequence.ended ?? 0) ? checkpoint : recorded;
  const withoutTimes = ({ files = [] }: Partial<Snapshot> = {}): Change[] =>
    files.filter((change) => !isFolderTime(change));
  const isExplained = followsFrom([...(earlier?.files ?? []), ...later]);
  const news = withoutTimes(latest).filter((change) => !isExplained(change));
  const isWaiting = run.caller.kind === 'agent' && run.caller.progress === 'waiting';
  if (isWaiting && news.length === 0) return { ...(earlier ?? { ...latest, files: [], others: [] }), row: latest.row };

  const [isOverwritten, hasGoneOn] = [relatedTo(later), relatedTo(news)];
  const kept = withoutTimes(earlier).filter((change) => isOverwritten(change) && !hasGoneOn(change));
  const isReplaced = relatedTo(kept);
  return { ...latest, files: [...latest.files.filter((change) => !isReplaced(change)), ...kept].sort(byPath) };
}
