// cache/usage: the size of the store when it was last measured, and a line for each thing that was added since.
// Measuring takes as long as the store has files, which is too long to do after each run.
import { appendFileSync, constants } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { attempt, DISK_FULL, MISSING } from '../../core/errors.ts';
import { readText, replaceFile, withFile } from '../../core/files.ts';

const usagePath = (): string => driftPath('cache', 'usage');

export function noteGrowth(bytes: number): void {
  // Without a measure to add to, the next run takes one.
  if (bytes > 0)
    attempt([...MISSING, ...DISK_FULL], () =>
      withFile(usagePath(), constants.O_WRONLY | constants.O_APPEND, (file) => appendFileSync(file, `${bytes}\n`)),
    );
}

export const noteMeasure = (bytes: number): void => replaceFile(usagePath(), `${bytes}\n`);

/** At least the size of the store. */
export function estimatedBytes(): number {
  const lines = readText(usagePath())?.split('\n');
  return lines?.reduce((sum, line) => sum + (Number(line) || 0), 0) ?? Number.POSITIVE_INFINITY;
}
