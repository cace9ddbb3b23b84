// `drift NAME` runs the program drift-NAME, as git does.

import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { DriftError, errorMessage } from '../../core/errors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { currentWorld, mayBeProject, projectRoot } from '../../effects/world.ts';
import { findProgram, searchFolders } from '../../runner/probe.ts';
import { VERBS } from './verb-table.ts';

/** A cloned repository must not get to run a program because a request starts with the right word. */
function isOutsideProject(folder: string): boolean {
  const world = currentWorld();
  const root = projectRoot(world);
  const isInside = (path: string): boolean => (mayBeProject(root, world) ? isWithin(path, root) : path === root);
  return !isInside(folder) && !isInside(physicalPath(folder));
}

export function pluginNamed(name: string): string | undefined {
  if (!/^[a-z\d][\w-]*$/i.test(name) || ['help', 'version', ...VERBS.map((verb) => verb.name)].includes(name))
    return undefined;
  for (const folder of searchFolders()) {
    const path = findProgram(`drift-${name}`, folder);
    if (path && statSync(path).isFile() && isOutsideProject(folder)) return path;
  }
  return undefined;
}

export function pluginNames(): string[] {
  const files = searchFolders().flatMap(childrenOf);
  return [...new Set(files.flatMap((file) => /^drift-(.+)$/.exec(file)?.[1] ?? []))].filter(pluginNamed).sort();
}

/** Returns its exit code. */
export function runPlugin(path: string, args: readonly string[]): number {
  // The terminal's keys reach the plugin too, which decides for itself whether to end.
  for (const key of ['SIGINT', 'SIGQUIT']) process.on(key, () => {});
  const { status, signal, error } = spawnSync(path, args, { stdio: 'inherit' });
  if (error)
    throw new DriftError(`The plugin ${path} could not be started (${errorMessage(error)}).`, 'Check its first line.');
  return signal ? 128 + constants.signals[signal] : (status ?? 1);
}
