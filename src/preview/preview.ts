import { readFileSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { childPath, childrenOf, native, statOf } from '../core/file-names.ts';
import type { Condition } from '../effects/cause.ts';
import type { FileAction } from '../effects/effects.ts';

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

/** Why a step will probably fail. */
export type Obstacle =
  'missing' | 'not-folder' | 'folder' | 'link' | 'not-empty' | 'read-only' | 'unreadable' | 'into-itself';

export type Uncertainty = 'new-permissions' | 'may-not-write' | 'writes-through-link' | 'takes-link-target' | 'link';

/** Why a preview may not be the whole story. fronts/wording/limits.ts puts it into words. */
export type PreviewLimit =
  | { kind: 'not-understood' | 'conditional' | 'too-many-files' }
  | { kind: 'will-fail'; program: string; path: string; obstacle: Obstacle }
  | { kind: Uncertainty; program: string; path: string }
  | { kind: 'may-delete'; program: string; shown: string; supposing: Condition }
  /** With no `shown`, they are any files below `path`. */
  | { kind: 'unknown-matches'; program: string; action: FileAction; path: string; shown: string | undefined }
  | { kind: 'rehearsal-acl' }
  | { kind: 'rehearsal-stopped'; limit: string }
  /** `said` is a line of the command's error output. */
  | { kind: 'rehearsal-hindered'; said: string }
  | { kind: 'rehearsal-failed'; exitCode: number; said: string | undefined };

/** What a command would change. */
export interface Preview {
  /** `rehearsal` is a trial in a sandbox. `effects` is read from the command and the files that it matches. */
  kind: 'rehearsal' | 'effects';
  items: Item[];
  /** With none, an empty list means no changes. */
  incomplete: PreviewLimit[];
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
