// A stat walk over a scope, within a budget. It reads no content.

import { constants, lstatSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { errorCode } from '../../core/errors.ts';
import { childPath, hasRawBytes, namesIn, native } from '../../core/file-names.ts';
import { canAccess } from '../../core/files.ts';
import { isCloudFolder, isWithin } from '../../core/paths.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { mayMatch } from '../../effects/shell/glob.ts';
import { type Kind, kindOfMode } from './file-state.ts';
import type { Root } from './scope.ts';
import { speller } from './spelling.ts';

/** The numbers kept for each name. Whole Stats objects would take ten times the memory. */
export const FIELD = { mode: 0, size: 1, mtime: 2, ctime: 3, inode: 4, links: 5 } as const;
export const FIELDS = 6;

export interface Listing {
  names: string[];
  stats: Float64Array;
  /** The root that led here. Each has its own stat cache. */
  origin: string;
  bytes: number;
}

export interface Gap {
  path: string;
  why:
    | 'cloud'
    | 'too-many'
    | 'too-large'
    | 'link-only'
    | 'unreadable'
    | 'special'
    | 'other-names'
    | 'diverted'
    | 'credentials'
    | 'no-project'
    | 'dropped';
}

export interface Survey {
  listings: Map<string, Listing>;
  gaps: Gap[];
  files: number;
  /** Of the files that will be saved. */
  bytes: number;
  /** Files that are only described. */
  uncopied: Set<string>;
  /** Files that a hard link keeps, with a copy or without. */
  linked: Set<string>;
  withOtherNames: Surveyed[];
  /** Files whose content is in iCloud, from where reading them would download it. */
  evicted: Set<string>;
}

interface Visit {
  path: string;
  origin: string;
  reach: Root['reach'];
}

const DEPENDENCIES =
  /^(node_modules|\.?venv|site-packages|__pycache__|Pods|Caches|\.(cache|npm|pnpm-store|yarn|nvm|pyenv|cargo|rustup|gradle|m2|tox|next|nuxt|turbo|terraform|ollama|conda|vscode-server|Trash|mypy_cache))$/;
/** The furthest first, which is also the order in which they get the budget. */
const REACHES: readonly Root['reach'][] = ['tree', 'area', 'children', 'entry'];
const VIRTUAL = /^\/(proc|sys|dev|run)$/;
/** A smaller file with no blocks may just be compressed. */
const SMALLEST_EVICTED_BYTES = 4096;

/** Whether it lies in a folder of dependencies or caches, which a tool can fill again. */
export const isDependency = (path: string): boolean => path.split('/').some((name) => DEPENDENCIES.test(name));

const IF_THERE = { throwIfNoEntry: false } as const;

class Surveyor {
  readonly result: Survey = {
    listings: new Map(),
    gaps: [],
    files: 0,
    bytes: 0,
    uncopied: new Set(),
    linked: new Set(),
    withOtherNames: [],
    evicted: new Set(),
  };
  /** Folders of dependencies, which get what is left of the budget. */
  readonly deferred: Visit[] = [];
  readonly otherNames = new Map<string, Surveyed>();
  private readonly walked = new Set<string>();
  private readonly uid = process.getuid?.();
  private readonly excluded: Set<string>;
  private readonly spared: Set<string>;
  /** Set for the survey after a run, which must leave out just what the first one did. */
  private readonly leftOut: Set<string> | undefined;

  constructor(excluded: Set<string>, spared: Set<string>, leftOut: Set<string> | undefined) {
    this.spared = spared;
    this.excluded = excluded;
    this.leftOut = leftOut;
  }

  /** Lists `names` in a folder, and returns those that are folders themselves. */
  list(folder: string, names: string[], origin: string): string[] {
    const listing: Listing = { names: [], stats: new Float64Array(names.length * FIELDS), origin, bytes: 0 };
    const folders: string[] = [];
    // Asked once for the folder, because the loop below is most of the time that a snapshot takes.
    const [isPlain, mayExclude] = [
      !hasRawBytes(folder + names.join('')),
      [...this.excluded].some((path) => dirname(path) === folder),
    ];
    for (const name of names) {
      const path = childPath(folder, name);
      const stats =
        mayExclude && this.excluded.has(path) ? undefined : lstatSync(isPlain ? path : native(path), IF_THERE);
      if (!stats) continue;
      const at = (listing.names.push(name) - 1) * FIELDS;
      listing.stats[at + FIELD.mode] = stats.mode;
      listing.stats[at + FIELD.size] = stats.size;
      listing.stats[at + FIELD.mtime] = stats.mtimeMs;
      listing.stats[at + FIELD.ctime] = stats.ctimeMs;
      listing.stats[at + FIELD.inode] = stats.ino;
      listing.stats[at + FIELD.links] = stats.nlink;
      if (stats.isDirectory()) folders.push(name);
      else if (stats.isFile()) listing.bytes += this.noteFile(path, stats);
      else if (!stats.isSymbolicLink() && !stats.isFIFO()) this.result.gaps.push({ path, why: 'special' });
    }
    this.drop(folder);
    this.result.listings.set(folder, listing);
    this.result.files += listing.names.length;
    this.result.bytes += listing.bytes;
    return folders;
  }

  /** Returns how much of it can be copied. */
  private noteFile(path: string, { uid, mode, size, blocks, nlink: links, ino: inode }: Stats): number {
    if (links > 1) this.otherNames.set(path, { path, kind: 'file', size, inode, links });
    if (blocks === 0 && size > SMALLEST_EVICTED_BYTES && process.platform === 'darwin') this.result.evicted.add(path);
    const readable = this.uid === 0 || (uid === this.uid && mode & 0o400) || canAccess(path, constants.R_OK);
    if (!readable) this.result.gaps.push({ path, why: 'unreadable' });
    return readable ? size : 0;
  }

  private drop(folder: string): void {
    const listing = this.result.listings.get(folder);
    this.result.files -= listing?.names.length ?? 0;
    this.result.bytes -= listing?.bytes ?? 0;
    this.result.listings.delete(folder);
  }

  notingUnreadable(folder: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR')
        this.result.gaps.push({ path: folder, why: 'unreadable' });
    }
  }

  /** Breadth first, so that what is near the top is saved when the budget runs out. */
  walk(queue: Visit[], mostFiles: number, defers: boolean): void {
    for (const { path, origin, reach } of queue) {
      if (this.walked.has(path) || VIRTUAL.test(path) || this.leftOut?.has(path)) continue;
      this.walked.add(path);
      this.notingUnreadable(path, () => {
        const names = this.result.files < mostFiles ? namesIn(path) : undefined;
        if (!names || this.result.files + names.length > mostFiles)
          return void this.result.gaps.push({ path, why: 'too-many' });
        if (reach === 'children') this.result.gaps.push({ path, why: 'no-project' });
        for (const name of this.list(path, names, origin)) {
          const visit = { path: childPath(path, name), origin, reach };
          if (reach === 'children' || this.spared.has(visit.path)) continue;
          if (!this.leftOut && isCloudFolder(visit.path)) this.result.gaps.push({ path: visit.path, why: 'cloud' });
          else (defers && DEPENDENCIES.test(name) ? this.deferred : queue).push(visit);
        }
      });
    }
  }
}

