// The sandbox on Linux: all files through a read-only bind, and the writable ones bound again on top.
import { writeFileSync } from 'node:fs';
import { DriftError } from '../core/errors.ts';
import { native, statOf } from '../core/file-names.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { isDirectory, physicalPath } from '../effects/files/locate.ts';
import { quote } from '../effects/shell/quote.ts';
import { logicalFolder } from '../effects/world.ts';
import { findProgram } from '../runner/probe.ts';
import { type Confinement, type Launch, type LaunchOptions, maskedPaths, pinnedFolders } from './confinement.ts';
import { seccompFilter } from './seccomp.ts';

/** No other process, no terminal to control and no privilege. The command ends with Drift, and its jobs with it. */
export const ISOLATION: readonly string[] = [
  ...['--unshare-all', '--unshare-user', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
  ...['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.())],
];

/** Sessions and containers keep their keys and their pipes here. */
const RUNTIME_SECRETS = ['/run/user', '/run/secrets', '/run/credentials'];

/** Covers each path with an empty folder, or with `emptyFile`, that cannot be written. */
export function maskArguments(paths: readonly string[], emptyFile: string): string[] {
  return paths.flatMap((path) =>
    isDirectory(path) ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', emptyFile, path],
  );
}

function mountArguments(
  confinement: Confinement,
  { world, scratch, used }: LaunchOptions,
  isTmpPrivate: boolean,
): string[] {
  const { writable, readOnly } = confinement;
  const secret = [...maskedPaths(world), ...RUNTIME_SECRETS].filter(statOf);
  const masked = secret.filter((path) => !secret.some((other) => other !== path && isWithin(path, other)));
  const inTmp = [...used, ...writable, ...masked].flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  const shown = isTmpPrivate ? [...new Set(inTmp)] : [];
  // A later mount covers an earlier one, so parents come first, and of two at one path the stricter comes last.
  const mounts: [path: string, args: string[]][] = [
    ...shown.map((path) => ['--ro-bind-try', path, path]),
    ...[...writable, ...pinnedFolders(confinement, masked)].map((path) => ['--bind', path, path]),
    ...readOnly.filter((path) => !masked.includes(path)).map((path) => ['--ro-bind-try', path, path]),
    ['--dev', '/dev', '--tmpfs', '/dev/shm', '--remount-ro', '/dev'],
    ['--proc', '/proc', '--remount-ro', '/proc'],
    ...(isTmpPrivate ? [['--tmpfs', '/tmp']] : []),
  ].map((args) => [args[1] as string, args]);
  mounts.sort(([a], [b]) => ancestors(a).length - ancestors(b).length);
  writeFileSync(`${scratch}/empty`, '');
  return [
    '--ro-bind',
    '/',
    '/',
    ...mounts.flatMap(([, args]) => args),
    ...maskArguments([...new Set(masked)], `${scratch}/empty`),
  ];
}

export function bubblewrap(confinement: Confinement, options: LaunchOptions): Launch {
  const { world, scratch } = options;
  const [program, filter] = [findProgram('bwrap'), seccompFilter('internet')];
  if (!program) throw new DriftError('bubblewrap is not installed.', 'Install the package bubblewrap.');
  if (!filter) throw new DriftError(`Drift has no system call filter for ${process.arch} processors.`);
  const used = options.used.flatMap((path) => [path, physicalPath(path)]);
  const isTmpPrivate = ![...used, ...confinement.writable].includes('/tmp');
  const args = [
    ...ISOLATION,
    ...(confinement.network ? ['--share-net'] : []),
    ...mountArguments(confinement, { ...options, used }, isTmpPrivate),
    ...['--chdir', logicalFolder(world)],
  ];
  writeFileSync(`${scratch}/arguments`, Buffer.concat(args.map((arg) => Buffer.from(native(`${arg}\0`)))));
  writeFileSync(`${scratch}/filter`, filter);
  return {
    prefix: `exec 3<${quote(`${scratch}/arguments`)} 4<${quote(`${scratch}/filter`)} ${quote(program)} --args 3 --seccomp 4 --`,
    temporary: isTmpPrivate ? '/tmp' : '/dev/shm',
  };
}
