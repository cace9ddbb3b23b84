// The files as a restore finds them: on the disk, or as other restores would leave them.

import { basename, dirname } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childPath, namesIn } from '../../core/file-names.ts';
import { append } from '../../core/lists.ts';
import type { Access } from '../snapshot/access.ts';
import { type FileState, isFolder, kindOf, stateAt } from '../snapshot/file-state.ts';
import { hashFile } from '../storage/objects.ts';
import { Relocation, type RestoreStep } from './steps.ts';

/** A larger file is read only where its hash could decide something. */
const LARGEST_READ_BYTES = 1 << 20;

export interface FileView {
  /** It never passes through a link. */
  at(path: string): FileState | undefined;
  /** With a file's hash, if there is one among `likely` to compare it to. */
  withContent(path: string, ...likely: (FileState | undefined)[]): FileState | undefined;
  namesIn(folder: string): string[] | undefined;
}

export function onDisk(access: Access): FileView {
  const seen = new Map<string, FileState | undefined>();
  const entered = new Set<string>();
  const hashes = new Map<string, string | undefined>();
  const enters = (folder: string): boolean => {
    if (!isFolder(at(folder))) return false;
    if (entered.size < entered.add(folder).size) access.open(folder, at(folder));
    return true;
  };
  const at = (path: string): FileState | undefined => {
    if (!seen.has(path)) seen.set(path, path === '/' || enters(dirname(path)) ? stateAt(path) : undefined);
    return seen.get(path);
  };
  return {
    at,
    namesIn: (folder) => (enters(folder) ? attempt(UNREACHABLE, () => namesIn(folder)) : undefined),
    withContent(path, ...likely) {
      const entry = at(path);
      const comparable = likely.filter((other) => other?.content && other.size === entry?.size);
      if (!entry || kindOf(entry) !== 'file' || (comparable.length === 0 && entry.size > LARGEST_READ_BYTES))
        return entry;
      const untouched = comparable.find((other) => other?.ctime === entry.ctime && other.inode === entry.inode);
      if (!untouched && !hashes.has(path)) {
        access.open(path, entry);
        hashes.set(path, hashFile(path));
      }
      return { ...entry, content: untouched?.content ?? hashes.get(path) };
    },
  };
}

export function afterSteps(earlier: FileView, steps: readonly RestoreStep[]): FileView {
  const relocation = new Relocation(steps);
  const placed = new Map(steps.flatMap(({ path, wanted }) => (wanted ? [[path, wanted] as const] : [])));
  const placedNames = new Map<string, string[]>();
  for (const path of placed.keys()) append(placedNames, dirname(path), basename(path));
  const looking = (path: string, look: (place: string) => FileState | undefined): FileState | undefined => {
    const place = relocation.whereNow(path);
    return placed.get(path) ?? (place === undefined ? undefined : look(place));
  };
  const at = (path: string): FileState | undefined => looking(path, earlier.at);
  return {
    at,
    withContent: (path, ...likely) => looking(path, (place) => earlier.withContent(place, ...likely)),
    namesIn(folder) {
      const place = relocation.whereNow(folder);
      const names = new Set([...((place && earlier.namesIn(place)) || []), ...(placedNames.get(folder) ?? [])]);
      return [...names].filter((name) => at(childPath(folder, name)));
    },
  };
}
