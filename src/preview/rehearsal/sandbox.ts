// Runs a script where nothing that it does can last or get out.
// An outer user namespace holds a size-capped tmpfs and the overlays; bwrap confines the script inside it. Drift sets
// the stage, and reads it afterwards, through /proc/PID/root. The stage vanishes with the outer shell.

import { type ChildProcess, spawn } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { statOf } from '../../core/file-names.ts';
import { isSecretVariable } from '../../effects/files/secrets.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { logicalFolder, type World } from '../../effects/world.ts';
import { signalAll } from '../../runner/job.ts';
import { findProgram } from '../../runner/probe.ts';
import { ISOLATION, maskArguments } from '../../sandbox/bubblewrap.ts';
import { maskedPaths } from '../../sandbox/confinement.ts';
import { seccompFilter } from '../../sandbox/seccomp.ts';
import type { Layout } from './layout.ts';

export interface Layer {
  /** The real folder. */
  path: string;
  /** Holds what was written. */
  upper: string;
  /** The folder as the script left it. */
  merged: string;
}

export interface SandboxRun {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The cap that ended it, if one did. */
  stoppedBy?: 'time' | 'memory' | 'processes' | undefined;
  layers: Layer[];
}

const CAPS = { memoryBytes: 1 << 30, processes: 128, spaceBytes: 256 << 20 } as const;

/** Any folder that always exists would do: it is covered only inside the outer namespace. */
const STAGE = '/dev/shm';
const SETUP_MS = 3000;
const WATCH_MS = 20;
/** A process can end while its part of /proc is read. */
const GONE = [...UNREACHABLE, 'ESRCH'];
const KEPT_OUTPUT = 8000;
const PLAIN_VARIABLE = /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|SHELL|GIT_(AUTHOR|COMMITTER)_\w+)$/;

// Descriptor 3 reports to Drift, and 4 takes bwrap's own report. The last read ends when Drift does, however it dies.
const OUTER_SCRIPT = `
mount -n -t tmpfs -o size=${CAPS.spaceBytes},nr_inodes=200k,mode=700 drift ${STAGE} && cd ${STAGE} || exit
echo staged >&3; read -r go || exit
mount -n -a -T fstab 2>/dev/null
echo mounted >&3; read -r go || exit
{ bwrap --args 5 --seccomp 6 --info-fd 4 -- "$@" 3>&- 5<arguments 6<filter </dev/null; echo "$?" >&3; } &
read -r go; kill -KILL 0`;

function bwrapArguments({ overlays, skeleton }: Layout, world: World): string[] {
  const isShown = (path: string): boolean =>
    overlays.some((overlay) => `${path}/`.startsWith(`${overlay.path}/`)) || skeleton.includes(path);
  const masks = maskedPaths(world).filter((path) => statOf(path) && isShown(path));
  const variables = Object.entries(world.env).filter(
    ([name, value]) =>
      PLAIN_VARIABLE.test(name) ||
      (value?.startsWith('/') && !isSecretVariable(name) && !/^(DRIFT_|BASH_ENV|LD_)/.test(name)),
  );
  return [
    ...ISOLATION,
    '--clearenv',
    ...skeleton,
    ...overlays.flatMap(({ path, writable }, index) => [
      writable ? '--bind' : '--ro-bind',
      `${STAGE}/merged${index}`,
      path,
    ]),
    ...maskArguments(masks, `${STAGE}/empty-file`),
    ...['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--remount-ro', '/dev', '--remount-ro', '/'],
    ...variables.flatMap(([name, value]) => ['--setenv', name, value ?? '']),
    ...['--setenv', 'TERM', 'dumb', '--chdir', logicalFolder(world)],
  ];
}

function setStage(stage: string, layout: Layout, world: World, filter: Buffer): void {
  mkdirSync(`${stage}/empty`);
  writeFileSync(`${stage}/empty-file`, '');
  const fstab = layout.overlays.map(({ path, writable, mode }, index) => {
    // Through a link, no character of the real path needs escaping in the mount options.
    symlinkSync(path, `${stage}/lower${index}`);
    for (const part of writable ? ['merged', 'upper', 'work'] : ['merged']) mkdirSync(`${stage}/${part}${index}`);
    if (writable) chmodSync(`${stage}/upper${index}`, mode);
    const layers = writable ? `,upperdir=upper${index},workdir=work${index}` : ':empty';
    return `overlay ${STAGE}/merged${index} overlay userxattr,lowerdir=lower${index}${layers} 0 0\n`;
  });
  writeFileSync(`${stage}/fstab`, fstab.join(''));
  writeFileSync(`${stage}/arguments`, `${bwrapArguments(layout, world).join('\0')}\0`);
  writeFileSync(`${stage}/filter`, filter);
}

