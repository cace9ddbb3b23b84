// Where a command whose effects are not all known may change files. A guess only ever adds to what is saved.

import { constants, readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { native } from '../../core/file-names.ts';
import { canAccess } from '../../core/files.ts';
import { isWithin, withHome } from '../../core/paths.ts';
import { analyse } from '../../effects/analyse.ts';
import { type Effects, isChange } from '../../effects/effects.ts';
import { entryPath, exists, isDirectory, isOverlong, physicalPath, textIfSmall } from '../../effects/files/locate.ts';
import { branchAt, repositoryAt } from '../../effects/files/repository.ts';
import { isSecretPath } from '../../effects/files/secrets.ts';
import { splitGlob } from '../../effects/shell/glob.ts';
import { UNKNOWN, type Value } from '../../effects/shell/value.ts';
import { mayBeProject, projectRoot, type World } from '../../effects/world.ts';
import { isSystemPath, SYSTEM_FOLDERS } from '../../safety/places.ts';
import { type Root, rootsOfEffect } from './scope.ts';
import { isDependency } from './survey.ts';

const LARGEST_SCRIPT_BYTES = 90_000;
const MOST_PATHS_IN_A_WORD = 200;
/** A script that asks where it lies will mostly work there. */
const READS_OWN_PATH = /dirname.{0,12}\$\{?0\b|\$\{0[%:]|BASH_SOURCE|__(file|dir|FILE|DIR)__|__dirname|import\.meta\./;

export function scriptText(script: string): string {
  const text = textIfSmall(script, LARGEST_SCRIPT_BYTES);
  return text && !text.includes('\0') ? text : '';
}

/** A project is saved whole. Of the home folder, /tmp and their like, only the files that lie directly in them are. */
function areaRoot(path: string, world: World): Root {
  return { path, reach: mayBeProject(path, world) ? 'area' : 'children', guessed: true };
}

/** The paths that code spells out: below the home folder, above its own, or in quotes. */
function pathsInCode(code: string): string[] {
  const inHome = [...code.matchAll(/(?:~|\$[({]?HOME[)}]?"?)\/([\p{L}\w.@+/-]+)/gu)].map(([, below]) => `~/${below}`);
  const quoted = [...code.matchAll(/["']((?:\.\.|~)?\/[^"'\n]{1,1000})["']/g)].map(([, path = '']) => path);
  const above = [...code.matchAll(/(?<=[\s=])\.\.\/[\p{L}\w.@+/-]+/gu)].map(([path]) => path);
  return [...inHome, ...quoted, ...above].slice(0, MOST_PATHS_IN_A_WORD);
}

/** What may be a path in an argument: all of it, an option's value, an item of a list, or a path in code. */
function pathsInWord({ text, glob }: Value): string[] {
  if (glob !== undefined) return [splitGlob(glob).base];
  const known = text.includes(UNKNOWN) ? text.slice(0, text.indexOf(UNKNOWN)).replace(/[^/]*$/, '') : text;
  const values = [known, known.replace(/^[^=]*=/, ''), known.replace(/^(-[A-Za-z]|@|\w+:\/\/(?=\/))/, '')];
  return [...values, ...known.split(/[:,=\s]/, MOST_PATHS_IN_A_WORD), ...pathsInCode(known)];
}

/** The system's own files are left to those who name them, and its folders are too large to save on a guess. */
function rootsAt(text: string, folder: string, world: World): Root[] {
  const given = resolve(folder, withHome(text, world.home));
  if (text === '' || text.includes('\0') || isOverlong(given)) return [];
  const path = physicalPath(text.startsWith('~') ? given : text.startsWith('/') ? text : `${folder}/${text}`);
  const link: Root[] = entryPath(given) === path ? [] : [{ path: entryPath(given), reach: 'entry', guessed: true }];
  const isWritable = (place: string): boolean => canAccess(place, constants.W_OK);
  if (isDirectory(path))
    return isSystemPath(path, world) || (SYSTEM_FOLDERS.includes(path) && path !== world.home) || path === '/'
      ? []
      : [areaRoot(path, world), ...link];
  const mayBeMade = text.includes('/') && isDirectory(dirname(path));
  const isWanted = (exists(path) || mayBeMade) && (isWritable(path) || isWritable(dirname(path)));
  return isWanted && !/\/s?bin\/[^/]+$/.test(isSystemPath(path, world) ? path : '')
    ? [{ path, reach: 'entry', guessed: true }, ...link]
    : [];
}

function rootsOfEffects(effects: Effects, world: World): Root[] {
  const named = effects.files.filter(isChange).flatMap(rootsOfEffect);
  return named.map((root) =>
    root.reach === 'entry' || mayBeProject(root.path, world) ? root : areaRoot(root.path, world),
  );
}

function rootsOfScript(script: string, world: World): Root[] {
  const text = scriptText(script);
  const isShell = /^#!.*\b(ba|z|da)?sh\b/.test(text) || script.endsWith('sh');
  const asShell = isShell ? rootsOfEffects(analyse([text], { ...world, replay: undefined }), world) : [];
  const own = READS_OWN_PATH.test(text) ? [projectRoot({ ...world, cwd: dirname(physicalPath(script)) })] : [];
  const inCode = [...own, ...pathsInCode(text)].flatMap((path) => rootsAt(path, world.cwd, world));
  const isOwn = ({ path }: Root): boolean =>
    path !== world.home && (isWithin(path, world.home) || mayBeProject(path, world));
  return [...asShell.filter(({ path }) => path !== '/'), ...inCode.filter(isOwn)].map((root) => ({
    ...root,
    guessed: true,
  }));
}

/** The projects of the folders that the line enters, each path that it gives to unknown code, and what its scripts name. */
function rootsAround(effects: Effects, world: World): Root[] {
  const entered = [...new Set(effects.programs.flatMap(({ folder }) => folder ?? []))]
    .filter((folder) => folder !== world.cwd && isDirectory(folder))
    .map((cwd) => areaRoot(projectRoot({ ...world, cwd }), world));
  const given = effects.opaque.flatMap(({ folder = world.cwd, words }) =>
    [...new Set(words.flatMap(pathsInWord))].flatMap((text) => rootsAt(text, folder, world)),
  );
  return [
    ...[...entered, ...given].map((root) => ({ ...root, mentioned: true })),
    ...effects.scripts.flatMap((script) => rootsOfScript(script, world)),
  ];
}

/**
 * A linked working tree or a submodule keeps its index, its HEAD and its branch outside itself. The rest of a shared
 * repository is left out, since others work in it at the same time.
 */
function rootsOfGitData(project: string): Root[] {
  const { own, data } = repositoryAt(project) ?? {};
  if (!own || isWithin(own, project)) return [];
  const branch = branchAt(own);
  const references = branch && data !== own ? [branch, `logs/${branch}`] : [];
  return [
    { path: own, reach: 'area', guessed: true, gitDir: own },
    ...references.map((name): Root => ({ path: `${data}/${name}`, reach: 'entry', guessed: true })),
  ];
}

/** A folder that a project links to, such as its data on another disk, is a part of it. */
function rootsOfProject(project: string, world: World): Root[] {
  const entries = mayBeProject(project, world)
    ? attempt(UNREACHABLE, () => readdirSync(native(project), { withFileTypes: true }))
    : [];
  const linked = (entries ?? [])
    .filter((entry) => entry.isSymbolicLink() && !isDependency(entry.name))
    .flatMap(({ name }) => rootsAt(`./${name}`, project, world));
  return [areaRoot(project, world), ...rootsOfGitData(project), ...linked.filter(({ reach }) => reach !== 'children')];
}

/** `folders` are where it starts, or may. `inFunctions` are its effects with the shell's functions followed. */
export function guessedRoots(
  effects: Effects,
  inFunctions: Effects | undefined,
  folders: readonly string[],
  world: World,
): Root[] {
  const followed = inFunctions ? [...rootsOfEffects(inFunctions, world), ...rootsAround(inFunctions, world)] : [];
  const all = [
    ...folders.flatMap((cwd) => rootsOfProject(projectRoot({ ...world, cwd }), world)),
    ...rootsAround(effects, world),
    ...followed.map((root) => ({ ...root, guessed: true })),
  ];
  // Each area has a stat cache of its own, so one inside another would be read again.
  const areas = all.filter(({ reach }) => reach === 'area').map(({ path }) => path);
  const isCovered = ({ path }: Root): boolean =>
    areas.some((area) => area !== path && isWithin(path, area) && !isDependency(path) && !isSecretPath(`${path}/`));
  return all.filter((root) => root.throughLinks || !isCovered(root));
}
