// The one way in which a run's record is read. What an earlier release stored comes out in today's format.
import { accessSync, constants } from 'node:fs';
import { DriftError, errorCode } from '../../core/errors.ts';
import { readJson } from '../../core/files.ts';
import { isRow } from '../history/history.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { FORMAT_VERSION, type Snapshot, snapshotIds, snapshotPath } from './record.ts';
import { type StoredSnapshot, upgraded } from './upgrade-snapshot.ts';

const isPath = (path: unknown): boolean => typeof path === 'string' && path.startsWith('/');

// By hand, because a record may have 100,000 changes, and a schema would double the time to read it.
function isValidState(state: FileState | undefined): boolean {
  if (state === undefined) return true;
  return (
    [state?.mode, state?.size, state?.mtime].every(Number.isFinite) &&
    /^\w*$/.test(state.saved?.object ?? '') &&
    /^([\w-]+\/held\/[\w-]+)?$/.test(state.held ?? '')
  );
}

function isRecord(stored: StoredSnapshot | undefined): stored is StoredSnapshot {
  if (typeof stored?.timestamp !== 'string') return false;
  const { files, row, gaps = [], others = [], beyond = [], version = 0 } = stored;
  return (
    [files, gaps, others, beyond].every(Array.isArray) &&
    (row === undefined || isRow(row)) &&
    (version !== FORMAT_VERSION || Number.isFinite(stored.sequence?.ended)) &&
    [...gaps, ...others].every((item) => isPath(item?.path)) &&
    (version > FORMAT_VERSION
      ? files.every(Boolean)
      : files.every(
          (change) =>
            isPath(change?.original) &&
            isPath(change.to ?? '/') &&
            isValidState(change.before) &&
            isValidState(change.after) &&
            isValidState(change.unmerged),
        ))
  );
}

/** Undefined if there is none, or none that can be read. */
export function loadSnapshot(id: string): Snapshot | undefined {
  const stored = /^[\w-]+$/.test(id) ? readJson<StoredSnapshot>(snapshotPath(id, 'metadata.json')) : undefined;
  return isRecord(stored) ? upgraded({ ...stored, id }) : undefined;
}

export const allSnapshots = (): Snapshot[] => snapshotIds().flatMap((id) => loadSnapshot(id) ?? []);

/** Why `loadSnapshot` gave nothing. */
export function absenceOf(id: string): 'expired' | 'damaged' | "another user's" {
  try {
    accessSync(snapshotPath(id, 'metadata.json'), constants.R_OK);
    return 'damaged';
  } catch (error) {
    return errorCode(error) === 'EACCES' ? "another user's" : 'expired';
  }
}

export function assertReadable({ version, id }: Snapshot): void {
  if (version > FORMAT_VERSION)
    throw new DriftError(`The run ${id} was saved by a newer Drift.`, 'Upgrade Drift to use it.');
}
