import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { fromBytes } from '../core/file-names.ts';
import { searchFolders } from '../runner/probe.ts';

const TIME_MS = 2000;

/**
 * Runs shell text that is proved read-only, such as the search in `find … -delete`, to learn the real names.
 * All the calls to one replayer share a small allowance of time.
 */
export function replayer(cwd: string): (command: string) => string | undefined {
  const answers = new Map<string, string | undefined>();
  let timeLeft = TIME_MS;
  return (command) => {
    if (answers.has(command) || timeLeft <= 0) return answers.get(command);
    const started = Date.now();
    const env = { ...process.env, PATH: process.env.PATH && searchFolders().join(delimiter), BASH_ENV: undefined };
    // The trap takes the whole pipeline along when the time is up.
    const script = `set -m; { ${command}\n} & trap 'kill -KILL -- -$!' TERM; wait`;
    const run = spawnSync('bash', ['--norc', '-c', script], {
      cwd,
      env,
      timeout: timeLeft,
      maxBuffer: 16 << 20,
      stdio: ['ignore', 'pipe', 'ignore'],
      ...{ detached: true },
    });
    timeLeft -= Date.now() - started;
    answers.set(command, run.error ? undefined : fromBytes(run.stdout));
    return answers.get(command);
  };
}
