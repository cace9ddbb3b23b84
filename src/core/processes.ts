// Facts about other processes: from /proc on Linux, and from ps and lsof elsewhere.

import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { attempt, errorCode, UNREACHABLE } from './errors.ts';
import { linkTarget } from './file-names.ts';

const LSOF_TIME_MS = 5000;

/** A process may end while its files in /proc are read. */
const GONE = [...UNREACHABLE, 'ESRCH', 'EINVAL'];

/** A process, in a form that can be stored and asked about later. */
export interface Owner {
  pid: number;
  host: string;
  boot: string;
  /** What `birthOf` said. A lock's marker has none: it is too short-lived to be worth asking. */
  birth?: string | undefined;
}

export interface Writer {
  /** Such as "sqlite3 (pid 12)". */
  name: string;
  /** It can read the file too, as a database or a memory map must. */
  reads: boolean;
}

const procText = (path: string): string | undefined =>
  attempt(GONE, () => readFileSync(`/proc/${path}`, 'utf8').trim());

let boot: string | undefined;

/** The same for all processes that see each other's numbers. The host name is not: on a Mac it changes with the network. */
export function bootId(): string {
  boot ??=
    process.platform === 'linux'
      ? `${procText('sys/kernel/random/boot_id')}-${attempt(GONE, () => statSync('/proc/self/ns/pid').ino)}`
      : (spawnSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' }).stdout?.trim() ?? '');
  return boot;
}

/** Whether that `bootId` is from this boot of this machine, though perhaps from a sandbox or a container on it. */
export const isThisBoot = (its: string): boolean =>
  its === bootId() || (process.platform === 'linux' && its.startsWith(bootId().replace(/[^-]*$/, '')));

/** Tells a process from any other that had or will have its number, without the clock. Undefined once it has ended. */
function birthOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    const { stdout } = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
    return /^[^Z\s]\S*\s+(.+)/.exec(stdout?.trim() ?? '')?.[1];
  }
  const fields = procText(`${pid}/stat`)
    ?.replace(/^.*\) /s, '')
    .split(' ');
  return fields && fields[0] !== 'Z' ? `${procText('sys/kernel/random/boot_id')} ${fields[19]}` : undefined;
}

export function ownerOf(pid: number): Owner {
  return { pid, host: hostname(), boot: bootId(), birth: birthOf(pid) };
}

/** A process in a sandbox or a container has another number there than here. */
function isAliveInNamespace({ pid, boot: its, birth }: Owner): boolean {
  if (!isThisBoot(its)) return false;
  const namespace = its.split('-').at(-1);
  return readdirSync('/proc').some((other) => {
    const isThere =
      /^\d+$/.test(other) && attempt(GONE, () => statSync(`/proc/${other}/ns/pid`).ino) === Number(namespace);
    const isIt = isThere && /^NSpid:.*\t(\d+)$/m.exec(procText(`${other}/status`) ?? '')?.[1] === String(pid);
    const born = isIt ? birthOf(Number(other)) : undefined;
    return born !== undefined && born === (birth ?? born);
  });
}

/** Undefined for a process of another machine, as with a home on NFS, which cannot be asked. */
export function isAlive(owner: Owner): boolean | undefined {
  const { pid, host, boot: its, birth } = owner;
  if (its !== bootId()) return isAliveInNamespace(owner) || (host === hostname() ? false : undefined);
  if (birth !== undefined) return birthOf(pid) === birth;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function writersInProc(isWanted: (path: string) => boolean): Map<string, Writer> {
  const writers = new Map<string, Writer>();
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name)))
    for (const descriptor of attempt(GONE, () => readdirSync(`/proc/${pid}/fd`)) ?? [])
      attempt(GONE, () => {
        const link = `/proc/${pid}/fd/${descriptor}`;
        const path = linkTarget(link);
        const mode = isWanted(path) ? lstatSync(link).mode : 0;
        if (mode & 0o200 && !writers.get(path)?.reads)
          writers.set(path, { name: `${procText(`${pid}/comm`)} (pid ${pid})`, reads: (mode & 0o400) !== 0 });
      });
  return writers;
}

/** The same by lsof, which macOS has. */
export function writersByLsof(isWanted: (path: string) => boolean): Map<string, Writer> {
  // Listing only numbered descriptors leaves out the libraries, which are most of the work.
  const { stdout } = spawnSync('lsof', ['-nPw', '-F0pcan', '-a', '-d', '0-99999', '-u', String(process.getuid?.())], {
    // A relative folder in PATH must not lead into the project.
    cwd: '/',
    encoding: 'utf8',
    timeout: LSOF_TIME_MS,
    maxBuffer: 64 << 20,
  });
  const writers = new Map<string, Writer>();
  const last: Record<string, string> = {};
  for (const [, field = '', value = ''] of (stdout ?? '').matchAll(/\n?(.)([^\0]*)\0/g)) {
    last[field] = value;
    if (field === 'n' && isWanted(value) && /[wu]/.test(last.a ?? '') && !writers.get(value)?.reads)
      writers.set(value, { name: `${last.c} (pid ${last.p})`, reads: last.a === 'u' });
  }
  return writers;
}

/** The wanted files that a process has open for writing. Other users' processes are not seen, unless by root on Linux. */
export const openForWriting: typeof writersByLsof = (isWanted) =>
  (process.platform === 'linux' ? writersInProc : writersByLsof)(isWanted);

export function writersOf(paths: readonly string[]): Map<string, Writer> {
  const wanted = new Set(paths);
  return wanted.size === 0 ? new Map() : openForWriting((path) => wanted.has(path));
}
