import { existsSync } from 'node:fs';
import { isAlive } from '../core/lock.ts';
import type { HistoryRow } from './history.ts';
import { beforePath, FORMAT_VERSION, loadSnapshot, removeSnapshot, snapshotIds } from './record.ts';

/** Runs whose process died before they were recorded. A snapshot that was still being saved is removed. */
export function abandonedRuns(): { row: HistoryRow; ran: boolean }[] {
  return snapshotIds().flatMap((id) => {
    const snapshot = existsSync(beforePath(id)) ? loadSnapshot(id) : undefined;
    if (!snapshot?.row || !snapshot.owner || snapshot.version !== FORMAT_VERSION || isAlive(snapshot.owner)) return [];
    if (snapshot.state === 'saving') removeSnapshot(id);
    return [{ row: snapshot.row, ran: snapshot.state !== 'saving' }];
  });
}
