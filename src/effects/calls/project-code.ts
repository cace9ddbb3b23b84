// Programs that run code which they find in the folder, though the command does not name it.
import { delimiter, relative, resolve } from 'node:path';
import { ancestors, isWithin, shortPath } from '../../core/paths.ts';
import { exists, textIfSmall } from '../files/locate.ts';
import { expandGlob, globMatcher } from '../shell/glob.ts';
import type { Call } from './call.ts';

const MOST_MATCHES = 1000;

/** `name` is a glob, and after `~` a regular expression that the file's text must match. */
function findFile(name: string, folder: string): string | undefined {
  const [, glob = '', source] = /^([^~]*)(?:~(.+))?$/.exec(name) ?? [];
  const paths = (expandGlob(glob, folder, MOST_MATCHES) ?? [glob]).map((match) => resolve(folder, match));
  const holds = (path: string): boolean => {
    const text = source && textIfSmall(path);
    return text === undefined || new RegExp(source ?? '', 'm').test(text);
  };
  return paths.find((path) => (glob.includes('*') || exists(path)) && holds(path));
}

/** An earlier part of the command may put the file there. */
function mayMakeFile({ collector }: Call, name: string, folder: string): string | undefined {
  const [first = ''] = name.split(/[~/]/, 1);
  const made = collector.effects.files.find(({ action, path = '', tree, glob }) => {
    if (action !== 'create' && action !== 'write' && action !== 'edit') return false;
    if (isWithin(folder, path)) return tree || glob !== undefined;
    const below = isWithin(path, folder) ? relative(folder, path) : undefined;
    return (
      below !== undefined && (globMatcher(name.split('~', 1).join('')).test(below) || below.split('/')[0] === first)
    );
  });
  return made?.path;
}

/** With `upward`, the folders above count too, but not the home folder, whose files are the user's own. */
export function loadsFromFolder(call: Call, names: readonly string[], upward: boolean): void {
  const { world } = call.collector;
  if (call.shell.elsewhere) return;
  const starts = call.possibleFolders();
  if (!starts) return void call.runsProjectCode('can run code from its folder, which is known only when it runs');
  call.collector.spend((names.length * call.collector.effects.files.length) / 500);
  const folders = starts
    .flatMap((folder) => (upward ? [folder, ...ancestors(folder)] : [folder]))
    .filter((folder) => !upward || !isWithin(world.home, folder));
  for (const folder of new Set(folders))
    for (const name of names) {
      const found = findFile(name, folder) ?? mayMakeFile(call, name, folder);
      if (found) return void call.runsProjectCode(`can run code by way of ${shortPath(found, world)}`);
    }
}

/** A folder such as `.` or `node_modules/.bin` in PATH lets the project say what any name runs. */
export function checkRelativePath(call: Call, name: string): void {
  const { world } = call.collector;
  const folders = world.env.PATH?.split(delimiter).filter((folder) => !/^[/~]/.test(folder)) ?? [];
  if (folders.length === 0 || call.shell.elsewhere) return;
  const found = call
    .possibleFolders()
    ?.flatMap((cwd) => folders.map((folder) => resolve(cwd, folder, name)))
    .find((path) => exists(path) && !call.collector.isFolder(path));
  if (found) call.runsProjectCode(`may be ${shortPath(found, world)}, since your PATH has a relative folder`);
}
