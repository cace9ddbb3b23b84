import { existsSync } from 'node:fs';
import { isAgent } from '../../core/authors.ts';
import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { isAlive, type Owner } from '../../core/lock.ts';
import type { HistoryRow } from '../history/history.ts';
import {
  beforePath,
  commandPath,
  FORMAT_VERSION,
  loadSnapshot,
  removeSnapshot,
  reservePath,
  type Snapshot,
} from './record.ts';
import { unsettledIds } from './unsettled.ts';

/** No process can be asked about an agent's command, which may also wait a long time for its user's approval. */
const AGENT_TIMEOUT_MS = 12 * 3_600_000;

/** Whether anything may still be working on a run that has not been recorded. */
export function isUnderWay({ id, owner, state, sizes, row, timestamp }: Snapshot): boolean {
  if (state === 'running' && sizes && !existsSync(reservePath(id))) return false;
  if (state === 'running' && isAgent(row?.by)) return Date.now() - Date.parse(timestamp) < AGENT_TIMEOUT_MS;
  const command = orUndefined<Owner>(() => JSON.parse(readText(commandPath(id)) ?? ''));
  return [owner, command].some((process) => process && isAlive(process));
}

/** Runs that ended without being recorded. A snapshot that was still being saved is removed. */
export function abandonedRuns(): { row: HistoryRow; ran: boolean }[] {
  return unsettledIds().flatMap((id) => {
    const snapshot = existsSync(beforePath(id)) || existsSync(reservePath(id)) ? loadSnapshot(id) : undefined;
    if (!snapshot?.row || (snapshot.version ?? 0) > FORMAT_VERSION || isUnderWay(snapshot)) return [];
    if (snapshot.state === 'saving') removeSnapshot(id);
    return [{ row: snapshot.row, ran: snapshot.state !== 'saving' }];
  });
}
