// Snapshots of earlier formats, in today's.
import { join } from 'node:path';
import { orUndefined } from '../../core/errors.ts';
import { isWithin } from '../../core/paths.ts';
import { entryPath } from '../../effects/files/locate.ts';
import { byPath } from '../changes/compare.ts';
import { type Entries, Renames } from '../changes/renames.ts';
import { describe, type FileState, isFolder, isUnsaved, kindOf, sameEntry } from '../snapshot/file-state.ts';
import { StoreWriter } from '../storage/objects.ts';
import { type Change, FORMAT_VERSION, type Snapshot, snapshotPath } from './record.ts';

/** A copy that is missing. Restoring it fails the check of the store, before anything is touched. */
const MISSING: FileState = {
  mode: 0o100600,
  size: 1,
  mtime: 0,
  ctime: 0,
  inode: 0,
  uid: 0,
  gid: 0,
  links: 1,
  content: 'missing',
  saved: { object: 'missing', offset: 0 },
};

/**
 * The Python Drift kept plain copies of some files, with no record of how the run left them.
 * Whatever is at each path now counts as the run's result, and is kept for redo.
 */
function fromPython(snapshot: Snapshot): Snapshot {
  const folder = snapshotPath(snapshot.id);
  const writer = new StoreWriter();
  // Files from outside the home folder were copied by name alone, so a later one may have replaced an earlier.
  const lastUser = new Map(snapshot.files.map((file) => [file.snapshot, file.original]));
  const files = snapshot.files.map(({ original, snapshot: stored }): Change => {
    // The path is absolute, and the home folder may have moved since.
    const copy = join(folder, stored?.split(`/${snapshot.id}/`).at(-1) ?? '');
    const saved = isWithin(copy, folder) ? writer.save(copy) : undefined;
    const path = entryPath(original);
    const now = orUndefined(() => describe(path));
    const after = kindOf(now) === 'file' ? (writer.save(path) ?? now) : now;
    const before =
      saved && lastUser.get(stored) !== original
        ? { ...saved, content: undefined, saved: undefined }
        : (saved ?? MISSING);
    return {
      original: path,
      snapshot: stored,
      before: { ...before, uid: now?.uid ?? before.uid, gid: now?.gid ?? before.gid },
      after,
    };
  });
  writer.close();
  return {
    ...snapshot,
    version: FORMAT_VERSION,
    state: 'done',
    files: files.sort(byPath),
  };
}

/** Format 1 has a moved file as one that went and one that came. */
function withRenames(changes: readonly Change[]): Change[] {
  const [olds, news] = (['before', 'after'] as const).map(
    (side): Entries =>
      new Map(changes.flatMap(({ original, [side]: entry }) => (entry && !isFolder(entry) ? [[original, entry]] : []))),
  ) as [Entries, Entries];
  const pairs = [...new Renames(olds, news).to].filter(([from, to]) => sameEntry(olds.get(from), news.get(to)));
  const [targets, arrived] = [new Map(pairs), new Set(pairs.map(([, to]) => to))];
  return changes.flatMap((change) => {
    const { original, before } = change;
    const to = targets.get(original);
    const rest = {
      ...change,
      before: to ? undefined : before,
      after: arrived.has(original) ? undefined : change.after,
    };
    const move = to && before ? [{ ...change, to, after: news.get(to), intact: isUnsaved(before) }] : [];
    return [...move, ...(rest.before || rest.after ? [rest] : [])];
  });
}

export function upgraded(snapshot: Snapshot): Snapshot {
  if (snapshot.version === undefined) return fromPython(snapshot);
  if (snapshot.version > 1) return snapshot;
  const files = [true, false].flatMap((undone) =>
    withRenames(snapshot.files.filter((change) => Boolean(change.undone) === undone)),
  );
  return { ...snapshot, version: FORMAT_VERSION, files: files.sort(byPath) };
}
