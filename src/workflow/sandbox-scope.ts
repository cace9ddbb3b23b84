// What undo saves for a sandboxed run, and from that, where the run may write. No prediction is trusted: each file that
// can be written has a copy.

import { dirname } from 'node:path';
import { childPath, childrenOf, statOf } from '../core/file-names.ts';
import { groupBy } from '../core/lists.ts';
import { ancestors, isAtOrUnder, isUnder, isWithin } from '../core/paths.ts';
import { type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import { isDirectory } from '../effects/files/locate.ts';
import { CREDENTIAL_STORES } from '../effects/files/secrets.ts';
import { mayMatch } from '../effects/shell/glob.ts';
import { mayBeProject, projectRoot, type World } from '../effects/world.ts';
import { SHELL } from '../programs/facts.ts';
import { type Confinement, maskedPaths } from '../sandbox/confinement.ts';
import type { OtherEffect } from '../store/runs/record.ts';
import { FileOperations } from '../store/snapshot/file-operations.ts';
import { guessedRoots } from '../store/snapshot/guessed-roots.ts';
import { surveyScope } from '../store/snapshot/save-methods.ts';
import { type Root, scopeOf } from '../store/snapshot/scope.ts';
import { type Survey, surveyed } from '../store/snapshot/survey.ts';
import type { Session } from './front.ts';
import type { Coverage } from './impact.ts';

/** In a folder with more names, saving the files is quicker than protecting each. */
const MOST_PROTECTED_SIBLINGS = 200;
/** Each is a mount, and the time to make them grows with their square. */
const MOST_READ_ONLY = 500;
const MOST_SURVEYS = 3;

const isLink = (path: string): boolean => statOf(path)?.isSymbolicLink() ?? false;
const omitted = (path: string): Root => ({ path, reach: 'entry', omitted: true });
const outermost = (paths: Iterable<string>): string[] => {
  const all = new Set(paths);
  return [...all].filter((path) => !isUnder(path, all));
};

/** The paths that a root stands for, with all below them, and the folder in which it needs to make or remove names. */
function needsOf({ path, reach, pattern, guessed }: Root): { whole: string[]; folder?: string } {
  const children = (): string[] => childrenOf(path).map((name) => childPath(path, name));
  if (pattern !== undefined)
    return {
      whole: childrenOf(path)
        .filter(mayMatch(pattern, true))
        .map((name) => childPath(path, name)),
      folder: path,
    };
  if (reach === 'children') return { whole: children().filter((child) => !isDirectory(child)), folder: path };
  const isThere = statOf(path) !== undefined;
  if (reach === 'entry' && isDirectory(path)) return { whole: [], folder: guessed ? path : dirname(path) };
  return isThere && (guessed || reach === 'area') ? { whole: [path] } : { whole: [path], folder: dirname(path) };
}

/** The files outside the project that only a redirection touches. It writes in place, so their folders can stay read-only. */
function redirectedFiles({ files }: Effects, project: Root): Set<string> {
  const isRedirection = (file: FileEffect): boolean =>
    file.program === SHELL && isChange(file) && file.glob === undefined && !file.unsure && !file.divertible;
  const others = new Set(files.flatMap((file) => (isRedirection(file) ? [] : (file.path ?? []))));
  // A missing one is made before the command starts, which no other part of the command may notice.
  const isAlone = (path: string): boolean => !others.has(path) && !others.has(dirname(path));
  const isInProject = (path: string): boolean => project.reach === 'area' && isWithin(path, project.path);
  return new Set(
    files
      .flatMap((file) => (isRedirection(file) && !file.elsewhere ? (file.path ?? []) : []))
      .filter((path) => isAlone(path) && !isInProject(path) && (statOf(path)?.isFile() ?? isDirectory(dirname(path)))),
  );
}

interface Places {
  /** The outermost paths that have to be writable. */
  tops: string[];
  /** What lies in them, and stays read-only. */
  leftOut: string[];
  /** What is saved with all below it. */
  saved: string[];
  /** Writable folders in which a new name is not taken for the run's, unless the command names it. */
  unwatched: string[];
}

/**
 * A file can be made, replaced or deleted only if its folder is writable, so what else is in that folder is read-only.
 * Nothing tells who made a new name there. Undo removes those only in the folders that `isWatched` chooses.
 */
function withFolders(
  named: readonly Root[],
  inPlace: ReadonlySet<string>,
  isWatched: (folder: string) => boolean,
): Places {
  const needs = named.map((root) => (inPlace.has(root.path) ? { whole: [root.path] } : needsOf(root)));
  const whole = new Set(needs.flatMap((need) => need.whole));
  const folders = new Set(needs.flatMap(({ folder }) => (folder && !isAtOrUnder(folder, whole) ? folder : [])));
  const onTheWay = new Set(
    [...named.map(({ path }) => path), ...folders].flatMap((path) => [path, ...ancestors(path)]),
  );
  const [leftOut, saved, entered]: [string[], string[], string[]] = [[], [...whole], []];
  const enter = (folder: string): void => {
    entered.push(folder);
    if (folders.has(folder) && isWatched(folder)) saved.push(folder);
    const children = childrenOf(folder).map((name) => childPath(folder, name));
    for (const path of children.filter((child) => !whole.has(child))) {
      // A link cannot be protected, and costs nothing to save.
      if (isLink(path)) saved.push(path);
      else if (!isDirectory(path)) (children.length > MOST_PROTECTED_SIBLINGS ? saved : leftOut).push(path);
      else if (onTheWay.has(path)) enter(path);
      else leftOut.push(path);
    }
  };
  for (const folder of outermost(folders)) enter(folder);
  const savedSet = new Set(saved);
  const unwatched = entered.filter((folder) => !isAtOrUnder(folder, savedSet));
  return {
    tops: outermost([...whole, ...folders]).filter((path) => statOf(path) || inPlace.has(path)),
    leftOut,
    saved: outermost(saved),
    unwatched,
  };
}

/** The named roots stay beside the wider ones, because they tell the run's changes from those of other programs. */
function rootsFor(named: readonly Root[], { tops, leftOut, saved, unwatched }: Places, { home }: World): Root[] {
  // Saving a link to a credential store copies nothing of the store.
  const links = CREDENTIAL_STORES.map((store) => `${home}/${store}`).filter(
    (path) => isUnder(path, new Set(tops)) && isLink(path),
  );
  const reachOf = (path: string): Root['reach'] => (isLink(path) ? 'entry' : isDirectory(path) ? 'area' : 'tree');
  return [
    ...saved.map((path): Root => ({ path, reach: reachOf(path), guessed: true })),
    ...unwatched.map((path): Root => ({ path, reach: 'entry', guessed: true })),
    ...named.filter(({ guessed }) => !guessed).map((root) => ({ ...root, throughLinks: false })),
    ...links.map((path): Root => ({ path, reach: 'entry' })),
    ...leftOut.map(omitted),
  ];
}

/** A write to one of these would also change a name that undo cannot reach. */
function linkedElsewhere({ withOtherNames }: Survey): string[] {
  const byInode = groupBy(withOtherNames, ({ inode }) => inode);
  return [...byInode.values()].flatMap((names) =>
    names.length < (names[0]?.links ?? 0) ? names.map(({ path }) => path) : [],
  );
}

/** Where there are too many, the folders that hold most of them stand for them. */
function fewEnough(paths: readonly string[]): string[] {
  let kept = outermost(paths.map((path) => (isLink(path) ? dirname(path) : path)));
  while (kept.length > MOST_READ_ONLY) {
    const counts = new Map<string, number>();
    for (const folder of kept.flatMap((path) => ancestors(path))) counts.set(folder, (counts.get(folder) ?? 0) + 1);
    const crowded = [...counts].filter(([, count]) => count > MOST_READ_ONLY / 2).map(([folder]) => folder);
    kept = outermost([...kept, crowded.sort((a, b) => b.length - a.length)[0] ?? '/']);
  }
  return kept;
}

/** Whatever cannot be saved is left out of the scope, so that the snapshot has no gaps. */
function surveyWithoutGaps(wanted: Root[], effects: Effects, session: Session): { roots: Root[]; survey: Survey } {
  const operations = new FileOperations({ ...effects, files: [], complete: false });
  for (let round = 1; ; round++) {
    const { roots, survey } = surveyScope(wanted, operations, session, false);
    const leftOut = new Set(roots.filter((root) => root.omitted).map(({ path }) => path));
    survey.gaps = survey.gaps.filter(({ path }) => !isAtOrUnder(path, leftOut));
    if (survey.gaps.length === 0 || round === MOST_SURVEYS) return { roots, survey };
    wanted.push(...survey.gaps.map(({ path }) => omitted(path)));
  }
}

function confinementOf(
  { tops, unwatched }: Places,
  roots: readonly Root[],
  survey: Survey,
  network: boolean,
): Confinement {
  const entered = new Set(unwatched);
  const closed = fewEnough([
    ...roots.filter((root) => root.omitted).map(({ path }) => path),
    ...survey.gaps.map(({ path }) => path),
    ...survey.uncopied,
    ...linkedElsewhere(survey),
    ...[...surveyed(survey)]
      .filter(({ kind, path }) => kind === 'folder' && !survey.listings.has(path) && !entered.has(path))
      .map(({ path }) => path),
  ]);
  const closedSet = new Set(closed);
  const writable = tops.filter((path) => !isLink(path) && !isAtOrUnder(path, closedSet));
  const writableSet = new Set(writable);
  return { writable, readOnly: closed.filter((path) => isUnder(path, writableSet)), network };
}

export function sandboxCoverage(effects: Effects, session: Session, network: boolean): Coverage {
  const { world } = session;
  const masked = maskedPaths(world);
  const project = projectRoot(world);
  const ofProject: Root = { path: project, reach: mayBeProject(project, world) ? 'area' : 'children', guessed: true };
  // What a script spells out, or a link in the project leads to, is the project's wish and not the user's.
  const guessed = effects.complete
    ? []
    : [ofProject, ...guessedRoots({ ...effects, scripts: [] }, undefined, [], world)];
  const named = scopeOf(effects, { touched: [], carried: new Map(), guessed, omitted: [] }, world).filter(
    ({ path, around }) => !around && !masked.some((store) => isWithin(path, store)),
  );
  // Other programs make files all the time in the home folder, /tmp and their like.
  const isWatched = (folder: string): boolean =>
    !effects.complete && (mayBeProject(folder, world) || guessed.some(({ path }) => path === folder));
  const places = withFolders(named, redirectedFiles(effects, ofProject), isWatched);
  const { roots, survey } = surveyWithoutGaps(rootsFor(named, places, world), effects, session);
  const unwatched = effects.complete ? [] : outermost(places.unwatched);
  const beyond: OtherEffect[] = [
    ...(unwatched.length > 0 ? [{ kind: 'new-files' as const, folders: unwatched }] : []),
    ...(network ? [{ kind: 'servers' as const }] : []),
    // On Linux, they end with the command.
    ...(process.platform === 'darwin' && effects.leavesJobs ? [{ kind: 'background-writes' as const }] : []),
  ];
  const sandbox = confinementOf(places, roots, survey, network);
  return { roots, survey, beyond, certainty: 'known', full: beyond.length === 0, sandbox };
}
