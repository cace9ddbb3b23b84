import { chmodSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { attempt, UNWRITABLE } from '../core/errors.ts';
import { makePrivateFolder, replaceFile } from '../core/files.ts';
import { withHome } from '../core/paths.ts';

export function expandHome(path: string): string {
  return resolve(withHome(path, homedir()));
}

/** A path in Drift's own folder. */
export function driftPath(...parts: string[]): string {
  return join(expandHome(process.env.DRIFT_HOME || '~/.drift'), ...parts);
}

/** Call before writing. The Python Drift leaves the folder open to other users, so an existing one is closed too. */
export function ensureDriftHome(): void {
  const home = makePrivateFolder(driftPath());
  const { mode, uid } = statSync(home);
  const shared = (mode & 0o1000) !== 0;
  if (mode & 0o077 && !shared && uid === process.getuid?.()) chmodSync(home, 0o700);
}

/** For a file that Drift can do without, so a home that is read-only or full is no fault. */
export function trySaving(path: string, text: string): void {
  attempt(UNWRITABLE, () => {
    ensureDriftHome();
    replaceFile(path, text);
  });
}
