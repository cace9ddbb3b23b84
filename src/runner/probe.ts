// Short look-ups on the way to a plan. execa takes longer to load than they take to run, so these use Node directly.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { attempt, UNREACHABLE } from '../core/errors.ts';

export interface ProbeOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs: number;
}

const MOST_OUTPUT_BYTES = 2_000_000;

/** The program's output, or undefined if it failed, took too long or said too much. */
export function probe(
  program: string,
  args: string[],
  { cwd, env, timeoutMs }: ProbeOptions,
): Promise<string | undefined> {
  const path = findProgram(program, env?.PATH);
  if (!path) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const options = { cwd, env, timeout: timeoutMs, killSignal: 'SIGKILL' as const, maxBuffer: MOST_OUTPUT_BYTES };
    execFile(path, args, options, (error, stdout) => resolve(error ? undefined : stdout)).stdin?.end();
  });
}

/** Relative folders in PATH are passed over, since they would let the project say what a name runs. */
export function findProgram(name: string, searchPath: string = process.env.PATH ?? ''): string | undefined {
  const candidates = name.includes('/')
    ? [name]
    : searchPath
        .split(delimiter)
        .filter((folder) => folder.startsWith('/'))
        .map((folder) => join(folder, name));
  return candidates.find(
    (path) => existsSync(path) && attempt(UNREACHABLE, () => accessSync(path, constants.X_OK) ?? true),
  );
}
