// A real run that can write only in the places that it is given.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { attempt, DENIED, DriftError, UNREACHABLE, UNWRITABLE } from '../core/errors.ts';
import { native, statOf } from '../core/file-names.ts';
import { readText } from '../core/files.ts';
import { commandLine } from '../effects/shell/quote.ts';
import { logicalFolder, type World } from '../effects/world.ts';
import { findProgram, probe } from '../runner/probe.ts';
import { secrecyOf } from '../secrets/names.ts';
import { redact } from '../secrets/redact.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Confinement } from './confinement.ts';
import { seatbelt } from './seatbelt.ts';

export interface SandboxedJob {
  script: string;
  confinement: Confinement;
  world: World;
  /** The paths that the command names. */
  named: readonly string[];
}

const PROBE_MS = 10_000;
const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
/** `$1` may be written and `$2` may not, not even through a new hard link. */
const PROBE = 'echo > "$1/made"; ln "$2/kept" "$1/link" && echo >> "$1/link"; echo >> "$2/kept"; echo > "$2/made"';

async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'drift-sandbox-')));
  try {
    return await work(folder);
  } finally {
    attempt([...DENIED, 'ENOTEMPTY'], () => rmSync(folder, { recursive: true, force: true }));
  }
}

function environment({ env }: World, temporary: string): NodeJS.ProcessEnv {
  const harmless = Object.entries(env).filter(
    ([name, value = '']) => secrecyOf(name) !== 'certain' && redact(value) === value,
  );
  // These two tools give up if they cannot write their caches.
  const caches = { npm_config_cache: `${temporary}/npm-cache`, GOCACHE: `${temporary}/go-cache` };
  return { ...Object.fromEntries(harmless), ...caches };
}

/** Only what exists can be mounted, so a missing file is made first. It goes again if the command never wrote to it. */
async function withFiles<T>({ writable }: Confinement, work: (present: string[]) => Promise<T>): Promise<T> {
  const made = writable.filter((path) =>
    attempt(UNWRITABLE, () => {
      if (statOf(path)) return false;
      writeFileSync(native(path), '', { flag: 'wx' });
      utimesSync(native(path), 0, 0);
      return true;
    }),
  );
  try {
    return await work(writable.filter(statOf));
  } finally {
    for (const path of made) if (statOf(path)?.size === 0 && statOf(path)?.mtimeMs === 0) rmSync(native(path));
  }
}

/** Hands `run` a bash script that runs the job in the sandbox, and the environment to give it. */
export function confined<T>(
  { script, confinement, world, named }: SandboxedJob,
  run: (script: string, env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const start = (scratch: string, writable: string[]): Promise<T> => {
    const used = [world.cwd, logicalFolder(world), world.home, ...(world.env.PATH ?? '').split(delimiter), ...named];
    const options = { world, scratch, used: used.filter((path) => path.startsWith('/')) };
    const { prefix, temporary } = (process.platform === 'darwin' ? seatbelt : bubblewrap)(
      { ...confinement, writable },
      options,
    );
    // A setuid bwrap would lose TMPDIR, so it is set inside.
    const words = [
      '/usr/bin/env',
      `TMPDIR=${temporary}`,
      findProgram('bash') ?? 'bash',
      '--norc',
      '-c',
      script,
      'bash',
    ];
    return run(`${prefix} ${commandLine(words)}`, environment(world, temporary));
  };
  return withScratch((scratch) => withFiles(confinement, (writable) => start(scratch, writable)));
}

function startFailure(output: string): DriftError {
  const cause = output.trim().split('\n', 1)[0] || 'it gave no reason';
  const isAppArmor = attempt(UNREACHABLE, () => readText(APPARMOR_SWITCH))?.trim() === '1';
  return new DriftError(
    `It could not start (${cause}).`,
    isAppArmor
      ? "AppArmor restricts user namespaces here. An administrator can allow them for bubblewrap, as Drift's docs/sandbox.md shows."
      : process.platform === 'darwin'
        ? 'A sandbox cannot start inside another one.'
        : 'It needs user namespaces, which this system or container may forbid.',
  );
}

function proveConfinement(world: World, network: boolean): Promise<void> {
  return withScratch(async (folder) => {
    const inside = `${folder}/inside`;
    mkdirSync(inside);
    writeFileSync(`${folder}/kept`, '');
    const script = `set -- ${commandLine([inside, folder])}; ${PROBE}`;
    const confinement = { writable: [inside], readOnly: [], network };
    const output = await confined({ script, confinement, world: { ...world, cwd: folder }, named: [] }, (text, env) =>
      probe('bash', ['--norc', '-c', `(${text}) 2>&1; true`], { cwd: folder, env, timeoutMs: PROBE_MS }),
    );
    if (!existsSync(`${inside}/made`)) throw startFailure(output ?? '');
    if (existsSync(`${folder}/made`) || statSync(`${folder}/kept`).size > 0)
      throw new DriftError('In a trial, it did not refuse a write outside.');
  });
}

/** Why there is no sandbox on this machine. Undefined once a trial has shown that a write outside is refused. */
export async function sandboxFailure(world: World, network: boolean): Promise<DriftError | undefined> {
  try {
    return void (await proveConfinement(world, network));
  } catch (error) {
    if (!(error instanceof DriftError)) throw error;
    return new DriftError(`There is no sandbox here, so nothing was run. ${error.message}`, error.hint);
  }
}
