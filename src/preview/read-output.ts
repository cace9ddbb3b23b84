// What a command that only reads would print. It is run for real, before any confirmation, so this needs no sandbox.

import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import type { Settings } from '../config/schema.ts';
import { statOf } from '../core/file-names.ts';
import { ancestors, isCloudFolder, isWithin } from '../core/paths.ts';
import type { FileEffect, ProgramCall } from '../effects/effects.ts';
import { physicalPath } from '../effects/files/locate.ts';
import { dependsOnShellOptions } from '../effects/shell/dialect.ts';
import { expandGlob } from '../effects/shell/glob.ts';
import type { World } from '../effects/world.ts';
import { hasTrait, terminalNeedOf } from '../programs/facts.ts';
import { searchFolders } from '../runner/probe.ts';
import { type Checked, check } from '../safety/check.ts';
import { entriesBelow, MOST_ENTRIES, readerConcern } from '../safety/exposure.ts';
import { shellArguments } from './shell-arguments.ts';

export interface ReadOutput {
  stdout: string;
  stderr: string;
  /** Undefined if it was stopped at the limit on time or size. */
  exitCode: number | undefined;
}

const TIME_MS = 1500;
const MOST_CHARACTERS = 1_000_000;
const MOST_MEMORY_KB = 2_000_000;
/**
 * All that the command has started ends when descriptor 3 is closed, which also happens if Drift is killed.
 * TERM comes first, so that git can remove a lock.
 */
const WATCHED = `(trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep 0.2; kill -s KILL 0) >/dev/null 2>&1 &
ulimit -d ${MOST_MEMORY_KB} 2>/dev/null; exec "$@" 3<&-`;

/** A client such as docker may speak to another machine, and `jobs` would tell of another shell. */
const mayMislead = (call: ProgramCall): boolean =>
  call.elsewhere !== undefined ||
  terminalNeedOf(call, true) !== undefined ||
  (hasTrait(call.program, 'machine') && !hasTrait(call.program, 'harmless'));

/** To read a pipe or a device takes something from it. A cloud folder downloads, and macOS asks before the home folder is walked. */
function disturbs(file: Pick<FileEffect, 'path' | 'action' | 'glob' | 'tree'>, world: World): boolean {
  const { path, action, glob, tree } = file;
  if (path === undefined || path === '/dev/null') return false;
  const stats = action === 'read' ? statOf(physicalPath(path)) : undefined;
  if (
    (stats !== undefined && !stats.isFile() && !stats.isDirectory()) ||
    [path, ...ancestors(path)].some(isCloudFolder) ||
    (tree === true && process.platform === 'darwin' && isWithin(world.home, path))
  )
    return true;
  if (!tree && !glob) return false;
  const disturbsAt = (inner: string): boolean => disturbs({ action, path: inner }, world);
  const matches = glob && !tree ? expandGlob(glob, path, MOST_ENTRIES) : undefined;
  if (matches) return matches.some((match) => disturbsAt(`${path}/${match}`));
  let seen = 0;
  for (const { path: inner, entry } of entriesBelow(path)) {
    // Cloud folders lie near the top, and a read of so many files is refused anyway.
    if (++seen > MOST_ENTRIES) break;
    if (entry.isDirectory() ? isCloudFolder(inner) : !entry.isFile() && disturbsAt(inner)) return true;
  }
  return false;
}

async function mayRunUnasked(steps: string[], given: Checked, world: World, { rules }: Settings): Promise<boolean> {
  // That the user trusts a program is no proof that it only reads.
  const { verdict, effects } = given.verdict.readOnly && rules.trust?.length ? check(steps, world) : given;
  return (
    verdict.readOnly &&
    effects.scripts.length === 0 &&
    !effects.programs.some(mayMislead) &&
    !effects.files.some((file) => disturbs(file, world)) &&
    !dependsOnShellOptions(steps, world) &&
    (await readerConcern(effects, '/', world)) === undefined
  );
}

/** Without what would let the folder or the user's own functions say what a name runs. */
function plainEnvironment({ env }: World): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^(BASH_ENV$|ENV$|BASH_FUNC_)/.test(name));
  const PATH = env.PATH && searchFolders(env.PATH).join(delimiter);
  return { ...Object.fromEntries(kept), PATH, GIT_OPTIONAL_LOCKS: '0' };
}

function run(steps: string[], world: World, signal?: AbortSignal): Promise<ReadOutput | undefined> {
  const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', ...shellArguments(steps, world)], {
    cwd: world.cwd,
    env: plainEnvironment(world),
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [, stdout, stderr, lifeline] = child.stdio as unknown as [null, Readable, Readable, Duplex];
  const printed = { stdout: '', stderr: '' };
  return new Promise((resolve) => {
    const end = (exitCode?: number | null): void => {
      clearTimeout(limit);
      for (const stream of [stdout, stderr, lifeline]) stream.destroy();
      resolve({ ...printed, exitCode: exitCode ?? undefined });
    };
    const limit = setTimeout(end, TIME_MS);
    signal?.addEventListener('abort', () => end());
    for (const [name, stream] of [['stdout', stdout] as const, ['stderr', stderr] as const])
      stream.setEncoding('utf8').on('data', (text: string) => {
        printed[name] += text;
        if (printed[name].length > MOST_CHARACTERS) end();
      });
    child.on('exit', () => lifeline.destroy()).on('close', end);
    child.on('error', () => resolve(undefined));
  });
}

/** Undefined unless the steps are proved to read, stay on this machine, run no code of a project's and show no secret file. */
export async function readOutput(
  steps: string[],
  checked: Checked,
  { world, settings }: { world: World; settings: Settings },
  signal?: AbortSignal,
): Promise<ReadOutput | undefined> {
  const mayRun = settings.show_output && (await mayRunUnasked(steps, checked, world, settings));
  return mayRun && !signal?.aborted ? run(steps, world, signal) : undefined;
}
