import { readFileSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { childPath, childrenOf, native, statOf } from '../core/file-names.ts';

export type ItemStatus = 'deleted' | 'changed' | 'moved' | 'created';

export interface Item {
  status: ItemStatus;
  path: string;
  folder: boolean;
  bytes: number;
  /** Where it is moved to. */
  to?: string;
  /** The content before and after, where both are small and known. */
  contents?: [Buffer, Buffer] | undefined;
}

/** What a command would change. */
export interface Preview {
  /** `rehearsal` is a trial in a sandbox. `effects` is read from the command and the files that it matches. */
  kind: 'rehearsal' | 'effects';
  items: Item[];
  /** Why the list may not be the whole story. With none, an empty list means no changes. */
  incomplete: string[];
  /** What it does to commits, branches and stashes, in sentences. */
  gitSummary?: string[];
  /** How the trial ended, if there was one that ran to its end. */
  trial?: { exitCode: number; stderr: string; stdout: string };
}

const BARE_DATA = /\.git\/(objects|refs|logs|info|packed-refs|[A-Z_]*HEAD)(\/|$)/;
const LARGEST_DIFFED_BYTES = 200_000;
export const MOST_ITEMS = 200_000;

/** git's own data, which is not listed. A hook is a program that will run later, so that is always named. */
export function isInGit({ path, to = path }: Pick<Item, 'path' | 'to'>): boolean {
  return [path, to].every(
    (name) => /\.git\/(?!hooks\/.*(?<!\.sample)$)/s.test(name) && (name.includes('/.git/') || BARE_DATA.test(name)),
  );
}

/** A missing file is empty. Undefined for one that is large or is no plain file. */
export function smallContent(path: string): Buffer | undefined {
  const stats = statOf(path);
  if (!stats) return Buffer.alloc(0);
  return stats.isFile() && stats.size <= LARGEST_DIFFED_BYTES
    ? attempt(UNREACHABLE, () => readFileSync(native(path)))
    : undefined;
}

/** The path and all below it, parents first. */
export function* treeOf(path: string): Generator<{ path: string; folder: boolean; bytes: number }> {
  const stats = statOf(path);
  if (!stats) return;
  yield { path, folder: stats.isDirectory(), bytes: stats.isFile() ? stats.size : 0 };
  if (stats.isDirectory()) for (const name of childrenOf(path)) yield* treeOf(childPath(path, name));
}
