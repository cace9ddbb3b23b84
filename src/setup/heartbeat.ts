// When each guard last reached Drift, which is how doctor knows that it really fires.
import { rmSync, statSync } from 'node:fs';
import { driftPath, trySaving } from '../config/home.ts';
import type { Author } from '../core/authors.ts';

const stampPath = (runner: Author): string => driftPath('cache', 'guards', runner);

export function noteHeartbeat(runner: Author): void {
  trySaving(stampPath(runner), '');
}

export function forgetHeartbeat(runner: Author): void {
  rmSync(stampPath(runner), { force: true });
}

export function lastHeartbeat(runner: Author): Date | undefined {
  return statSync(stampPath(runner), { throwIfNoEntry: false })?.mtime;
}
