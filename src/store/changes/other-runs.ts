// Runs that went on at the same time have each seen some of the others' changes.

import { isAgent } from '../../core/authors.ts';
import { type HistoryRow, rowsSince, shortId } from '../history/history.ts';
import { loadSnapshot } from '../runs/load.ts';
import { loadRun, pendingRuns } from '../runs/pending.ts';
import { type Change, endsOf, manifestPath, type Snapshot } from '../runs/record.ts';
import type { Baseline, Run } from '../runs/run.ts';
import { isFolder, isUnsaved, sameEntry } from '../snapshot/file-state.ts';
import { readManifest, statesIn } from '../snapshot/manifest.ts';
import { CLAIM, type Claims, claimsOf } from './claims.ts';
import { changeOf } from './compare.ts';
import { followsFrom } from './known.ts';

interface OtherRun {
  id: string;
  row: HistoryRow | undefined;
  claims: Claims;
  /** Whether it is known to have run, and has saved the path just as this change found it. */
  hasSaved(change: Change): boolean;
  /** All that it changed, once its record is final. */
  final?: readonly Change[] | undefined;
}

function pendingAsOther({ row, caller }: Run, { roots }: Baseline): OtherRun {
  const isWaiting = caller.kind === 'agent' && caller.progress === 'waiting';
  let savedAt: ReturnType<typeof statesIn> | undefined;
  const hasSaved = ({ original, before }: Change): boolean => {
    savedAt ??= statesIn(readManifest(manifestPath(row.id)));
    return sameEntry(savedAt(original), before);
  };
  return { id: row.id, row, claims: claimsOf(roots), hasSaved: (change) => !isWaiting && hasSaved(change) };
}

function recordedAsOther({ id, row, files }: Snapshot): OtherRun {
  const standing = files.filter(({ undone }) => !undone);
  const made = new Map(standing.flatMap((change) => endsOf(change).map((path) => [path, change.claim ?? CLAIM.named])));
  const saved = new Map(standing.filter(({ before }) => before).map(({ original, before }) => [original, before]));
  return {
    id,
    row,
    final: loadRun(id) ? undefined : standing,
    claims: (path) => made.get(path) ?? CLAIM.none,
    hasSaved: ({ original, before }) => sameEntry(saved.get(original), before),
  };
}

/** The runs that are going on, and those that ended after this one began. */
function overlapping({ row: { id: own }, historyBytes }: Run): OtherRun[] {
  const running = pendingRuns().flatMap((run) =>
    run.baseline && (run.state === 'running' || run.state === 'ended') ? pendingAsOther(run, run.baseline) : [],
  );
  const ended = rowsSince(historyBytes).flatMap(({ snapshot_id: id }) => {
    const snapshot = id && !running.some((run) => run.id === id) ? loadSnapshot(id) : undefined;
    return snapshot ? recordedAsOther(snapshot) : [];
  });
  return [...running, ...ended].filter(({ id }) => id !== own);
}

/** Sets aside what a run that names the path has done, and marks what such a run may have done. */
export function markOverlaps(
  own: readonly Change[],
  run: Run,
  others: Map<Change, string>,
  all: readonly Change[],
): void {
  const { by, turn } = run.row;
  const runs = own.length > 0 ? overlapping(run) : [];
  // Calls of one turn are undone together, so each needs all that it saw.
  const siblings = runs.filter(({ row }) => isAgent(by) && row?.by === by && row.turn === turn);
  const strangers = runs.filter((other) => !siblings.includes(other));
  const theirs = strangers.flatMap(({ final = [] }) => final);
  const isAllTheirs = followsFrom(theirs);
  const lastStates = new Map(theirs.map(({ original, to, after }) => [original, to ? undefined : after]));
  const hasChangesInside = (move: Change): boolean =>
    all.some(({ original }) => endsOf(move).some((end) => original.startsWith(`${end}/`)));
  for (const change of own) {
    const mine = change.claim ?? CLAIM.named;
    const claimOf = ({ claims }: OtherRun): number => Math.max(...endsOf(change).map(claims));
    // What lies in a moved folder is recorded by way of that move, so the move cannot be set aside.
    const isSeparable =
      change.database === undefined && (!change.to || !isFolder(change.before) || !hasChangesInside(change));
    const authorAmong = (some: readonly OtherRun[]): OtherRun | undefined =>
      some.find((other) => mine === CLAIM.guessed && claimOf(other) > mine && isSeparable && other.hasSaved(change));
    let rivals = strangers.filter((other) => claimOf(other) >= mine);
    let author = authorAmong(rivals);
    if (author?.final && !isAllTheirs(change)) {
      // It has changed again since they left it, and that part is this run's.
      const left = change.to ? undefined : lastStates.get(change.original);
      if (left && !isUnsaved(left)) {
        Object.assign(change, changeOf(change.original, { ...left, held: undefined }, change.after));
        rivals = rivals.filter(({ final }) => !final);
      }
      author = authorAmong(rivals.filter(({ final }) => !final));
    }
    if (author) others.set(change, `the run ${shortId(author.id)} changed it`);
    else change.disputed = (rivals.at(-1) ?? siblings.find((other) => claimOf(other) > CLAIM.none))?.id;
  }
}
