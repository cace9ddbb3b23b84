// A snapshot sees what changed while a command ran, and not who changed it. This tells the run's work from that of others.

import { basename, dirname } from 'node:path';
import { isAgent } from '../../core/authors.ts';
import { append } from '../../core/lists.ts';
import { ancestors } from '../../core/paths.ts';
import { writersOf } from '../../core/processes.ts';
import { mayMatch } from '../../effects/shell/glob.ts';
import { workInOtherTrees } from '../git/working-trees.ts';
import { type HistoryRow, rowsSince, shortId } from '../history/history.ts';
import { loadSnapshot } from '../runs/load.ts';
import { loadRun, pendingRuns } from '../runs/pending.ts';
import { type Change, endsOf, isFolderTime, manifestPath, type Snapshot } from '../runs/record.ts';
import type { Baseline, Run } from '../runs/run.ts';
import { fileSystemTime, secondsSince } from '../runs/time.ts';
import { type FileState, isFolder, isSameThing, isUnsaved, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { entriesIn, type Manifest, readManifest } from '../snapshot/manifest.ts';
import type { Root } from '../snapshot/scope.ts';
import { isStartOf } from '../storage/objects.ts';
import { changeOf } from './compare.ts';
import { followsFrom } from './known.ts';

const CLAIM = { none: -1, guessed: 0, area: 1, named: 2 };
/** The coarsest that a file system keeps its times. */
const TIME_STEP_MS = 2000;

type Claims = (path: string) => number;

/** How well a run's roots explain a change at a path. */
function claimsOf(roots: readonly Root[]): Claims {
  const byPath = new Map<string, Root[]>();
  for (const root of roots) if (!root.around) append(byPath, root.path, root);
  const claimOf = ({ path: top, reach, guessed, pattern }: Root, path: string): number => {
    if (reach === 'entry' && path !== top) return CLAIM.none;
    const [name = ''] = path.slice(top.length + 1).split('/', 1);
    if (guessed || (pattern !== undefined && !mayMatch(pattern)(name))) return CLAIM.guessed;
    return reach === 'area' ? CLAIM.area : CLAIM.named;
  };
  return (path) =>
    Math.max(
      CLAIM.none,
      ...[path, ...ancestors(path)].flatMap((top) => byPath.get(top) ?? []).map((root) => claimOf(root, path)),
    );
}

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
  let manifest: Manifest | undefined;
  const listings = new Map<string, Map<string, FileState>>();
  const hasSaved = ({ original, before }: Change): boolean => {
    manifest ??= readManifest(manifestPath(row.id));
    const folder = dirname(original);
    if (!listings.has(folder)) listings.set(folder, entriesIn(manifest?.get(folder)));
    return sameEntry(listings.get(folder)?.get(basename(original)), before);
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

/** Sets aside what a run that names the path has done, and marks what such a run may have done. */
function markOverlaps(own: readonly Change[], run: Run, others: Map<Change, string>, all: readonly Change[]): void {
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
