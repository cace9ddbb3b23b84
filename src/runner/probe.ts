// Short look-ups on the way to a plan. execa takes longer to load than they take to run, so these use Node directly.

import { spawn } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { canAccess } from '../core/files.ts';

export interface ProbeOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs: number;
}

const MOST_OUTPUT = 2_000_000;

/** The program's output, or undefined if it failed, took too long or said too much. */
export function probe(
  program: string,
  args: string[],
  { cwd, env, timeoutMs }: ProbeOptions,
): Promise<string | undefined> {
  const path = findProgram(program, env?.PATH);
  if (!path) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    // Each pipe costs time, so only the output gets one.
    const child = spawn(path, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    let output = '';
    // What it has started may hold the pipe open, so giving up waits for nothing.
    const giveUp = (): void => {
      child.kill('SIGKILL');
      child.stdout.destroy();
      resolve(undefined);
    };
    const timer = setTimeout(giveUp, timeoutMs).unref();
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MOST_OUTPUT) giveUp();
    });
    child.on('error', () => resolve(undefined));
    child.on('close', (code) => {
      clearTimeout(timer);
      resolve(code === 0 ? output : undefined);
    });
  });
}

/** Relative folders in PATH are passed over, since they would let the project say what a name runs. */
export function searchFolders(searchPath: string = process.env.PATH ?? ''): string[] {
  return searchPath.split(delimiter).filter((folder) => folder.startsWith('/'));
}

export function findProgram(name: string, searchPath?: string): string | undefined {
  const candidates = name.includes('/') ? [name] : searchFolders(searchPath).map((folder) => join(folder, name));
  return candidates.find((path) => existsSync(path) && canAccess(path, constants.X_OK));
}
