// Snapshots of earlier formats, in today's.

import { join } from 'node:path';
import type { Direction } from '../../core/direction.ts';
import { isWithin } from '../../core/paths.ts';
import { entryPath } from '../../effects/files/locate.ts';
import { byPath } from '../changes/compare.ts';
import { type Entries, Renames } from '../changes/renames.ts';
import { referencesOf } from '../git/data.ts';
import { type FileState, isFolder, isUnsaved, kindOf, sameEntry, stateAt } from '../snapshot/file-state.ts';
import type { Gap } from '../snapshot/survey.ts';
import { StoreWriter } from '../storage/objects.ts';
import type { OtherEffect } from './record.ts';
import { type Change, FORMAT_VERSION, type Snapshot, saveSnapshot, snapshotPath } from './record.ts';
import { sequenceAt } from './time.ts';

/** A record of any format. Those of the Python Drift have only the three fields that are required here. */
export interface StoredSnapshot extends Partial<Omit<Snapshot, 'id' | 'timestamp' | 'files' | 'state'>> {
  id: string;
  timestamp: string;
  files: Change[];
  state?: string;
  damage?: string;
  restoring?: Direction;
  restored?: string;
  journey?: string;
}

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
 * Whatever is at each path when the record is first read counts as the run's result.
 */
function changesFromPython(snapshot: StoredSnapshot): Change[] {
  const folder = snapshotPath(snapshot.id);
  const writer = new StoreWriter();
  // Files from outside the home folder were copied by name alone, so a later one may have replaced an earlier.
  const lastUser = new Map(snapshot.files.map((file) => [file.snapshot, file.original]));
  const files = snapshot.files.map(({ original, snapshot: stored }): Change => {
    // The path is absolute, and the home folder may have moved since.
    const copy = join(folder, stored?.split(`/${snapshot.id}/`).at(-1) ?? '');
    const saved = isWithin(copy, folder) ? writer.save(copy) : undefined;
    const path = entryPath(original);
    const now = stateAt(path);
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
  return files;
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

function changesOf(stored: StoredSnapshot): Change[] {
  const { version, files } = stored;
  if (version === undefined) return changesFromPython(stored).sort(byPath);
  if (version > 1) return files;
  return [true, false]
    .flatMap((undone) => withRenames(files.filter((change) => Boolean(change.undone) === undone)))
    .sort(byPath);
}

export const upgradedGaps = (gaps: readonly Gap[]): Gap[] =>
  gaps.map((gap) => ((gap.why as string) === 'dependencies' ? { ...gap, why: 'too-many' } : gap));

export const upgradedEffects = (effects: readonly (OtherEffect | string)[] = []): OtherEffect[] =>
  effects.map((effect) => (typeof effect === 'string' ? { kind: 'described', text: effect } : effect));

export function upgraded(stored: StoredSnapshot): Snapshot {
  const { version = 0, id, timestamp, ended = timestamp, row, restoring, restored } = stored;
  if (version === FORMAT_VERSION) return { ...(stored as Snapshot), beyond: upgradedEffects(stored.beyond) };
  // Of a later format, only enough is taken to list it.
  const isOlder = version < FORMAT_VERSION;
  const files = changesOf(stored);
  const snapshot: Snapshot = {
    version: Math.max(version, FORMAT_VERSION),
    id,
    timestamp,
    ended,
    sequence: stored.sequence ?? {
      began: sequenceAt(timestamp),
      ended: sequenceAt(ended),
      restored: restored === undefined ? undefined : sequenceAt(restored),
    },
    state: stored.damage ? 'damaged' : restoring ? `${restoring}ing` : 'done',
    row,
    files,
    gaps: upgradedGaps(stored.gaps ?? []),
    beyond: upgradedEffects(stored.beyond),
    blind: stored.blind ?? false,
    others: stored.others ?? [],
    // These formats can tell the references that the run left only by their times.
    references: isOlder ? referencesOf(files, Date.parse(ended) + 1) : {},
    group: stored.journey,
  };
  if (stored.version === undefined) saveSnapshot(snapshot);
  return snapshot;
}
