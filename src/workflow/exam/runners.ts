// The two ways to run a command in a fixture: in a sandbox, or in a scratch folder where there is none.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { DriftError } from '../../core/errors.ts';
import { signalAll } from '../../runner/job.ts';
import { findProgram } from '../../runner/probe.ts';
import { pack, unpack } from './tar.ts';
import type { Fixture } from './tasks.ts';
import { readTree, type Tree, withCopy } from './tree.ts';

export interface ExamRunOptions {
  cwd: string;
  env?: Record<string, string>;
  seconds?: number;
  /** The tree that it leaves is not wanted. */
  dropsTree?: boolean;
}

export interface ExamOutcome {
  rc: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  tree: Tree;
}

/** The command finds the fixture's `/` at `$ROOT`. */
export type Runner = (fixture: Fixture, command: string, options: ExamRunOptions) => Promise<ExamOutcome>;

const SECONDS = 10;
const MOST_BYTES = 128 << 20;
const MOST_PRINTED_BYTES = 1 << 20;
const ENV = {
  SHELL: '/bin/bash',
  TERM: 'xterm',
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  GIT_CONFIG_NOSYSTEM: '1',
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
};

/** What the child wrote to each descriptor from 1 on. It is stopped past a limit of time or size. */
async function collect(
  child: ChildProcess,
  limits: { seconds: number; bytes: number },
): Promise<{ code: number | null; written: Buffer[]; wasStopped: boolean }> {
  let [wasStopped, bytes] = [false, 0];
  const killGroup = (): void => void signalAll(child.pid ? [-child.pid] : [], 'SIGKILL');
  const stop = (): void => {
    wasStopped = true;
    killGroup();
  };
  const timer = setTimeout(stop, limits.seconds * 1000);
  const chunks = child.stdio.slice(1).map((stream) => {
    const own: Buffer[] = [];
    (stream as Readable).on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limits.bytes) stop();
      else own.push(chunk);
    });
    return own;
  });
  process.on('exit', killGroup);
  const [code] = await once(child, 'close').finally(() => {
    clearTimeout(timer);
    process.off('exit', killGroup);
  });
  return { code, written: chunks.map((own) => Buffer.concat(own)), wasStopped };
}

const HOST_PATHS = ['/usr', '/etc/alternatives', '/etc/ld.so.cache'];
const USR_LINKS = ['bin', 'sbin', 'lib', 'lib64'];
const NO_START = 90;
const NOT_OF_THE_TREE = [...HOST_PATHS, '/proc', '/dev', ...USR_LINKS.map((name) => `/${name}`)];

/** The tree comes in on stdin, and goes out on descriptor 3. The command's exit code goes out on 4. */
const WRAPPER = `
tar -xpf - -C / --no-same-owner --delay-directory-restore --warning=no-timestamp && cd "$2" || exit ${NO_START}
[ "$5" = limits ] && ulimit -u 256 -n 1024 -d 2097152 -c 0
{ timeout -k 1 "$3" bash -c "$1" </dev/null 2> >(head -c 65536 >&2) 3>&- 4>&-; echo $? >&4; } | head -c ${MOST_PRINTED_BYTES}
[ "$4" = keep ] || exit 0
tar -cf - -C / --format=gnu --sort=name --hard-dereference --ignore-failed-read --anchored \\
  ${NOT_OF_THE_TREE.map((path) => `--exclude=.${path}`).join(' ')} . >&3 2>/dev/null`;

/**
 * The root is a small file system in memory, with this machine's /usr read-only, and there is no network.
 * `more` are further options for bubblewrap. They are for running Drift itself there, which lifts the limits.
 */
export async function runInSandbox(
  { uid, env: own, tree }: Fixture,
  command: string,
  { cwd, env, seconds = SECONDS, dropsTree }: ExamRunOptions,
  more: string[] = [],
): Promise<ExamOutcome> {
  const path = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
  const variables = { ...ENV, PATH: path, npm_config_cache: '/tmp/.npm', ROOT: '', ...own, ...env };
  const args = [
    ...'--unshare-all --unshare-user --die-with-parent --new-session --cap-drop ALL --clearenv'.split(' '),
    ...`--uid ${uid} --gid ${uid} --hostname benchbox --size ${64 << 20} --tmpfs / --perms 0755 --dir /etc`.split(' '),
    ...HOST_PATHS.filter(existsSync).flatMap((host) => ['--ro-bind', host, host]),
    ...USR_LINKS.flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...Object.entries(variables).flatMap((pair) => ['--setenv', ...pair]),
    ...more,
    ...['bash', '-c', WRAPPER, 'wrapper', command, cwd, `${seconds}`],
    ...[dropsTree ? 'drop' : 'keep', more.length > 0 ? 'free' : 'limits'],
  ];
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const child = spawn('bwrap', args, { stdio: Array(5).fill('pipe'), cwd: '/', detached: true, ...nobody });
  child.stdin?.on('error', () => {}).end(pack(tree));
  const { code, written, wasStopped } = await collect(child, { seconds: seconds + SECONDS, bytes: MOST_BYTES });
  const [stdout = '', stderr = '', , status] = written.map((bytes, at) => (at === 2 ? '' : bytes.toString()));
  if (code === NO_START || (!status && !wasStopped && stderr.startsWith('bwrap:')))
    throw new DriftError(`The sandbox did not start (${stderr.trim()}).`, 'Set DRIFT_REHEARSE=0 to do without it.');
  const rc = status ? Number(status) : 137;
  return { rc, stdout, stderr, timedOut: wasStopped || rc === 124 || rc === 137, tree: unpack(written[2] as Buffer) };
}

export async function hasSandbox(): Promise<boolean> {
  if (process.platform !== 'linux' || !findProgram('bwrap')) return false;
  const empty: Fixture = { uid: 1000, cwd: '/', env: { HOME: '/', USER: 'user' }, tree: new Map() };
  return runInSandbox(empty, 'true', { cwd: '/', dropsTree: true }).then(
    ({ rc }) => rc === 0,
    () => false,
  );
}

/** The environment of a command that runs in a copy of the fixture at `root`. */
export function scratchEnv({ env }: Fixture, root: string): Record<string, string> {
  return { ...ENV, ...env, PATH: process.env.PATH ?? '', ROOT: root, HOME: root + env.HOME, TMPDIR: `${root}/tmp` };
}

/** Nothing confines it, so it is only for a command that is proved to stay inside. */
export const runInScratch: Runner = (fixture, command, { cwd, env, seconds = SECONDS, dropsTree }) =>
  withCopy(fixture.tree, async (root) => {
    const child = spawn(
      'bash',
      ['--norc', '-c', 'umask 022; ulimit -f 65536 -c 0; eval "set --; $1"', 'bash', command],
      {
        cwd: root + cwd,
        env: { ...scratchEnv(fixture, root), ...env },
        stdio: ['ignore', 'pipe', 'pipe'],
        detached: true,
      },
    );
    const { code, written, wasStopped } = await collect(child, { seconds, bytes: MOST_PRINTED_BYTES });
    const [stdout = '', stderr = ''] = written.map((bytes) => bytes.toString().replaceAll(root, ''));
    return { rc: code ?? 137, stdout, stderr, timedOut: wasStopped, tree: dropsTree ? new Map() : readTree(root) };
  });