/** Limits set with ulimit hold for each process alone, and not at all for root's processes, so the totals are watched. */
function overCap(initPid: number): SandboxRun['stoppedBy'] {
  const proc = `/proc/${initPid}/root/proc`;
  // Until bwrap has moved in, that path leads to the host's own /proc, or cannot be read.
  const device = attempt(GONE, () => statSync(proc).dev);
  if (device === undefined || device === statSync('/proc').dev) return undefined;
  const pids = (attempt(GONE, () => readdirSync(proc)) ?? []).filter((name) => /^\d+$/.test(name));
  if (pids.length > CAPS.processes) return 'processes';
  const residentKb = (pid: string): number =>
    Number(
      /^VmRSS:\s+(\d+)/m.exec(attempt(GONE, () => readFileSync(`${proc}/${pid}/status`, 'latin1')) ?? '')?.[1] ?? 0,
    );
  return pids.reduce((sum, pid) => sum + residentKb(pid) * 1024, 0) > CAPS.memoryBytes ? 'memory' : undefined;
}

function collect(stream: Readable): () => string {
  let text = '';
  stream.setEncoding('utf8').on('data', (piece: string) => {
    if (text.length < KEPT_OUTPUT) text += piece;
  });
  return () => text.slice(0, KEPT_OUTPUT);
}

async function supervise(
  outer: ChildProcess,
  layout: Layout,
  stage: (path: string) => void,
  timeMs: number,
): Promise<SandboxRun | undefined> {
  const [control, ...streams] = outer.stdio as unknown as [
    NodeJS.WritableStream,
    Readable,
    Readable,
    Readable,
    Readable,
  ];
  const [stdout, stderr, info] = [collect(streams[0]), collect(streams[1]), collect(streams[3])];
  const reports = createInterface({ input: streams[2] })[Symbol.asyncIterator]();
  const proceed = async (): Promise<string | undefined> => {
    control.write('\n');
    return (await reports.next()).value;
  };
  control.on('error', () => {});

  const root = `/proc/${outer.pid}/root${STAGE}`;
  if ((await reports.next()).value !== 'staged') return undefined;
  stage(root);
  if ((await proceed()) !== 'mounted') return undefined;
  const layers = layout.overlays.flatMap(({ path, writable }, index) =>
    writable ? [{ path, upper: `${root}/upper${index}`, merged: `${root}/merged${index}` }] : [],
  );
  // A failed mount would show an empty folder, and the trial would prove nothing.
  if (layers.some(({ merged }) => statSync(merged).dev === statSync(root).dev)) return undefined;

  let stoppedBy: SandboxRun['stoppedBy'];
  const deadline = Date.now() + timeMs;
  const watch = setInterval(() => {
    const initPid = Number(/"child-pid":\s*(\d+)/.exec(info())?.[1]);
    stoppedBy ??= Date.now() > deadline ? 'time' : initPid ? overCap(initPid) : undefined;
    // The end of a namespace's first process is the end of all in it.
    if (stoppedBy && initPid) signalAll([initPid], 'SIGKILL');
  }, WATCH_MS);
  const status = await proceed();
  clearInterval(watch);
  // The last of the output may still be in its pipe.
  await new Promise(setImmediate);
  if (status === undefined || stderr().startsWith('bwrap:')) return undefined;
  return { exitCode: Number(status), stdout: stdout(), stderr: stderr(), stoppedBy, layers };
}

/** Hands the trial to `read` while its layers still exist. Undefined if any part of the confinement cannot be had. */
export async function inSandbox<T>(
  job: { argv: string[]; layout: Layout; world: World; timeMs: number; signal?: AbortSignal | undefined },
  read: (trial: SandboxRun) => T,
): Promise<T | undefined> {
  const { argv, layout, world, timeMs, signal } = job;
  const filter = seccompFilter('none');
  if (
    signal?.aborted ||
    process.platform !== 'linux' ||
    !filter ||
    !['bwrap', 'unshare', 'mount'].every((program) => findProgram(program))
  )
    return undefined;
  const limited = `ulimit -c 0 -d ${(CAPS.memoryBytes * 2) / 1024} -u ${CAPS.processes * 4} 2>/dev/null; exec ${commandLine(argv)}`;
  const outer = spawn(
    'unshare',
    ['--user', '--map-root-user', '--mount', 'sh', '-c', OUTER_SCRIPT, 'sh', 'bash', '--norc', '-c', limited],
    {
      cwd: '/',
      env: { PATH: process.env.PATH },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    },
  ).on('error', () => {});
  const end = (): void => void signalAll(outer.pid ? [-outer.pid] : [], 'SIGKILL');
  const backstop = setTimeout(end, SETUP_MS + timeMs);
  signal?.addEventListener('abort', end);
  try {
    const trial = await supervise(outer, layout, (stage) => setStage(stage, layout, world, filter), timeMs).catch(
      () => undefined,
    );
    return trial && read(trial);
  } finally {
    clearTimeout(backstop);
    signal?.removeEventListener('abort', end);
    end();
  }
}
