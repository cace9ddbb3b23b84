// Which of a run's changes a restore takes on.

import { append } from '../../core/lists.ts';
import { ancestors, isAtOrUnder } from '../../core/paths.ts';
import { databaseFiles } from '../changes/databases.ts';
import { type Change, endsOf, isRestoring, type Snapshot } from '../runs/record.ts';
import { isFolder } from '../snapshot/file-state.ts';
import type { RestoreOptions } from './plan.ts';
import { stepOf } from './steps.ts';

export const isFolderMove = ({ to, before }: Change): boolean => to !== undefined && isFolder(before);

/** A moved folder and the changes in it are recorded by way of each other. This adds all that goes with `some`. */
export function withTheirMoves(some: Iterable<Change>, all: readonly Change[]): Set<Change> {
  const group = new Set(some);
  const moves = new Map<string, Change[]>();
  for (const move of all.filter(isFolderMove)) for (const end of endsOf(move)) append(moves, end, move);
  const movesAbove = (change: Change): Change[] =>
    endsOf(change).flatMap((end) => [end, ...ancestors(end)].flatMap((folder) => moves.get(folder) ?? []));
  for (let size = 0; moves.size > 0 && size < group.size; ) {
    size = group.size;
    for (const change of group) for (const move of movesAbove(change)) group.add(move);
    for (const change of all) if (movesAbove(change).some((move) => group.has(move))) group.add(change);
  }
  return group;
}

export function withTheirDatabases(some: readonly Change[], all: readonly Change[]): Change[] {
  const databases = new Set(some.flatMap(({ database }) => database ?? []));
  return [...some, ...all.filter(({ database }) => database !== undefined && databases.has(database))];
}

export function chosenChanges(snapshot: Snapshot, { direction, only }: RestoreOptions): Change[] {
  const due = snapshot.files.filter(
    (change) => isRestoring(snapshot) || Boolean(change.undone) === (direction === 'redo'),
  );
  if (only.length === 0) return due;
  const chosen = new Set(only);
  const onTheWay = new Set(only.flatMap(ancestors));
  const isChosen = (change: Change): boolean => {
    const { expected, wanted } = stepOf(change, direction);
    const leadsThere = isFolderMove(change) || (!expected && isFolder(wanted));
    return [...endsOf(change), ...(change.database ? databaseFiles(change.database, () => true) : [])].some(
      (end) => isAtOrUnder(end, chosen) || (leadsThere && onTheWay.has(end)),
    );
  };
  const group = withTheirMoves(due.filter(isChosen), due);
  // A file that a move replaced comes back with it.
  const vacated = new Set([...group].flatMap((change) => (change.to ? endsOf(change) : [])));
  return due.filter((change) => group.has(change) || vacated.has(change.original));
}
