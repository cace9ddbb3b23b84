// Facts about other processes: from /proc on Linux, and from ps and lsof elsewhere.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { orUndefined } from './errors.ts';
import { linkTarget } from './file-names.ts';

const MOST_PATHS_NAMED = 1000;
const LSOF_TIME_MS = 5000;

const procText = (path: string): string | undefined => orUndefined(() => readFileSync(`/proc/${path}`, 'utf8').trim());

/** Tells a process from any other that had or will have its number, without the clock. Undefined once it has ended. */
export function birthOf(pid: number): string | undefined {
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

function writersInProc(paths: ReadonlySet<string>): Map<string, string> {
  const writers = new Map<string, string>();
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name)))
    for (const descriptor of orUndefined(() => readdirSync(`/proc/${pid}/fd`)) ?? [])
      orUndefined(() => {
        const link = `/proc/${pid}/fd/${descriptor}`;
        const path = linkTarget(link);
        if (paths.has(path) && lstatSync(link).mode & 0o200)
          writers.set(path, `${procText(`${pid}/comm`)} (pid ${pid})`);
      });
  return writers;
}

/** The same by lsof, which macOS has. */
export function writersByLsof(paths: ReadonlySet<string>): Map<string, string> {
  const which = paths.size > MOST_PATHS_NAMED ? ['-u', String(process.getuid?.())] : ['--', ...paths];
  const { stdout } = spawnSync('lsof', ['-nPw', '-F0pcan', ...which], {
    encoding: 'utf8',
    timeout: LSOF_TIME_MS,
    maxBuffer: 64 << 20,
  });
  const writers = new Map<string, string>();
  const last: Record<string, string> = {};
  for (const [, field = '', value = ''] of (stdout ?? '').matchAll(/\n?(.)([^\0]*)\0/g)) {
    last[field] = value;
    if (field === 'n' && paths.has(value) && /[wu]/.test(last.a ?? '')) writers.set(value, `${last.c} (pid ${last.p})`);
  }
  return writers;
}

/** For each of these files that a process has open for writing, that process. Other users' are seen only by root. */
export function writersOf(paths: readonly string[]): Map<string, string> {
  if (paths.length === 0) return new Map();
  return (process.platform === 'linux' ? writersInProc : writersByLsof)(new Set(paths));
}
