// Which paths a snapshot covers.
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { analyse } from '../effects/analyse.ts';
import { type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import { expandGlob } from '../effects/glob.ts';
import { entryPath, isDirectory, physicalPath } from '../effects/locate.ts';
import type { World } from '../effects/world.ts';

export interface Root {
  path: string;
  /**
   * `entry` is the path alone, and `tree` all below it too.
   * `area` is a tree of which only a part will change, so its dependency folders are not worth a long wait.
   */
  reach: 'entry' | 'tree' | 'area';
  /** Only the names in `path` that match this glob. */
  pattern?: string;
  /** Nothing points here; it is saved because the effects are not fully known. */
  guessed?: boolean;
  /** It is only the folder around another root, kept for its modification time. */
  around?: boolean;
}

const LARGEST_SCRIPT_BYTES = 90_000;
const MOST_LINKS_FOLLOWED = 20_000;
const NO_FILES = /^\/(proc|sys|dev(?!\/shm))(\/|$)/;

function rootsOfEffect({ path, link, glob, tree, partial, elsewhere }: FileEffect): Root[] {
  if (path === undefined || elsewhere) return [];
  const reach = partial ? 'area' : tree || glob !== undefined ? 'tree' : 'entry';
  const [first] = glob?.split('/', 1) ?? [];
  const own: Root = first === undefined || first.includes('**') ? { path, reach } : { path, reach, pattern: first };
  return link === undefined ? [own] : [own, { path: link, reach: 'entry' }];
}

/** A write goes through the links that it meets: among a glob's matches, or in a folder that a copy merges into. */
function linkedRoots({ action, path, glob, from, tree, elsewhere }: FileEffect): Root[] {
  if (path === undefined || elsewhere || action === 'delete' || action === 'move') return [];
  const merges = tree && from !== undefined && isDirectory(path) && isDirectory(from);
  const names = merges
    ? orUndefined(() => readdirSync(from, { recursive: true, encoding: 'utf8' }))
    : glob && expandGlob(glob, path, MOST_LINKS_FOLLOWED);
  const links = (names || [])
    .map((name) => `${path}/${name}`)
    .filter((name) => orUndefined(() => lstatSync(name, { throwIfNoEntry: false }))?.isSymbolicLink());
  return links.map((link) => ({ path: physicalPath(link), reach: 'entry' }));
}

/** Paths that a local script names. They only add: what the script really does stays unknown. */
function rootsOfScript(script: string, world: World): Root[] {
  const stats = orUndefined(() => statSync(script));
  const text = (stats?.isFile() && stats.size < LARGEST_SCRIPT_BYTES && orUndefined(() => readText(script))) || '';
  if (text.includes('\0')) return [];
  const isShell = /^#!.*\b(ba|z|da)?sh\b/.test(text) || script.endsWith('sh');
  const asShell = isShell
    ? analyse([text], { ...world, replay: undefined })
        .files.filter(isChange)
        .flatMap(rootsOfEffect)
    : [];
  const inHome = [...text.matchAll(/(?:~|\$[({]?HOME[)}]?"?)\/([\w.@+/-]+)/g)].map(([, below = '']) =>
    resolve(world.home, below),
  );
  const quoted = [...text.matchAll(/["']((?:\.\.)?\/[\w.@+/ -]+)["']/g)].map(([, path = '']) =>
    resolve(world.cwd, path),
  );
  const mentioned = [...inHome, ...quoted]
    .map((path) => physicalPath(path))
    .filter((path) => isWithin(path, world.home) && path !== world.home);
  return [...asShell.filter(({ path }) => path !== '/'), ...mentioned.map((path): Root => ({ path, reach: 'area' }))];
}

/** A path that does not exist yet is watched from the first of its folders that is missing too. */
function anchored(root: Root): Root {
  if (isDirectory(root.path)) return root;
  const path = ancestors(root.path).findLast((folder) => !isDirectory(folder)) ?? root.path;
  return { ...root, path, reach: root.reach === 'entry' ? 'tree' : root.reach, pattern: undefined };
}

export function scopeOf(
  effects: Effects,
  more: { touched: readonly string[]; listed: readonly string[] },
  world: World,
): Root[] {
  const listed = more.listed
    .map((path) => path.replace(/^~(?=\/)/, () => world.home))
    .map((path) => entryPath(isAbsolute(path) ? path : `${world.cwd}/${path}`));
  const roots: Root[] = [
    ...effects.files.filter(isChange).flatMap((file) => [...rootsOfEffect(file), ...linkedRoots(file)]),
    ...effects.scripts.flatMap((script) => rootsOfScript(script, world)),
    ...more.touched.map((path): Root => ({ path, reach: 'entry' })),
    // A model's word is not worth a walk through a folder that it merely names.
    ...listed.map((path): Root => ({ path, reach: effects.complete || isWithin(world.cwd, path) ? 'entry' : 'area' })),
    ...(effects.complete ? [] : [{ path: world.cwd, reach: 'area' as const, guessed: true }]),
  ];
  const wanted = roots.filter(({ path }) => !isWithin(path, world.driftHome) && !NO_FILES.test(path)).map(anchored);
  const around = wanted
    .filter(({ guessed }) => !guessed)
    .map(({ path }): Root => ({ path: dirname(path), reach: 'entry', around: true }));
  return [...new Map([...wanted, ...around].map((root) => [JSON.stringify(root), root])).values()];
}
