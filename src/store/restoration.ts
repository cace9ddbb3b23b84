// Works out what an undo or a redo would do now. It changes nothing.
import { dirname } from 'node:path';
import { orUndefined } from '../core/errors.ts';
import { childPath, namesIn } from '../core/names.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { describe, type Entry, kindOf, sameContent, sameEntry } from './entry.ts';
import { gitFolderOf, hasMovedOn, isRefreshedIndex } from './git-data.ts';
import { type Change, type Direction, isFolderTime, type Snapshot } from './record.ts';
import { hashFile } from './store.ts';

export interface RestoreOptions {
  direction: Direction;
  force: boolean;
  /** Only these paths and what is below them. */
  only: readonly string[];
  /** A file that is larger cannot be kept for the way back. */
  largestKept: number;
}

export interface Move {
  change: Change;
  path: string;
  current: Entry | undefined;
  wanted: Entry | undefined;
  /** For content that was too large to save: another name that the same file has now. */
  twin?: string | undefined;
}

export interface Held {
  path: string;
  why: string;
  /** Whether --force would overrule it. */
  forcible: boolean;
}

export interface Restoration {
  moves: Move[];
  /** Changes that are as they should be already. */
  settled: Change[];
  held: Held[];
  /** Conflicts that --force has set aside. */
  overruled: Omit<Held, 'forcible'>[];
  /** Folders that would go, but hold files which the run did not make. */
  keptFolders: string[];
}

export const draftName = (id: string): string => `.drift-${id.slice(0, 8)}.tmp`;

const isUnsaved = (entry: Entry): boolean => kindOf(entry) === 'file' && entry.size > 0 && !entry.saved;

/** Looks at paths without ever passing through a link. */
class Looker {
  private readonly seen = new Map<string, Entry | undefined>();

  at(path: string): Entry | undefined {
    if (!this.seen.has(path)) {
      const reachable = path === '/' || kindOf(this.at(dirname(path))) === 'folder';
      this.seen.set(path, reachable ? orUndefined(() => describe(path)) : undefined);
    }
    return this.seen.get(path);
  }

  /** With a file's hash, which is taken from `likely` if the file has not been touched since. */
  withContent(path: string, likely: Entry | undefined): Entry | undefined {
    const entry = this.at(path);
    if (!entry || kindOf(entry) !== 'file') return entry;
    const untouched = likely && likely.ctime === entry.ctime && likely.inode === entry.inode;
    return { ...entry, content: untouched ? likely.content : hashFile(path) };
  }
}

function conflict(
  { change, path, current, wanted }: Move,
  expected: Entry | undefined,
  snapshot: Snapshot,
  options: RestoreOptions,
): string | undefined {
  if (change.maybeYours && options.direction === 'undo') return 'possibly yours: it changed during a long run';
  const isReplaced = current && kindOf(current) === 'file' && !(wanted && sameContent(current, wanted));
  if (isReplaced && current.size > options.largestKept) return 'too large to keep a copy of';
  if (sameEntry(current, expected) || (expected && isRefreshedIndex(path, expected))) return undefined;
  // A restore that was cut short leaves paths between the two states.
  const between =
    !current || kindOf(current) === 'folder' || current.links > 1 || (wanted && sameContent(current, wanted));
  if (snapshot.restoring && between) return undefined;
  return !current ? 'deleted since' : expected ? 'changed since' : 'created since';
}

/** Holds back all of a repository's data if any of it is held, or if it has moved on. */
function holdRepositories(plan: Restoration, snapshot: Snapshot, { force }: RestoreOptions): void {
  const own = new Set(snapshot.files.map(({ original }) => original));
  const conflicted = new Set([...plan.held, ...plan.overruled].map(({ path }) => gitFolderOf(path)));
  for (const folder of new Set(plan.moves.flatMap(({ path }) => gitFolderOf(path) ?? []))) {
    if (!conflicted.has(folder) && !hasMovedOn(folder, snapshot.ended ?? snapshot.timestamp, own)) continue;
    // Even by force, objects stay: they harm nothing, and later commits may need them.
    const stays = ({ path, wanted }: Move): boolean =>
      force ? isWithin(path, `${folder}/objects`) && !wanted : gitFolderOf(path) === folder;
    if (force) {
      plan.settled.push(...plan.moves.filter(stays).map(({ change }) => change));
      plan.overruled = [
        ...plan.overruled.filter(({ path }) => gitFolderOf(path) !== folder),
        { path: folder, why: 'the repository has moved on, and later commits may leave their branch' },
      ];
    } else
      plan.held = [
        ...plan.held.filter(({ path }) => gitFolderOf(path) !== folder),
        { path: folder, why: 'the repository has moved on', forcible: true },
      ];
    plan.moves = plan.moves.filter((move) => !stays(move));
  }
}

