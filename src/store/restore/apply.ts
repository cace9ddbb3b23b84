// Carries out a restoration. At every moment each file is whole on disk or in the store, so it can be cut short.

import { chmodSync, mkdirSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { DriftError } from '../../core/errors.ts';
import { childPath, native } from '../../core/file-names.ts';
import { ancestors } from '../../core/paths.ts';
import { listed } from '../../core/words.ts';
import { byPath } from '../changes/compare.ts';
import { announceRestore } from '../changes/restores.ts';
import { type Change, draftName, isRestoring, type Snapshot, saveSnapshot, type Unlocked } from '../runs/record.ts';
import type { Access } from '../snapshot/access.ts';
import type { Located } from '../snapshot/attributes.ts';
import { hasAcl, readAttributes, writeAttributes } from '../snapshot/attributes.ts';
import {
  type FileState,
  isFolder,
  isSameThing,
  kindOf,
  sameAttributes,
  sameContent,
  sameEntry,
  stateAt,
} from '../snapshot/file-state.ts';
import type { Linker } from '../storage/hard-links.ts';
import { goneSide, keptByLink, linkerFor, releaseUnneeded } from '../storage/hard-links.ts';
import { hashFile, readSaved, StoreWriter } from '../storage/objects.ts';
import { noteGrowth } from '../storage/usage.ts';
import { isHalfRestored, keepsContent } from './conflicts.ts';
import type { Restoration, RestoreOptions } from './plan.ts';
import { changesKind, Relocation, type RestoreStep, removes, startingSide } from './steps.ts';
import { canRewrite, put, rename, setModeAndTime, setOwner } from './write-file.ts';

export function assertContentIsThere(steps: readonly RestoreStep[]): void {
  const missing = steps.filter(
    (step) => kindOf(step.wanted) === 'file' && !keepsContent(step) && !readSaved(step.wanted as FileState),
  );
  if (missing.length === 0) return;
  throw new DriftError(
    `The saved copy of ${listed(missing.map(({ path }) => path))} is missing or damaged, so nothing was touched.`,
    'Other paths can be restored with --only PATH.',
  );
}

/** The file as it is now, with a way to get its content back. No budget applies. */
function kept(step: RestoreStep & { current: FileState }, link: Linker, writer: StoreWriter): FileState {
  const { from, current, expected, wanted, change } = step;
  if (change.intact && keepsContent(step)) return { ...current, content: undefined };
  const copy = [expected, wanted].find(
    (other) => other?.saved && sameContent(current, other) && readSaved({ ...other, held: undefined }),
  );
  const state = copy ? { ...current, content: copy.content, saved: copy.saved } : current;
  // A file that loses its name comes back as the same file. One with other names would seem to have a name too many.
  const losesName = !keepsContent(step) && !canRewrite(from, current, wanted);
  const held = losesName && (current.links === 1 || expected?.held) ? link(from, current.inode) : undefined;
  if (held) return keptByLink(state, held);
  const entry = copy ? state : writer.save(from);
  if (entry) return { ...entry, mode: current.mode };
  throw new DriftError(
    `${from} cannot be read, so it could not be kept, and nothing was touched.`,
    'Move it away, and try again.',
  );
}

/** The inode stays, and the run has not changed its extended attributes, so any that were set since stay too. */
function keepsAttributes(step: RestoreStep): boolean {
  const { from, current, expected, wanted } = step;
  const stays = keepsContent(step) || canRewrite(from, current, wanted);
  return stays && sameAttributes(expected, wanted) && isSameThing(current, wanted);
}

/** Records what is about to be removed or overwritten, as the other side of its change. */
function keepCurrent(
  snapshot: Snapshot,
  steps: readonly RestoreStep[],
  { direction }: RestoreOptions,
  access: Access,
): void {
  const [writer, link] = [new StoreWriter(), linkerFor(snapshot.id)];
  const read: Located[] = [];
  const side = startingSide(direction);
  const sides = steps.map((step): FileState | undefined => {
    const { current, expected } = step;
    // What a cut-short restore left half done is worth less than the copy made before it began.
    if (isRestoring(snapshot) && isHalfRestored(step)) return expected;
    if (!current) return undefined;
    if (kindOf(current) === 'file') access.open(step.from, current);
    const state =
      kindOf(current) === 'file'
        ? kept({ ...step, current }, link, writer)
        : {
            ...current,
            ...(isFolder(current) && isFolder(expected) && { mode: expected?.mode, mtime: expected?.mtime }),
          };
    if (keepsAttributes(step)) state.attributes = expected?.attributes;
    else read.push([step.from, state]);
    return state;
  });
  readAttributes(read);
  writer.close();
  const known = new Set(snapshot.files);
  for (const [index, { change, path, wanted, unmerged }] of steps.entries()) {
    change[side] = sides[index];
    if (unmerged) Object.assign(change, { before: wanted, unmerged: change.unmerged ?? unmerged });
    // What was moved has gone since, so this step only brings something back.
    if (!change[side]) Object.assign(change, { original: path, to: undefined, rides: undefined });
    if (!known.has(change)) snapshot.files.push(change);
  }
  if (known.size < snapshot.files.length) snapshot.files.sort(byPath);
}

/** A thing whose new place is not ready waits beside its old one, in a folder that stays where it is. */
function chooseParking(steps: readonly RestoreStep[], id: string): void {
  const relocation = new Relocation(steps);
  const placed = new Set(
    steps
      .filter(({ renames, wanted, current }) => renames || (isFolder(wanted) && !isFolder(current)))
      .map(({ path }) => path),
  );
  const isSteady = (folder: string): boolean =>
    [folder, ...ancestors(folder)].every((path) => !relocation.leaves(path) && !placed.has(path));
  for (const [index, { change, from, path, renames }] of steps.entries()) {
    if (!renames || change.parked === from) continue;
    const isReady = isSteady(dirname(path)) && isFolder(stateAt(dirname(path))) && !stateAt(path);
    change.parked = isReady
      ? undefined
      : childPath(ancestors(from).find(isSteady) ?? '/', `${draftName(id)}.${process.pid}.${index}`);
  }
}

/** The folders that the steps write to, outermost first. */
function foldersWorkedIn(steps: readonly RestoreStep[]): string[] {
  const relocation = new Relocation(steps);
  const places = steps
    .filter((step) => step.renames || !keepsContent(step))
    .flatMap(({ from, path, current, wanted, renames, change }) => [
      current && dirname(from),
      wanted && relocation.whereNow(dirname(path)),
      change.parked && dirname(change.parked),
      // A folder that gets another parent is written to, for its `..`.
      renames && isFolder(current) ? from : undefined,
    ]);
  return [...new Set(places)].flatMap((place) => place || []).sort();
}

const isLocked = ({ mode, uid }: FileState): boolean => (mode & 0o700) !== 0o700 && uid === process.getuid?.();

/** What this restore unlocks, and what one that was cut short has left unlocked. The record keeps it until the end. */
function unlockedBy(steps: readonly RestoreStep[], { unlocked = [] }: Snapshot, access: Access): Unlocked[] {
  const relocation = new Relocation(steps);
  const earlier = unlocked.flatMap(({ paths, inode, mode }) => paths.map((path) => ({ path, inode, mode })));
  const own = [...new Set([...access.realModes.keys(), ...foldersWorkedIn(steps), ...earlier.map(({ path }) => path)])];
  return own.flatMap((path) => {
    const entry = stateAt(path);
    const left = earlier.find((other) => other.path === path && other.inode === entry?.inode);
    const mode =
      left?.mode ?? access.realModes.get(path) ?? (isFolder(entry) && entry && isLocked(entry) && entry.mode);
    return entry && mode ? { paths: [path, relocation.whereThen(path)], inode: entry.inode, mode } : [];
  });
}

/** Opens the folders that are worked in for writing. Returns them as they were, by the paths that they will have. */
function openFolders(steps: readonly RestoreStep[], id: string): Map<string, FileState> {
  const relocation = new Relocation(steps);
  const going = new Set(steps.filter(removes).map(({ from }) => from));
  const folders = new Map<string, FileState>();
  for (const folder of foldersWorkedIn(steps)) {
    const entry = stateAt(folder);
    if (!entry || !isFolder(entry)) continue;
    if (isLocked(entry)) chmodSync(native(folder), entry.mode | 0o700);
    rmSync(native(childPath(folder, draftName(id))), { force: true });
    if (!going.has(folder)) folders.set(relocation.whereThen(folder), entry);
  }
  return folders;
}

/** The file that the run made a hard link to, if it is still as it was. */
function hardLinkSource({ linkTo }: Change, wanted: FileState): string | undefined {
  const state = linkTo === undefined ? undefined : stateAt(linkTo);
  return linkTo && state && sameEntry({ ...state, content: hashFile(linkTo) }, wanted) ? linkTo : undefined;
}

function apply(steps: readonly RestoreStep[], { id, unlocked = [] }: Snapshot, side: 'before' | 'after'): string[] {
  const needAttributes = steps.flatMap((step): Located[] =>
    step.wanted && !keepsAttributes(step) ? [[step.path, step.wanted]] : [],
  );
  const folders = openFolders(steps, id);
  const files = new Map<string, FileState>();

  // First all that has to leave its place does, from the deepest up.
  for (const step of steps.toSorted((a, b) => b.from.length - a.from.length)) {
    const { change, from, path, current, renames } = step;
    if (renames && from !== change.parked) rename(from, change.parked ?? path);
    else if (!renames && removes(step)) (isFolder(current) ? rmdirSync : unlinkSync)(native(from));
  }

  const restoredInodes = new Map<string, string>();
  for (const step of steps.toSorted((a, b) => a.path.length - b.path.length)) {
    const { change, path, wanted, renames } = step;
    if (!wanted) continue;
    const current = changesKind(step) ? undefined : step.current;
    if (!current || (renames && change.parked)) mkdirSync(native(dirname(path)), { recursive: true });
    if (renames && change.parked) rename(change.parked, path);
    const identity = [wanted.inode, wanted.content, wanted.mode, wanted.mtime].join(' ');
    if (isFolder(wanted)) {
      if (!current) mkdirSync(native(path), { recursive: true, mode: 0o700 });
      folders.set(path, wanted);
    } else files.set(path, wanted);
    if (!isFolder(wanted) && !keepsContent(step)) {
      const target = side === 'before' ? hardLinkSource(change, wanted) : undefined;
      // A file that a link now keeps must stay as it is.
      const rewritable = change[side]?.held || target ? undefined : current;
      put({
        path,
        wanted,
        rewritable,
        draft: childPath(dirname(path), draftName(id)),
        sibling: restoredInodes.get(identity) ?? target,
      });
    }
    if (wanted.links > 1 && wanted.content && kindOf(wanted) === 'file') restoredInodes.set(identity, path);
  }

  const placed = new Set(steps.map(({ path }) => path));
  for (const { paths, inode, mode } of unlocked) {
    const path = paths[1];
    const entry = placed.has(path) ? undefined : (folders.get(path) ?? stateAt(path));
    if (entry?.inode === inode) folders.set(path, { ...entry, mode });
  }
  // A folder's mode may shut the way to what is in it, so the deepest come first.
  const all = [...files, ...[...folders].sort(([a], [b]) => b.length - a.length)];
  for (const [path, state] of all) setOwner(path, state);
  const failed = new Map(writeAttributes(needAttributes));
  for (const [path, state] of all) {
    // Without its ACL, the group's bits would give the group what they were only the limit of.
    setModeAndTime(path, failed.has(path) && hasAcl(state) ? { ...state, mode: state.mode & ~0o77 } : state);
  }
  return [...failed.keys()];
}

/** `access` has opened what the plan had to see into. Returns the paths whose extended attributes could not be set. */
export function restore(
  snapshot: Snapshot,
  { steps, settled }: Restoration,
  options: RestoreOptions,
  access: Access,
): string[] {
  assertContentIsThere(steps);
  try {
    keepCurrent(snapshot, steps, options, access);
    chooseParking(steps, snapshot.id);
    snapshot.unlocked = unlockedBy(steps, snapshot, access);
    announceRestore(snapshot.id);
    saveSnapshot({ ...snapshot, state: `${options.direction}ing` });
  } catch (error) {
    if (!isRestoring(snapshot)) releaseUnneeded(snapshot);
    throw error;
  }
  access.handOver();
  const inexact = apply(steps, snapshot, startingSide(options.direction));
  for (const change of [...settled, ...steps.map((step) => step.change)])
    Object.assign(change, { undone: options.direction === 'undo', parked: undefined });
  snapshot.state = 'done';
  snapshot.unlocked = undefined;
  saveSnapshot(snapshot);
  releaseUnneeded(snapshot);
  noteGrowth(steps.reduce((sum, { change }) => sum + (goneSide(change)?.held ? (goneSide(change)?.size ?? 0) : 0), 0));
  return inexact;
}
