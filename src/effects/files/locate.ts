import { realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { fromBytes, linkTarget, native, statOf } from '../../core/file-names.ts';
import { readText } from '../../core/files.ts';
import { ancestors } from '../../core/paths.ts';

export const MOST_LINKS = 20;
const LONGEST_PATH = 4096;
const LARGEST_TEXT_BYTES = 1 << 20;

const statsAt = (path: string): Stats | undefined =>
  attempt(UNREACHABLE, () => statSync(native(path), { throwIfNoEntry: false }));

/** Undefined unless it is a plain file of a size that settings have. A FIFO would never end. */
export function textIfSmall(path: string, mostBytes: number = LARGEST_TEXT_BYTES): string | undefined {
  const stats = statsAt(path);
  return stats?.isFile() && stats.size < mostBytes ? attempt(UNREACHABLE, () => readText(path)) : undefined;
}

export function isDirectory(path: string): boolean {
  return statsAt(path)?.isDirectory() ?? false;
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

/** No system opens such a path, and following it would cost too much. */
export const isOverlong = (path: string): boolean => path.length > LONGEST_PATH || path.split('/', 200).length === 200;

function followed(path: string, linksLeft: number, known: Map<string, string> | undefined): string {
  const remembered = known?.get(path);
  if (remembered !== undefined) return remembered;
  if (isOverlong(path)) return resolve(path);
  const there = exists(path);
  const real = there ? attempt(UNREACHABLE, () => fromBytes(realpathSync.native(native(path), 'buffer'))) : undefined;
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = followed(dirname(path), linksLeft, known);
  known?.set(dirname(path), folder);
  const target = there && linksLeft > 0 ? attempt([...UNREACHABLE, 'EINVAL'], () => linkTarget(path)) : undefined;
  return target === undefined
    ? join(folder, basename(path))
    : followed(target.startsWith('/') ? target : `${folder}/${target}`, linksLeft - 1, known);
}

/**
 * The path with every link followed, as far as it exists. A dangling link counts: a write creates its target.
 * `known` remembers folders between calls.
 */
export function physicalPath(path: string, known?: Map<string, string>): string {
  return followed(path, MOST_LINKS, known);
}

/** The directory entry itself: links are followed on the way to it, but not at its end. */
export function entryPath(path: string, known?: Map<string, string>): string {
  return /(^|\/)\.{0,2}$/.test(path)
    ? physicalPath(path, known)
    : join(physicalPath(dirname(path), known), basename(path));
}

/** Reading a FIFO or a device takes from it, so the preview must not. */
export function isRereadable(path: string): boolean {
  const stats = statsAt(path);
  return !stats || stats.isFile() || stats.isDirectory();
}

export function repositoryRoot(cwd: string): string | undefined {
  return [cwd, ...ancestors(cwd)].find((folder) => exists(join(folder, '.git')));
}
