// Carries out a restoration. At every moment each file is whole on disk or in the store, so it can be cut short.
import { chmodSync, mkdirSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { DriftError, orUndefined } from '../../core/errors.ts';
import { childPath, native } from '../../core/file-names.ts';
import { ancestors } from '../../core/paths.ts';
import { listed } from '../../core/words.ts';
import { byPath } from '../changes/compare.ts';
import { type Snapshot, saveSnapshot } from '../runs/record.ts';
import type { Access } from '../snapshot/access.ts';
import { describe, type FileState, isFolder, kindOf, sameContent } from '../snapshot/file-state.ts';
import { hold, releaseUnneeded } from '../storage/hard-links.ts';
import { LARGEST_PACKED_BYTES, readSaved, StoreWriter } from '../storage/objects.ts';
import { isHalfRestored, keepsContent } from './conflicts.ts';
import { draftName, type Restoration, type RestoreOptions } from './plan.ts';
import { changesKind, Relocation, type RestoreStep, removes, startingSide } from './steps.ts';
import { put, rename, setAttributes } from './write-file.ts';

/** A larger file is set aside by a link and replaced, though it loses its extended attributes that way. */
const LARGEST_REWRITTEN_BYTES = 100_000_000;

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
function kept(step: RestoreStep & { current: FileState }, id: string, writer: StoreWriter): FileState {
  const { from, current, expected, wanted, change } = step;
  const copy = [expected, wanted].find((other) => other?.saved && sameContent(current, other) && readSaved(other));
  if (copy) return { ...current, content: copy.content, saved: copy.saved };
  if (change.intact && keepsContent(step)) return { ...current, content: undefined };
  const isLarge = current.size > (removes(step) ? LARGEST_PACKED_BYTES : LARGEST_REWRITTEN_BYTES);
  const links = expected?.held || (isLarge && current.links === 1 && !keepsContent(step));
  const held = links ? orUndefined(() => hold(id, from, current.inode)) : undefined;
  const entry = held ? { ...current, held } : writer.save(from);
  if (entry) return { ...entry, mode: current.mode };
  throw new DriftError(
    `${from} cannot be read, so it could not be kept, and nothing was touched.`,
    'Move it away, and try again.',
  );
}

/** Records what is about to be removed or overwritten, as the other side of its change. */
function keepCurrent(
  snapshot: Snapshot,
  steps: readonly RestoreStep[],
  { direction }: RestoreOptions,
  access: Access,
): void {
  const writer = new StoreWriter();
  const side = startingSide(direction);
  const sides = steps.map((step): FileState | undefined => {
    const { current, expected } = step;
    // What a cut-short restore left half done is worth less than the copy made before it began.
    if (snapshot.restoring && isHalfRestored(step)) return expected;
    if (isFolder(current) && isFolder(expected))
      return { ...(current as FileState), mode: expected?.mode ?? 0, mtime: expected?.mtime ?? 0 };
    if (!current || kindOf(current) !== 'file') return current;
    access.open(step.from, current);
    return kept({ ...step, current }, snapshot.id, writer);
  });
  writer.close();
  const known = new Set(snapshot.files);
  for (const [index, { change, path }] of steps.entries()) {
    change[side] = sides[index];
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
    const isReady =
      isSteady(dirname(path)) &&
      isFolder(orUndefined(() => describe(dirname(path)))) &&
      !orUndefined(() => describe(path));
    change.parked = isReady
      ? undefined
      : childPath(ancestors(from).find(isSteady) ?? '/', `${draftName(id)}.${process.pid}.${index}`);
  }
}

/** Opens the folders that are worked in for writing. Returns them as they were, by the paths that they will have. */
function openFolders(steps: readonly RestoreStep[], id: string): Map<string, FileState> {
  const relocation = new Relocation(steps);
  const going = new Set(steps.filter(removes).map(({ from }) => from));
  const places = steps
    .filter((step) => step.renames || !keepsContent(step))
    .flatMap(({ from, path, current, wanted, renames, change }) => [
      current && dirname(from),
      wanted && relocation.whereNow(dirname(path)),
      change.parked && dirname(change.parked),
      // A folder that gets another parent is written to, for its `..`.
      renames && isFolder(current) ? from : undefined,
    ]);
  const folders = new Map<string, FileState>();
  for (const folder of [...new Set(places)].flatMap((place) => place || []).sort()) {
    const entry = orUndefined(() => describe(folder));
    if (!entry || !isFolder(entry)) continue;
    if ((entry.mode & 0o700) !== 0o700 && entry.uid === process.getuid?.())
      chmodSync(native(folder), entry.mode | 0o700);
    rmSync(native(childPath(folder, draftName(id))), { force: true });
    if (!going.has(folder)) folders.set(relocation.whereThen(folder), entry);
  }
  return folders;
}

function apply(
  steps: readonly RestoreStep[],
  { id }: Snapshot,
  side: 'before' | 'after',
  locked: ReadonlyMap<string, number>,
): void {
  const relocation = new Relocation(steps);
  const folders = openFolders(steps, id);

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
    } else if (keepsContent(step)) setAttributes(path, wanted);
    else {
      // A file that a link now keeps must stay as it is.
      const rewritable = change[side]?.held ? undefined : current;
      put({
        path,
        wanted,
        rewritable,
        draft: childPath(dirname(path), draftName(id)),
        sibling: restoredInodes.get(identity),
      });
    }
    if (wanted.links > 1 && wanted.content && kindOf(wanted) === 'file') restoredInodes.set(identity, path);
  }

  const placed = new Set(steps.map(({ path }) => path));
  for (const [from, mode] of locked) {
    const path = relocation.whereThen(from);
    const entry = placed.has(path) ? undefined : (folders.get(path) ?? orUndefined(() => describe(path)));
    if (entry) folders.set(path, { ...entry, mode });
  }
  for (const [folder, entry] of [...folders].sort(([a], [b]) => b.length - a.length)) setAttributes(folder, entry);
}

/** `access` has opened what the plan had to see into. */
export function restore(
  snapshot: Snapshot,
  { steps, settled }: Restoration,
  options: RestoreOptions,
  access: Access,
): void {
  assertContentIsThere(steps);
  try {
    keepCurrent(snapshot, steps, options, access);
    chooseParking(steps, snapshot.id);
    saveSnapshot({ ...snapshot, restoring: options.direction });
  } catch (error) {
    if (!snapshot.restoring) releaseUnneeded(snapshot);
    throw error;
  }
  apply(steps, snapshot, startingSide(options.direction), access.handOver());
  for (const change of [...settled, ...steps.map((step) => step.change)])
    Object.assign(change, { undone: options.direction === 'undo', parked: undefined });
  snapshot.restoring = undefined;
  saveSnapshot(snapshot);
  releaseUnneeded(snapshot);
}
