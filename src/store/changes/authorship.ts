// A snapshot sees what changed while a command ran, and not who changed it. This tells the run's work from that of others.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isAgent } from '../../core/authors.ts';
import { append } from '../../core/lists.ts';
import { ancestors } from '../../core/paths.ts';
import { writersOf } from '../../core/processes.ts';
import { globMatcher } from '../../effects/shell/glob.ts';
import { rowsSince, shortId } from '../history/history.ts';
import { beforePath, type Change, endsOf, isFolderTime, loadSnapshot, type Snapshot } from '../runs/record.ts';
import { unsettledIds } from '../runs/unsettled.ts';
import { isFolder, kindOf } from '../snapshot/file-state.ts';
import type { Root } from '../snapshot/scope.ts';

const CLAIM = { none: -1, guessed: 0, area: 1, named: 2 };
/** Time enough to save a file in another window. */
const SECONDS_TO_EDIT = 2;

type Claims = (path: string) => number;

/** How well a run's roots explain a change at a path. */
function claimsOf(roots: readonly Root[]): Claims {
  const byPath = new Map<string, Root[]>();
  for (const root of roots) if (!root.around) append(byPath, root.path, root);
  const claimOf = ({ path: top, reach, guessed, pattern }: Root, path: string): number => {
    if (reach === 'entry' && path !== top) return CLAIM.none;
    if (
      pattern !== undefined &&
      !globMatcher(pattern).test(
        path
          .slice(top.length + 1)
          .split('/', 1)
          .join(''),
      )
    )
      return CLAIM.guessed;
    return guessed ? CLAIM.guessed : reach === 'area' ? CLAIM.area : CLAIM.named;
  };
  return (path) =>
    Math.max(
      CLAIM.none,
      ...[path, ...ancestors(path)].flatMap((top) => byPath.get(top) ?? []).map((root) => claimOf(root, path)),
    );
}

interface Rival {
  id: string;
  claims: Claims;
  /** The same agent ran it, so the two are undone together, and each needs all that it saw. */
  isSibling: boolean;
}

/** The runs that are going on, and those that ended after this one began. */
function overlapping({ id, sizes, row }: Snapshot): Rival[] {
  const ended = sizes ? rowsSince(sizes.history).flatMap(({ snapshot_id }) => snapshot_id ?? []) : [];
  const ids = new Set([...ended, ...unsettledIds().filter((other) => existsSync(beforePath(other)))]);
  return [...ids].flatMap((other): Rival[] => {
    const run = other === id ? undefined : loadSnapshot(other);
    if (!run || run.state === 'saving') return [];
    const isSibling = isAgent(row?.by) && run.row?.by === row.by && run.row.turn === row.turn;
    if (run.roots) return [{ id: other, claims: claimsOf(run.roots), isSibling }];
    const standing = run.files.filter(({ undone }) => !undone);
    const made = new Map(
      standing.flatMap((change) => endsOf(change).map((path) => [path, change.claim ?? CLAIM.named])),
    );
    return [{ id: other, claims: (path) => made.get(path) ?? CLAIM.none, isSibling }];
  });
}

function markDated(changes: Change[], { roots = [], timestamp }: Snapshot): void {
  const named = new Set(roots.filter(({ reach, around }) => reach === 'entry' && !around).map(({ path }) => path));
  const busy = new Set(changes.flatMap(endsOf).map(dirname));
  for (const change of changes.filter(isFolderTime)) {
    const time = (change.after?.mtime ?? 0) / 1000;
    const outsideRun = time < Date.parse(timestamp) - 2000 || time > Date.now() + 2000;
    if (outsideRun || (named.has(change.original) && !busy.has(change.original))) change.dated = true;
  }
}

/** Marks the changes that may not be the run's, and sets aside those that surely are not. */
export function attributed(
  changes: Change[],
  snapshot: Snapshot,
  longRunSeconds: number,
): Pick<Snapshot, 'files' | 'others'> {
  markDated(changes, snapshot);
  const claims = claimsOf(snapshot.roots ?? []);
  // Such a command may never have run, or have ended long ago.
  const endIsUnknown = snapshot.scope !== undefined;
  const seconds = (Date.now() - Date.parse(snapshot.timestamp)) / 1000;
  const own = changes.filter((change) => !isFolderTime(change));
  for (const change of own) {
    const claim = Math.max(CLAIM.guessed, ...endsOf(change).map(claims));
    if (claim < CLAIM.named) change.claim = claim;
    if (claim === CLAIM.guessed && seconds > longRunSeconds) change.maybeYours = true;
    else if ((claim === CLAIM.guessed || endIsUnknown) && seconds > SECONDS_TO_EDIT) change.unexplained = true;
  }

  const others = new Map<Change, string>();
  const hasChangesInside = (move: Change): boolean =>
    changes.some(({ original }) => endsOf(move).some((end) => original.startsWith(`${end}/`)));
  const unnamed = own.filter(({ claim, after, to }) => claim !== undefined && kindOf(after) === 'file' && !to);
  const writers = writersOf(unnamed.map(({ original }) => original));
  for (const change of unnamed)
    if (writers.has(change.original)) others.set(change, `${writers.get(change.original)} has it open for writing`);
  for (const run of own.length > 0 ? overlapping(snapshot) : [])
    for (const change of own) {
      const [mine, theirs] = [change.claim ?? CLAIM.named, Math.max(...endsOf(change).map(run.claims))];
      // What lies in a moved folder is recorded by way of that move, so the move cannot be set aside.
      const isSeparable = !change.to || !isFolder(change.before) || !hasChangesInside(change);
      if (run.isSibling) change.disputed ??= theirs > CLAIM.none ? run.id : undefined;
      else if (theirs > mine && mine === CLAIM.guessed && isSeparable)
        others.set(change, `the run ${shortId(run.id)} changed it`);
      else if (theirs >= mine) change.disputed = run.id;
    }
  return {
    files: changes.filter((change) => !others.has(change)),
    others: others.size > 0 ? [...others].map(([{ original }, why]) => ({ path: original, why })) : undefined,
  };
}
