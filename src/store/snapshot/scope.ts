// Which paths a snapshot covers.

import { basename, dirname } from 'node:path';
import { childrenOf } from '../../core/file-names.ts';
import { append, distinct } from '../../core/lists.ts';
import { ancestors, isAtOrUnder, isWithin } from '../../core/paths.ts';
import { type Effects, type FileEffect, isChange } from '../../effects/effects.ts';
import { entryPath, exists, isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { possibleMatches } from '../../effects/shell/glob.ts';
import type { World } from '../../effects/world.ts';
import { databaseFiles } from '../changes/databases.ts';

export interface Root {
  path: string;
  /**
   * `entry` is the path alone, and `tree` all below it too.
   * `area` is a tree of which only a part will change. `children` is a folder with the names that lie directly in it.
   */
  reach: 'entry' | 'tree' | 'area' | 'children';
  /** Only the names in `path` that match this glob. */
  pattern?: string;
  /** Nothing points here; it is saved because the effects are not fully known. */
  guessed?: boolean;
  /** It is a guess, but one that the command line itself names. */
  mentioned?: boolean;
  /** It is only the folder around another root, kept for its modification time. */
  around?: boolean;
  /** It is renamed to this, and nothing else happens to it, so there is no need to look inside. */
  carriedTo?: string;
  /** It is made as a hard link to this, or as a tree of them. */
  linkTo?: string | undefined;
  /** In a repository's data: the working tree that the command works in, by the folder of its HEAD. */
  gitDir?: string | undefined;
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

const MOST_PROBED = 20;
const NO_FILES = /^\/(proc|sys|dev(?!\/shm))(\/|$)/;

export function rootsOfEffect(effect: FileEffect): Root[] {
  const { path, link, otherwise, glob, tree, partial, elsewhere, throughLinks, spares, action, linkTo, gitDir } =
    effect;
  if (path === undefined || elsewhere) return [];
  const reach = partial ? 'area' : tree || glob !== undefined ? 'tree' : 'entry';
  const [first] = glob?.split('/', 1) ?? [];
  const own: Root = { path, reach, throughLinks, spares, linkTo, gitDir };
  if (first !== undefined && !first.includes('**')) own.pattern = first;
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
    possibleMatches(prefix, path).flatMap((name): Root[] => {
      const target = physicalPath(`${path}/${name}`);
      return target === entryPath(`${path}/${name}`)
        ? []
        : [{ path: target, reach: tree || prefix !== glob ? 'area' : 'entry' }];
    }),
  );
}

/** The journals of the databases among the roots. Many roots in one folder share one listing of it. */
function journalRoots(roots: readonly Root[]): Root[] {
  const byFolder = new Map<string, Root[]>();
  for (const root of roots)
    if (root.pattern === undefined && root.reach !== 'area') append(byFolder, dirname(root.path), root);
  return [...byFolder].flatMap(([folder, own]) => {
    const listed = own.length > MOST_PROBED ? new Set(childrenOf(folder)) : undefined;
    const isThere = (path: string): boolean => listed?.has(basename(path)) ?? exists(path);
    return own.flatMap(({ path }) =>
      databaseFiles(path, isThere).map((file): Root => ({ path: file, reach: 'entry', guessed: true })),
    );
  });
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
    .filter(({ guessed, mentioned, around }) => (!guessed || mentioned) && !around)
    .map(({ path }): Root => ({ path: dirname(path), reach: 'entry', around: true }));
  return distinct([...wanted, ...around]);
}

/** What a scope holds besides the paths that the effects name. */
export interface Additions {
  touched: readonly Touched[];
  carried: ReadonlyMap<string, string>;
  /** Where to look for what the effects leave unknown. */
  guessed: readonly Root[];
  omitted: readonly string[];
}

export function scopeOf(effects: Effects, more: Additions, world: World): Root[] {
  const roots: Root[] = [
    ...effects.files.filter(isChange).flatMap((file) => [...rootsOfEffect(file), ...linkedRoots(file)]),
    ...more.touched.map(({ path, tree }): Root => ({ path, reach: tree ? 'tree' : 'entry' })),
    ...more.guessed,
  ];
  roots.push(...journalRoots(roots));
  const ends = new Set([...more.carried].flat());
  const carried = [...more.carried].flatMap(([path, carriedTo]): Root[] => [
    { path, reach: 'entry', carriedTo },
    { path: carriedTo, reach: 'entry' },
  ]);
  const others = roots.filter(({ path }) => !isAtOrUnder(path, ends));
  const wanted = [...carried, ...others].filter(({ path }) => !more.omitted.some((place) => isWithin(path, place)));
  const omitted = more.omitted.map((path): Root => ({ path, reach: 'entry', omitted: true }));
  const anchor = (root: Root): Root => (ends.has(root.path) ? root : anchored(root));
  return wanted.length > 0 ? [...finished(wanted.map(anchor), world), ...omitted] : [];
}
