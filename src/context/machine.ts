import { realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { findProgram } from '../runner/probe.ts';

export interface MachineFacts {
  user: string;
  system: string;
  /** Whose `sed`, `find` and `stat` these are. Their flags differ. */
  tools: 'GNU' | 'BSD' | 'BusyBox';
}

export function machineFacts(): MachineFacts {
  const sed = attempt(UNREACHABLE, () => realpathSync.native(findProgram('sed') ?? '')) ?? '';
  const release = attempt(UNREACHABLE, () => readText('/etc/os-release')) ?? '';
  const usual = process.platform === 'linux' || /gnu|gsed/.test(sed) ? 'GNU' : 'BSD';
  return {
    user: attempt(['ERR_SYSTEM_ERROR'], () => userInfo().username) ?? process.env.USER ?? 'unknown',
    system: process.platform === 'darwin' ? 'macOS' : `Linux (${/^ID="?([\w.-]+)/m.exec(release)?.[1] ?? 'generic'})`,
    tools: sed.endsWith('busybox') ? 'BusyBox' : usual,
  };
}
