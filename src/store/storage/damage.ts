// Reads all that the store holds, to find what could not be restored from it.

import { rmSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { absenceOf, loadSnapshot } from '../runs/load.ts';
import { snapshotIds } from '../runs/record.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { cachedObjects, cacheFolder } from '../snapshot/manifest.ts';
import { hashFile, objectPath, readSaved } from './objects.ts';

export interface Damage {
  /** The runs whose record cannot be read. */
  records: string[];
  /** The runs with copies that are missing or harmed, and the files that those were of. */
  copies: { id: string; paths: string[] }[];
  /** A later snapshot would have built on a harmed copy. */
  inCache: boolean;
}

export function findDamage(): Damage {
  const damage: Damage = { records: [], copies: [], inCache: false };
  const isHarmed = (entry: FileState | undefined, isGone: boolean): boolean =>
    Boolean(entry?.saved ?? (isGone && entry?.held)) && !attempt(UNREACHABLE, () => readSaved(entry as FileState));
  for (const id of snapshotIds()) {
    const snapshot = loadSnapshot(id);
    if (snapshot ? snapshot.state === 'damaged' : absenceOf(id) === 'damaged') damage.records.push(id);
    const harmed = snapshot?.files.filter(
      ({ before, after, undone }) => isHarmed(before, !undone) || isHarmed(after, Boolean(undone)),
    );
    if (harmed?.length) damage.copies.push({ id, paths: harmed.map(({ original }) => original) });
  }
  damage.inCache = cachedObjects().some((object) => (hashFile(objectPath(object)) ?? object) !== object);
  // Damage that leaves no trace in a file's times would otherwise be trusted again.
  if (damage.inCache) rmSync(cacheFolder(), { recursive: true, force: true });
  return damage;
}
