// Snapshots of the Python Drift: plain copies of some files, with no record of how the run left them.
import { join } from 'node:path';
import { orUndefined } from '../core/errors.ts';
import { isWithin } from '../core/paths.ts';
import { entryPath } from '../effects/locate.ts';
import { describe, type Entry, kindOf } from './entry.ts';
import { type Change, FORMAT_VERSION, type Snapshot, snapshotPath } from './record.ts';
import { StoreWriter } from './store.ts';

/** A copy that is missing. Restoring it fails the check of the store, before anything is touched. */
const MISSING: Entry = {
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

/** The same snapshot in today's format. Whatever is at each path now counts as the run's result, and is kept for redo. */
export function upgraded(snapshot: Snapshot): Snapshot {
  if (snapshot.version !== undefined) return snapshot;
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
    files: files.sort((a, b) => (a.original < b.original ? -1 : 1)),
  };
}
