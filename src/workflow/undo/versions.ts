// The versions of a path, and the deleted paths of a folder, in the form in which they are listed.
import type { Author } from '../../core/authors.ts';
import { exists } from '../../effects/files/locate.ts';
import type { Snapshot } from '../../store/runs/record.ts';
import { type FileState, isFolder } from '../../store/snapshot/file-state.ts';
import { PastFiles } from '../../store/versions/past-files.ts';
import { deletedIn, type Version } from '../../store/versions/versions.ts';
import { commandOf } from './labels.ts';

/** Its fields are those of `drift restore --list --json`. */
export interface ListedVersion {
  /** Of the run that it is from before. */
  id: string;
  timestamp: string;
  by: Author | null;
  command: string;
  path: string;
  change: Version['cause'];
  /** Null for a folder. */
  size: number | null;
}

function asListed(
  { id, ended, row }: Snapshot,
  path: string,
  change: Version['cause'],
  state: FileState | undefined,
): ListedVersion {
  const size = state && !isFolder(state) ? state.size : null;
  return { id, timestamp: ended, by: row?.by ?? null, command: commandOf(row), path, change, size };
}

export function listedVersion({ runs, path, cause }: Version): ListedVersion {
  const own = runs[0].files.find(({ original, before }) => original === path && before)?.before;
  return asListed(runs[0], path, cause, own ?? (cause === 'moved' ? new PastFiles(runs).at(path)?.state : undefined));
}

export function deletedPaths(folder: string, most: number = Number.POSITIVE_INFINITY): ListedVersion[] {
  return deletedIn(folder, most, (path) => !exists(path)).map(({ run, path, change }) =>
    asListed(run, path, 'deleted', change.before),
  );
}
