// Whether a database is still as a run left it, though SQLite may have moved commits between its files since.

import { readFileSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { checkpointed, isSharedMemory } from '../changes/databases.ts';
import { type FileState, sameEntry } from '../snapshot/file-state.ts';
import { savedBytes } from '../storage/objects.ts';
import type { RestoreStep } from './steps.ts';

const LARGEST_COMPARED_BYTES = 256_000_000;

type Reader = (step: RestoreStep, state: FileState) => Buffer | undefined;

function contentOf(steps: readonly RestoreStep[], side: 'current' | 'expected', read: Reader): Buffer | undefined {
  const [database, log] = ['', '-wal'].map((ending) => {
    const step = steps.find(({ change }) => change.original === change.database + ending);
    const state = step?.[side];
    if (!step || !state) return Buffer.alloc(0);
    return state.size <= LARGEST_COMPARED_BYTES ? read(step, state) : undefined;
  });
  return database && log && checkpointed(database, log);
}

/** `steps` are those of one database. */
export function isDatabaseAsLeft(steps: readonly RestoreStep[]): boolean {
  const isUntouched = ({ change, current, expected }: RestoreStep): boolean =>
    sameEntry(current, expected) ||
    (change.original !== change.database && (!current || isSharedMemory(change.original)));
  if (steps.every(isUntouched)) return true;
  const left = contentOf(steps, 'expected', (_, state) => savedBytes(state));
  const present = contentOf(steps, 'current', ({ from }) =>
    attempt([...UNREACHABLE, 'EISDIR'], () => readFileSync(native(from))),
  );
  return left !== undefined && left.length > 0 && present?.equals(left) === true;
}
