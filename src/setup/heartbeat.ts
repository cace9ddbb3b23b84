// When each guard last reached Drift, which is how doctor knows that it really fires.
import { rmSync, statSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import type { Runner } from '../core/authors.ts';
import { orUndefined } from '../core/errors.ts';
import { makePrivateFolder, withFile } from '../core/files.ts';

const stampPath = (runner: Runner | ''): string => driftPath('cache', 'guards', runner);

export function noteFiring(runner: Runner): void {
  orUndefined(() => {
    ensureDriftHome();
    makePrivateFolder(stampPath(''));
    withFile(stampPath(runner), 'w', () => {});
  });
}

export function forgetFiring(runner: Runner): void {
  rmSync(stampPath(runner), { force: true });
}

export function lastFiring(runner: Runner): Date | undefined {
  return statSync(stampPath(runner), { throwIfNoEntry: false })?.mtime;
}
