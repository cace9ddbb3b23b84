import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { driftPath } from '../config/home.ts';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { fromBytes } from '../core/file-names.ts';
import { isWithin } from '../core/paths.ts';
import type { Flavour } from '../programs/entry.ts';
import { physicalPath, repositoryRoot } from './files/locate.ts';

export type ShellName = 'bash' | 'zsh' | 'fish';

/** What makes an interactive shell read a line otherwise than a script would. */
export interface ShellOptions {
  aliases: Record<string, string>;
  /** zsh's aliases that expand anywhere in a line. */
  globalAliases: Record<string, string>;
  functions: string[];
  /** The values of the shell's own variables that the line names. `@` is its parameters, and `~name` a named folder. */
  variables?: Record<string, string[]>;
  /** Where `cd -` leads. */
  previousFolder?: string | undefined;
  /** Where each `popd` leads. */
  pushedFolders?: string[] | undefined;
  /** `#` starts no comment, as in zsh by default. */
  literalHash: boolean;
  /** An option such as dotglob is on. */
  unusualGlobs: boolean;
}

/** Where a command would run. All paths are physical. */
export interface World {
  cwd: string;
  home: string;
  driftHome: string;
  env: NodeJS.ProcessEnv;
  shell: ShellName;
  /** Present when the command will run in the user's own interactive shell. */
  shellOptions?: ShellOptions;
  /** Whose tools it has. By default those of this operating system. */
  flavour?: Flavour;
  /** Programs that the user has declared read-only. */
  trusted?: readonly string[];
  /**
   * With this, globs and searches become the real names that they match now. It is given shell text that is proved
   * read-only, and returns its output, or undefined if that took too long.
   */
  replay?(command: string): string | undefined;
}

/** The folder as the shell knows it, by the links that led there. `cd ..` goes back along them. */
export function logicalFolder({ cwd, env: { PWD } }: World): string {
  return PWD?.startsWith('/') && PWD !== cwd && physicalPath(PWD) === cwd ? PWD : cwd;
}

export function currentWorld(shell: ShellName = 'bash'): World {
  // After a command has removed the folder that the shell is in, undo must still work.
  const cwd = attempt(UNREACHABLE, () => fromBytes(realpathSync.native('.', 'buffer'))) ?? (process.env.PWD || '/');
  return { cwd, home: physicalPath(homedir()), driftHome: physicalPath(driftPath()), env: process.env, shell };
}

/** Whether a folder is narrow enough to be saved on a mere guess, which the home folder and /tmp are not. */
export function mayBeProject(folder: string, { home }: World): boolean {
  return !isWithin(home, folder) && !/^(\/private)?(\/var)?\/(tmp|usr|var)$/.test(folder);
}

/** The repository, unless that holds the whole home folder. Otherwise the working directory. */
export function projectRoot({ cwd, home }: World): string {
  const repository = repositoryRoot(cwd);
  return repository && !isWithin(home, repository) ? repository : cwd;
}
