// A snapshot sees what changed while a command ran, and not who changed it. This tells the run's work from that of others.

import { dirname } from 'node:path';
import { writersOf } from '../../core/processes.ts';
import { workInOtherTrees } from '../git/working-trees.ts';
import { type Change, endsOf, isFolderTime, type Snapshot } from '../runs/record.ts';
import type { Baseline, Run } from '../runs/run.ts';
import { fileSystemTime, secondsSince } from '../runs/time.ts';
import { isSameThing, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { isStartOf } from '../storage/objects.ts';
import { CLAIM, claimsOf } from './claims.ts';
import { markOverlaps } from './other-runs.ts';

/** The coarsest that a file system keeps its times. */
const TIME_STEP_MS = 2000;

function markDated(changes: Change[], { roots, savedAt }: Baseline): void {
  const named = new Set(
    roots.filter(({ reach, around, guessed }) => reach === 'entry' && !around && !guessed).map(({ path }) => path),
  );
  const busy = new Set(changes.flatMap(endsOf).map(dirname));
  const [start, end] = [savedAt - TIME_STEP_MS, fileSystemTime() + TIME_STEP_MS];
  for (const change of changes.filter(isFolderTime)) {
    const time = (change.after?.mtime ?? 0) / 1000;
    if (time < start || time > end || (named.has(change.original) && !busy.has(change.original))) change.dated = true;
  }
}

/** macOS moves a file's time of birth back along with its other times, so there it proves nothing. */
function markMovedIn(changes: readonly Change[], { savedAt }: Baseline): void {
  const known = new Set(changes.map(({ before }) => before?.inode));
  for (const change of process.platform === 'linux' ? changes : []) {
    const { after, to } = change;
    if (!after?.born || to || kindOf(after) !== 'file' || after.links > 1 || known.has(after.inode)) continue;
    if (after.born / 1000 < Math.floor(savedAt)) change.movedIn = true;
  }
}

/** Only that much can be put down to a process that has the file open. Anything else is the run's doing. */
function hasOnlyGrown({ before, after, database }: Change): boolean {
  if (!before || !after) return true;
  if (database !== undefined || !isSameThing(before, after) || after.size <= before.size) return false;
  return before.mode === after.mode && (!before.content || !after.saved || isStartOf(before, after));
}

interface Circumstances {
  longRunSeconds: number;
  /** Nobody has said that its command ended, so it may never have run, or have ended long ago. */
  endIsUnknown: boolean;
  /** What was recorded when it was last compared. */
  earlier: readonly Change[];
}

function markDoubts(
  changes: readonly Change[],
  run: Run,
  { longRunSeconds, endIsUnknown, earlier }: Circumstances,
): void {
  const seconds = secondsSince(run.started);
  // The person is at work again once the turn is over, or the prompt is back. Bringing back a deleted file cannot lose that work.
  const { caller, state } = run;
  const isPersonBack = caller.kind === 'agent' ? caller.progress === 'turn ended' : state === 'background';
  const known = new Map(earlier.map((change) => [change.original, change]));
  for (const change of changes) {
    const last = known.get(change.original);
    const isLate = seconds > longRunSeconds || (isPersonBack && change.after !== undefined);
    const isGuessed = change.claim === CLAIM.guessed;
    if (isGuessed && (last && sameEntry(last.after, change.after) ? last.maybeYours : isLate)) change.maybeYours = true;
    else if (isGuessed || endIsUnknown) change.unexplained = true;
  }
}

/** Marks the changes that may not be the run's, and sets aside those that surely are not. */
export function attributed(
  changes: Change[],
  run: Run,
  baseline: Baseline,
  circumstances: Circumstances,
): Pick<Snapshot, 'files' | 'others'> {
  markDated(changes, baseline);
  markMovedIn(changes, baseline);
  const claims = claimsOf(baseline.roots);
  const own = changes.filter((change) => !isFolderTime(change));
  for (const change of own) {
    const claim = Math.max(CLAIM.guessed, ...[...endsOf(change), change.database ?? change.original].map(claims));
    if (claim < CLAIM.named) change.claim = claim;
  }
  markDoubts(own, run, circumstances);

  const others = new Map<Change, string>();
  const grown = own.filter(
    (change) => change.claim !== undefined && kindOf(change.after) === 'file' && !change.to && hasOnlyGrown(change),
  );
  const writers = writersOf(grown.map(({ original }) => original));
  for (const change of grown) {
    const writer = change.database === undefined ? writers.get(change.original) : undefined;
    if (writer) others.set(change, `${writer.name} has it open for writing`);
  }
  const { theirs, objects } = workInOtherTrees(own, baseline.roots);
  for (const change of theirs) others.set(change, 'it belongs to another working tree');
  markOverlaps(own, run, others, changes);
  const leftOut = new Set([...others.keys(), ...objects]);
  return {
    files: changes.filter((change) => !leftOut.has(change)),
    others: [...others].map(([{ original }, why]) => ({ path: original, why })),
  };
}
