// The sandbox on macOS: a profile for sandbox-exec. It denies all that it does not name, and the last rule that fits holds.
import { mkdirSync, writeFileSync } from 'node:fs';
import { DriftError } from '../core/errors.ts';
import { quote } from '../effects/shell/quote.ts';
import { findProgram } from '../runner/probe.ts';
import { type Confinement, type Launch, type LaunchOptions, maskedPaths, pinnedFolders } from './confinement.ts';

const PROGRAM = '/usr/bin/sandbox-exec';

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read user-preference-read ipc-posix-sem pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|fd/[0-9]+|stdout|stderr)$"))
(deny file-ioctl (ioctl-command TIOCSTI))`;

/** Of the Unix sockets, only the resolver's. */
const NETWORK = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`;

/** A rule with no path would hold for all of them. */
const rules = (rule: string, filter: 'subpath' | 'literal', paths: readonly string[]): string[] =>
  paths.map((path) => `(${rule} (${filter} "${path.replace(/["\\]/g, '\\$&')}"))`);

export function seatbeltProfile(confinement: Confinement, masked: readonly string[], temporary: string): string {
  return [
    BASE,
    ...(confinement.network ? [NETWORK] : []),
    ...rules('allow file-write*', 'subpath', confinement.writable),
    ...rules('deny file-write*', 'subpath', confinement.readOnly),
    ...rules('deny file-write-unlink', 'literal', [...confinement.writable, ...pinnedFolders(confinement, masked)]),
    ...rules('deny file-read* file-write*', 'subpath', masked),
    ...rules('allow file-read* file-write*', 'subpath', [temporary]),
  ].join('\n');
}

export function seatbelt(confinement: Confinement, { world, scratch }: LaunchOptions): Launch {
  if (!findProgram(PROGRAM)) throw new DriftError(`${PROGRAM} is missing.`);
  const temporary = `${scratch}/tmp`;
  mkdirSync(temporary);
  writeFileSync(`${scratch}/profile`, seatbeltProfile(confinement, maskedPaths(world), temporary));
  return { prefix: `exec ${PROGRAM} -f ${quote(`${scratch}/profile`)}`, temporary };
}
