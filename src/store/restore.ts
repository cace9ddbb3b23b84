// Carries out a restoration. Each step leaves every file whole, either on disk or in the store, so it can be cut short.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  constants,
  lchownSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { DriftError, orUndefined } from '../core/errors.ts';
import { childPath, native } from '../core/names.ts';
import { ancestors } from '../core/paths.ts';
import { listed } from '../core/words.ts';
import { describe, type Entry, kindOf, sameContent } from './entry.ts';
import { type Snapshot, saveSnapshot } from './record.ts';
import { draftName, type Move, type Restoration, type RestoreOptions } from './restoration.ts';
import { readSaved, StoreWriter, withFile } from './store.ts';

const needsContent = ({ current, wanted }: Move): boolean =>
  wanted !== undefined && !(current && sameContent(current, wanted));

export function assertContentIsThere(moves: readonly Move[]): void {
  const missing = moves.filter(
    (move) => needsContent(move) && kindOf(move.wanted) === 'file' && !move.twin && !readSaved(move.wanted as Entry),
  );
  if (missing.length === 0) return;
  throw new DriftError(
    `The saved copy of ${listed(missing.map(({ path }) => path))} is missing or damaged, so nothing was touched.`,
    'Other paths can be restored with --only PATH.',
  );
}

/** Saves what is about to be removed or overwritten, as the other side of its change. */
function keepCurrent(moves: readonly Move[], { direction, largestKept }: RestoreOptions, resumed: boolean): void {
  const writer = new StoreWriter();
  const side = direction === 'undo' ? 'after' : 'before';
  const twins = new Set(moves.map(({ twin }) => twin));
  for (const { change, path, current, wanted } of moves) {
    const recorded = change[side];
    // What a cut-short restore left half done is not worth more than the copy made before it began.
    if (resumed || (kindOf(current) === 'folder' && kindOf(recorded) === 'folder')) continue;
    if (!current || kindOf(current) !== 'file') {
      change[side] = current;
      continue;
    }
    const copy = [recorded, wanted].find((other) => other?.saved && sameContent(current, other) && readSaved(other));
    const saves = !copy && current.size <= largestKept && !twins.has(path);
    change[side] = copy
      ? { ...current, content: copy.content, saved: copy.saved }
      : ((saves ? writer.save(path) : undefined) ?? { ...current, content: undefined });
  }
  writer.close();
}

function setTime(path: string, microseconds: number): void {
  // The half keeps rounding from landing one microsecond short. Only as a string may the number be negative.
  lutimesSync(native(path), new Date(), String((microseconds + (microseconds < 0 ? 0 : 0.5)) / 1e6));
}

function setAttributes(path: string, entry: Entry): void {
  const now = describe(path);
  if (now?.uid !== entry.uid || now.gid !== entry.gid)
    orUndefined(() => lchownSync(native(path), entry.uid, entry.gid));
  if (kindOf(now) !== 'link' && describe(path)?.mode !== entry.mode) chmodSync(native(path), entry.mode & 0o7777);
  // Only its owner may set the time of a shared folder such as /tmp.
  if (kindOf(now) === 'folder') orUndefined(() => setTime(path, entry.mtime));
  else setTime(path, entry.mtime);
}

function writeContent(path: string, entry: Entry, flags: number): void {
  const whole = withFile(path, constants.O_WRONLY | constants.O_NOFOLLOW | flags, (file) =>
    readSaved(entry, (piece) => writeFileSync(file, piece)),
  );
  if (!whole) throw new Error(`the saved copy of ${path} is damaged`);
}

