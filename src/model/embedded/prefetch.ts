// While a helper lives, a shell writes its name and its folder into one file after each `cd`, which starts no process.
// The helper then has Drift send it that folder's summary, so that the next request need not wait for it to be read.
import { type ChildProcess, spawn } from 'node:child_process';
import { watch, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { makePrivateFolder, readText } from '../../core/files.ts';

/** Someone who only passes through a folder costs nothing. */
const STAYS_MS = 300;

/** `modelToUse` gives the name of the model that plans commands, or nothing while the helper does other work. */
export function followShells(noteFile: string, driftEntry: string, modelToUse: () => string | undefined): void {
  let reader: ChildProcess | undefined;
  let timer: NodeJS.Timeout | undefined;
  const readAhead = (): void => {
    const [, shell, cwd] = /^(zsh|fish) (\/.*)\n$/s.exec(attempt(UNREACHABLE, () => readText(noteFile)) ?? '') ?? [];
    const model = modelToUse();
    if (!shell || !cwd || !model) return;
    reader?.kill();
    const env = { ...process.env, DRIFT_PROVIDER: 'embedded', DRIFT_MODEL: model, DRIFT_AHEAD_IN: cwd };
    reader = spawn(process.execPath, [driftEntry, 'read-ahead', shell], { env, stdio: 'ignore' }).on('error', () => {});
  };
  // A system also limits the number of watched files.
  attempt([...UNWRITABLE, 'EMFILE'], () => {
    makePrivateFolder(dirname(noteFile));
    writeFileSync(noteFile, '', { mode: 0o600 });
    watch(noteFile, () => {
      clearTimeout(timer);
      timer = setTimeout(readAhead, STAYS_MS);
    }).on('error', () => {});
  });
}
