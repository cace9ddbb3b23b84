import { homedir } from 'node:os';
import { driftPath } from '../config/home.ts';
import { DriftError, orUndefined } from '../core/errors.ts';
import { physicalPath } from './locate.ts';

export type ShellName = 'bash' | 'zsh' | 'fish';

/** Where a command would run. All paths are physical. */
export interface World {
  cwd: string;
  home: string;
  driftHome: string;
  env: NodeJS.ProcessEnv;
  shell: ShellName;
  /** The shell's aliases, by name. */
  aliases?: Record<string, string>;
  /** Programs that the user has declared read-only. */
  trusted?: readonly string[];
  /**
   * With this, globs and searches become the real names that they match now. It is given shell text that is proved
   * read-only, and returns its output, or undefined if that took too long.
   */
  replay?(command: string): string | undefined;
}

export function currentWorld(shell: ShellName = 'bash'): World {
  const cwd = orUndefined(() => process.cwd());
  if (!cwd) throw new DriftError('The current folder no longer exists.', 'Change to another with `cd`.');
  return { cwd, home: physicalPath(homedir()), driftHome: physicalPath(driftPath()), env: process.env, shell };
}