/** `sibling` is a restored file that was a hard link to this one. */
function put(
  { path, current, wanted, twin }: Move & { wanted: Entry },
  draft: string,
  sibling: string | undefined,
): void {
  const kind = kindOf(wanted);
  const isSameFile = kind === 'file' && kindOf(current) === 'file' && current?.inode === wanted.inode;
  if (isSameFile && current.links > 1 && wanted.links > 1 && !twin) {
    // Writing in place is what restores the file's other names too.
    if (!(current.mode & 0o200)) chmodSync(native(path), current.mode | 0o200);
    writeContent(path, wanted, constants.O_TRUNC);
    setAttributes(path, wanted);
    return;
  }
  try {
    const source = twin ?? sibling;
    if (source) linkSync(native(source), native(draft));
    else if (kind === 'link') symlinkSync(native(wanted.content ?? ''), native(draft));
    else if (kind === 'fifo') execFileSync('mkfifo', [draft]);
    else writeContent(draft, wanted, constants.O_CREAT | constants.O_EXCL);
    setAttributes(draft, wanted);
    renameSync(native(draft), native(path));
  } catch (error) {
    rmSync(native(draft), { force: true });
    throw error;
  }
}

function remove({ path, current }: Move): void {
  (kindOf(current) === 'folder' ? rmdirSync : unlinkSync)(native(path));
}

function apply(moves: readonly Move[], id: string): void {
  const byPath = new Map(moves.map((move) => [move.path, move]));
  const isFolder = (entry: Entry | undefined): boolean => kindOf(entry) === 'folder';
  const draftIn = (folder: string): string => childPath(folder, draftName(id));

  // Folders are opened for writing, and afterwards given the mode and time that they should have.
  const folders = new Map<string, Entry | undefined>();
  for (const folder of new Set(
    moves.filter((move) => needsContent(move) || !move.wanted).map(({ path }) => dirname(path)),
  )) {
    const isReal = [folder, ...ancestors(folder)].every(
      (path) => !byPath.has(path) || isFolder(byPath.get(path)?.current),
    );
    const entry = isReal ? describe(folder) : undefined;
    if (!entry) continue;
    if ((entry.mode & 0o700) !== 0o700 && entry.uid === process.getuid?.())
      chmodSync(native(folder), entry.mode | 0o700);
    rmSync(native(draftIn(folder)), { force: true });
    folders.set(folder, entry);
  }

  const changesKind = ({ current, wanted }: Move): boolean =>
    current !== undefined && wanted !== undefined && isFolder(current) !== isFolder(wanted);
  const inTheWay = (move: Move): boolean =>
    changesKind(move) ||
    ancestors(move.path).some((folder) => byPath.has(folder) && changesKind(byPath.get(folder) as Move));
  const removals = moves.filter((move) => move.current && (!move.wanted || changesKind(move))).reverse();
  const early = new Set(removals.filter(inTheWay));
  for (const move of early) remove(move);

  const restoredInodes = new Map<string, string>();
  for (const move of moves) {
    const { path, wanted } = move;
    if (!wanted) continue;
    if (isFolder(wanted)) mkdirSync(native(path), { recursive: true, mode: 0o700 });
    else if (!needsContent(move)) setAttributes(path, wanted);
    else {
      if (!folders.has(dirname(path))) mkdirSync(native(dirname(path)), { recursive: true });
      const identity = `${wanted.inode} ${wanted.content}`;
      put({ ...move, wanted }, draftIn(dirname(path)), restoredInodes.get(identity));
      if (wanted.links > 1) restoredInodes.set(identity, path);
    }
  }
  // Removals come last, so that a renamed file is never absent under both of its names.
  for (const move of removals) if (!early.has(move)) remove(move);

  for (const { path, wanted } of moves)
    if (folders.has(path) || isFolder(wanted)) folders.set(path, isFolder(wanted) ? wanted : undefined);
  for (const [folder, entry] of [...folders].sort(([a], [b]) => b.length - a.length))
    if (entry) setAttributes(folder, entry);
}

export function restore(snapshot: Snapshot, { moves, settled }: Restoration, options: RestoreOptions): void {
  assertContentIsThere(moves);
  keepCurrent(moves, options, snapshot.restoring !== undefined && !options.force);
  snapshot.restoring = options.direction;
  saveSnapshot(snapshot);
  apply(moves, snapshot.id);
  for (const change of [...settled, ...moves.map((move) => move.change)]) change.undone = options.direction === 'undo';
  snapshot.restoring = undefined;
  snapshot.restored = new Date().toISOString();
  saveSnapshot(snapshot);
}
