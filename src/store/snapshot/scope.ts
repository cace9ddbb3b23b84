// Which paths a snapshot covers.
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { ancestors, isWithin } from '../../core/paths.ts';
import { analyse } from '../../effects/analyse.ts';
import { type Effects, type FileEffect, isChange } from '../../effects/effects.ts';
import { entryPath, isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { expandGlob } from '../../effects/shell/glob.ts';
import type { World } from '../../effects/world.ts';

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
  /** It is renamed to this, and nothing else happens to it, so there is no need to look inside. */
  carriedTo?: string;
  /** Files are deleted in this area, so its dependency folders are worth the wait after all. */
  thorough?: boolean | undefined;
  /** What the links in it lead to may change too. */
  throughLinks?: boolean | undefined;
  /** Folders in it that the command leaves alone. */
  spares?: string[] | undefined;
  /** It is not to be saved, whatever other roots lie above it. */
  omitted?: boolean;
}

/** A path that a rehearsal changed. `tree` says that all below it went too. */
export interface Touched {
  path: string;
  tree: boolean;
}

const LARGEST_SCRIPT_BYTES = 90_000;
const NO_FILES = /^\/(proc|sys|dev(?!\/shm))(\/|$)/;

function rootsOfEffect(effect: FileEffect): Root[] {
  const { path, link, otherwise, glob, tree, partial, elsewhere, throughLinks, spares, action } = effect;
  if (path === undefined || elsewhere) return [];
  const reach = partial ? 'area' : tree || glob !== undefined ? 'tree' : 'entry';
  const [first] = glob?.split('/', 1) ?? [];
  const own: Root = { path, reach, throughLinks, spares };
  if (first !== undefined && !first.includes('**')) own.pattern = first;
  if (partial && action === 'delete') own.thorough = true;
  // A search that was not replayed may hand links to a program that follows them.
  if (glob?.includes('**') && action !== 'delete' && action !== 'move') own.throughLinks = true;
  return [
    own,
    ...(otherwise === undefined ? [] : [{ ...own, path: otherwise }]),
    // A glob that matches nothing is a name.
    ...(own.pattern?.includes('[') && action !== 'delete'
      ? [{ path: `${path}/${glob}`, reach: 'entry' } as const]
      : []),
    // A folder may take the link's place.
    ...(link === undefined ? [] : [{ path: link, reach } as const]),
  ];
}

/** Where a glob's matches really are, when links lie on the way to them or, for a write, at their ends. */
function linkedRoots({ action, path, glob, tree, elsewhere }: FileEffect): Root[] {
  const follows = action !== 'delete' && action !== 'move';
  if (path === undefined || glob === undefined || elsewhere || !(follows || glob.includes('/'))) return [];
  const segments = glob.split('/');
  const prefixes = segments
    .map((_, index) => segments.slice(0, index + 1).join('/'))
    .slice(0, follows ? undefined : -1);
  return prefixes.flatMap((prefix) =>
    (expandGlob(prefix, path, Number.POSITIVE_INFINITY) ?? []).flatMap((name): Root[] => {
      const target = physicalPath(`${path}/${name}`);
      return target === entryPath(`${path}/${name}`)
        ? []
        : [{ path: target, reach: tree || prefix !== glob ? 'area' : 'entry' }];
    }),
  );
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
export function anchored(root: Root): Root {
  if (isDirectory(root.path)) return root;
  const path = ancestors(root.path).findLast((folder) => !isDirectory(folder)) ?? root.path;
  return { ...root, path, reach: root.reach === 'entry' ? 'tree' : root.reach, pattern: undefined };
}

const isSavable = ({ path }: Root, world: World): boolean => !isWithin(path, world.driftHome) && !NO_FILES.test(path);

/** The roots that can be saved, each once, with the folders around them. */
export function finished(roots: readonly Root[], world: World): Root[] {
  const wanted = roots.filter((root) => isSavable(root, world));
  const around = wanted
    .filter(({ guessed, around }) => !guessed && !around)
    .map(({ path }): Root => ({ path: dirname(path), reach: 'entry', around: true }));
  return [...new Map([...wanted, ...around].map((root) => [JSON.stringify(root), root])).values()];
}

/** What a scope holds besides the paths that the effects name. */
export interface Additions {
  touched: readonly Touched[];
  carried: ReadonlyMap<string, string>;
  /** Where to look for what the effects leave unknown. */
  areas: readonly Pick<Root, 'path' | 'thorough'>[];
  omitted: readonly string[];
}

export function scopeOf(effects: Effects, more: Additions, world: World): Root[] {
  const roots: Root[] = [
    ...effects.files.filter(isChange).flatMap((file) => [...rootsOfEffect(file), ...linkedRoots(file)]),
    ...(more.areas.length > 0 ? effects.scripts : []).flatMap((script) => rootsOfScript(script, world)),
    ...more.touched.map(({ path, tree }): Root => ({ path, reach: tree ? 'tree' : 'entry' })),
    ...more.areas.map((area): Root => ({ ...area, reach: 'area', guessed: true })),
  ];
  const ends = new Set([...more.carried].flat());
  const carried = [...more.carried].flatMap(([path, carriedTo]): Root[] => [
    { path, reach: 'entry', carriedTo },
    { path: carriedTo, reach: 'entry' },
  ]);
  const others = roots.filter(
    ({ path }) => ends.size === 0 || ![path, ...ancestors(path)].some((place) => ends.has(place)),
  );
  const wanted = [...carried, ...others].filter(({ path }) => !more.omitted.some((place) => isWithin(path, place)));
  const omitted = more.omitted.map((path): Root => ({ path, reach: 'entry', omitted: true }));
  const anchor = (root: Root): Root => (ends.has(root.path) ? root : anchored(root));
  return wanted.length > 0 ? [...finished(wanted.map(anchor), world), ...omitted] : [];
}