/** Lists the roots themselves, and returns the folders to walk. */
function listRoots(surveyor: Surveyor, roots: readonly Root[]): Visit[] {
  const wanted = new Map<string, Map<string, Root['reach']>>();
  const want = (folder: string, name: string, reach: Root['reach']): void => {
    const names = wanted.get(folder) ?? new Map();
    wanted.set(folder, names);
    if (name && REACHES.indexOf(reach) <= REACHES.indexOf(names.get(name) ?? 'entry')) names.set(name, reach);
  };
  const spelled = speller();
  for (const { path, pattern, reach } of roots) {
    want(dirname(path), spelled(dirname(path), basename(path)), pattern === undefined ? reach : 'entry');
    if (pattern !== undefined)
      surveyor.notingUnreadable(path, () => {
        for (const name of namesIn(path).filter(mayMatch(pattern, true))) want(path, name, reach);
      });
  }
  const visits: Visit[] = roots
    .filter(({ path, reach, pattern }) => path === '/' && reach !== 'entry' && !pattern)
    .map(({ path, reach }) => ({ path, origin: path, reach }));
  for (const [folder, names] of wanted) {
    // After the run, a link may stand where a folder was.
    if (physicalPath(folder) !== folder) continue;
    // A project's own line is cached with those of its folders.
    const [[first = '', firstReach] = []] = names;
    const origin = names.size === 1 && firstReach !== 'entry' ? childPath(folder, first) : `${folder}/.`;
    surveyor.notingUnreadable(folder, () => {
      for (const name of surveyor.list(folder, [...names.keys()].sort(), origin)) {
        const [path, reach = 'entry'] = [childPath(folder, name), names.get(name)];
        if (reach !== 'entry') visits.push({ path, origin: path, reach });
      }
    });
  }
  return visits;
}

/** A folder is spared only if every root above it spares it. */
function sparedBy(roots: readonly Root[]): Set<string> {
  const isSpared = (folder: string): boolean =>
    roots.every(({ path, reach, spares }) => reach === 'entry' || !isWithin(folder, path) || spares?.includes(folder));
  return new Set(roots.flatMap(({ spares = [] }) => spares).filter(isSpared));
}

export interface Surveyed {
  path: string;
  kind: Kind;
  size: number;
  inode: number;
  links: number;
}

export function* surveyed({ listings }: Survey): Generator<Surveyed> {
  for (const [folder, { names, stats }] of listings)
    for (const [index, name] of names.entries()) {
      const field = (offset: number): number => stats[index * FIELDS + offset] as number;
      const kind = kindOfMode(field(FIELD.mode));
      yield {
        path: childPath(folder, name),
        kind,
        size: field(FIELD.size),
        inode: field(FIELD.inode),
        links: field(FIELD.links),
      };
    }
}

/** Drift's own folder is never entered. `leftOut` is given after a run: the folders that the first survey did not enter. */
export function survey(roots: readonly Root[], mostFiles: number, leftOut?: Set<string>): Survey {
  const omitted = roots.filter((root) => root.omitted).map(({ path }) => path);
  const surveyor = new Surveyor(new Set([physicalPath(driftPath()), ...omitted]), sparedBy(roots), leftOut);
  const { result } = surveyor;
  const visits = listRoots(surveyor, roots);
  for (const reach of REACHES)
    surveyor.walk(
      visits.filter((visit) => visit.reach === reach),
      mostFiles,
      true,
    );
  surveyor.walk(surveyor.deferred, mostFiles, false);
  result.withOtherNames = [...surveyor.otherNames.values()];
  return result;
}
