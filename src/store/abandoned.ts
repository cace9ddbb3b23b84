import { existsSync } from 'node:fs';
import { orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { isAlive, type Owner } from '../core/lock.ts';
import type { HistoryRow } from './history.ts';
import {
  beforePath,
  commandPath,
  FORMAT_VERSION,
  loadSnapshot,
  removeSnapshot,
  reservePath,
  type Snapshot,
  snapshotIds,
} from './record.ts';

/** Whether anything may still be working on a run that has not been recorded. */
export function isUnderWay({ id, owner, state, sizes }: Snapshot): boolean {
  if (state === 'running' && sizes && !existsSync(reservePath(id))) return false;
  const command = orUndefined<Owner>(() => JSON.parse(readText(commandPath(id)) ?? ''));
  return [owner, command].some((process) => process && isAlive(process));
}

/** Runs that ended without being recorded. A snapshot that was still being saved is removed. */
export function abandonedRuns(): { row: HistoryRow; ran: boolean }[] {
  return snapshotIds().flatMap((id) => {
    const snapshot = existsSync(beforePath(id)) || existsSync(reservePath(id)) ? loadSnapshot(id) : undefined;
    if (!snapshot?.row || (snapshot.version ?? 0) > FORMAT_VERSION || isUnderWay(snapshot)) return [];
    if (snapshot.state === 'saving') removeSnapshot(id);
    return [{ row: snapshot.row, ran: snapshot.state !== 'saving' }];
  });
}
