// When each guard last reached Drift, which is how doctor knows that it really fires.
import { rmSync, statSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import type { Author } from '../core/authors.ts';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { makePrivateFolder, withFile } from '../core/files.ts';

const stampPath = (runner: Author | ''): string => driftPath('cache', 'guards', runner);

export function noteHeartbeat(runner: Author): void {
  attempt([...UNREACHABLE, 'EEXIST', 'ENOSPC', 'EDQUOT'], () => {
    ensureDriftHome();
    makePrivateFolder(stampPath(''));
    withFile(stampPath(runner), 'w', () => {});
  });
}

export function forgetHeartbeat(runner: Author): void {
  rmSync(stampPath(runner), { force: true });
}

export function lastHeartbeat(runner: Author): Date | undefined {
  return statSync(stampPath(runner), { throwIfNoEntry: false })?.mtime;
}