/** A folder can go only if all that is in it goes, and a path can come back only into a real folder. */
function holdUnreachable(plan: Restoration, looker: Looker, id: string): void {
  const moves = new Map(plan.moves.map((move) => [move.path, move]));
  const hold = (path: string, why: string): void => {
    moves.delete(path);
    plan.held.push({ path, why, forcible: false });
  };
  for (const { path, current, wanted, change } of plan.moves.toReversed()) {
    if (kindOf(current) !== 'folder' || kindOf(wanted) === 'folder') continue;
    const goes = (name: string): boolean =>
      name === draftName(id) || (moves.has(childPath(path, name)) && !moves.get(childPath(path, name))?.wanted);
    if (orUndefined(() => namesIn(path))?.every(goes)) continue;
    if (wanted) hold(path, 'a folder with other files is in its place');
    else {
      moves.delete(path);
      plan.keptFolders.push(path);
      // Once a conflict in it is overruled, it can still go.
      if (!plan.held.some((held) => held.forcible && isWithin(held.path, path))) plan.settled.push(change);
    }
  }
  for (const { path, wanted } of [...moves.values()]) {
    const willBe = (folder: string): Entry | undefined =>
      moves.has(folder) ? moves.get(folder)?.wanted : looker.at(folder);
    const obstacle = wanted && ancestors(path).find((folder) => (kindOf(willBe(folder)) ?? 'folder') !== 'folder');
    if (obstacle) hold(path, `${obstacle} is no longer a folder`);
  }
  plan.moves = [...moves.values()];
}

export function planRestoration(snapshot: Snapshot, options: RestoreOptions): Restoration {
  const { direction, force, only } = options;
  const looker = new Looker();
  const plan: Restoration = { moves: [], settled: [], held: [], overruled: [], keptFolders: [] };
  const sides = ({ before, after }: Change): [wanted: Entry | undefined, expected: Entry | undefined] =>
    direction === 'undo' ? [before, after] : [after, before];
  const chosen = new Set(only);
  const onTheWay = new Set(only.flatMap(ancestors));
  const isChosen = (change: Change): boolean =>
    only.length === 0 ||
    [change.original, ...ancestors(change.original)].some((path) => chosen.has(path)) ||
    (onTheWay.has(change.original) && !sides(change)[1] && kindOf(sides(change)[0]) === 'folder');
  const changes = snapshot.files.filter(
    (change) => isChosen(change) && (snapshot.restoring || Boolean(change.undone) === (direction === 'redo')),
  );
  const twinOf = (wanted: Entry): string | undefined =>
    changes.find(
      (other) =>
        sides(other)[1]?.inode === wanted.inode &&
        sameContent(looker.at(other.original) ?? { ...wanted, inode: -1 }, wanted),
    )?.original;

  const moves = changes.map((change): Move => {
    const [wanted, expected] = sides(change);
    return {
      change,
      path: change.original,
      wanted,
      current: looker.withContent(change.original, expected),
      twin: wanted && isUnsaved(wanted) ? twinOf(wanted) : undefined,
    };
  });
  const twins = new Set(moves.map(({ twin }) => twin));
  for (const move of moves) {
    const { change, path, current, wanted } = move;
    const [, expected] = sides(change);
    if (isFolderTime(change)) {
      if (current && (current.mtime === expected?.mtime || snapshot.restoring) && kindOf(current) === 'folder') {
        plan.moves.push({
          ...move,
          wanted: snapshot.restoring ? wanted : { ...current, mtime: wanted?.mtime ?? current.mtime },
        });
      } else plan.settled.push(change);
    } else if (sameEntry(current, wanted) && !(snapshot.restoring && kindOf(current) === 'folder'))
      plan.settled.push(change);
    else if (wanted && isUnsaved(wanted) && !move.twin) {
      plan.held.push({ path, why: 'its content was not saved', forcible: false });
    } else {
      const limits = twins.has(path) ? { ...options, largestKept: Number.POSITIVE_INFINITY } : options;
      const why = conflict(move, expected, snapshot, limits);
      if (why && force) plan.overruled.push({ path, why });
      if (why && !force) plan.held.push({ path, why, forcible: true });
      else plan.moves.push(move);
    }
  }
  // With an original lost, a file that the run made may be all that is left of it.
  if (!force && plan.held.some(({ forcible }) => !forcible)) {
    const removals = new Set(
      plan.moves.filter(({ path, current, wanted }) => !wanted && kindOf(current) === 'file' && !twins.has(path)),
    );
    plan.held.push(
      ...[...removals].map(({ path }) => ({
        path,
        why: 'it may stand for a file that cannot be restored',
        forcible: true,
      })),
    );
    plan.moves = plan.moves.filter((move) => !removals.has(move));
  }
  holdRepositories(plan, snapshot, options);
  holdUnreachable(plan, looker, snapshot.id);
  return plan;
}
