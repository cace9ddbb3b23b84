// Reading git's own files, as they are and as a snapshot has them.

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import { isGitData, mainTreeOf, repositoryAt } from '../../effects/files/repository.ts';
import type { Change, References } from '../runs/record.ts';
import { endsOf } from '../runs/record.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { isFolder, stateAt } from '../snapshot/file-state.ts';
import { savedBytes } from '../storage/objects.ts';

const NO_INDEX = [...UNREACHABLE, 'EISDIR', 'ERR_OUT_OF_RANGE', 'ERR_BUFFER_OUT_OF_BOUNDS'];

/** The modes, ids and names in an index of version 2 or 3, without the stats that `git status` keeps rewriting. */
function staged(index: Buffer): string[] | undefined {
  if (index.toString('latin1', 0, 4) !== 'DIRC' || index.readUInt32BE(4) > 3) return undefined;
  const rows: string[] = [];
  for (let at = 12, left = index.readUInt32BE(8); left > 0; left--) {
    const nameAt = at + (index.readUInt16BE(at + 60) & 0x4000 ? 64 : 62);
    const end = index.indexOf(0, nameAt);
    rows.push(index.toString('latin1', at + 24, at + 28) + index.toString('latin1', at + 40, end));
    at += (end - at + 8) & ~7;
  }
  return rows;
}

/** Whether two indexes differ only by a refresh, as any shell prompt may cause. The second may be a path. */
export function isRefresh(was: FileState | undefined, is: FileState | string | undefined): boolean {
  const [first, second] = [was, is].map((index) =>
    attempt(NO_INDEX, () => {
      const bytes = typeof index === 'string' ? readFileSync(index) : index && savedBytes(index);
      return bytes && staged(bytes)?.join('\0');
    }),
  );
  return first !== undefined && first === second;
}

/** The nearest folder of a repository's data above each path. */
export function dataFinder(): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>([['/', undefined]]);
  const dataOf = (folder: string): string | undefined => {
    if (!known.has(folder)) known.set(folder, isGitData(folder) ? folder : dataOf(dirname(folder)));
    return known.get(folder);
  };
  return (path) => dataOf(dirname(path));
}

/** What an index holds may need a run's new objects. Of a submodule's parent, only the commits that it names count. */
function indexesOf(data: string): [name: string, stamp: string][] {
  const tree = mainTreeOf(data);
  const parent = tree === undefined ? undefined : repositoryAt(dirname(tree));
  const isSubmodule = parent !== undefined && parent.data !== data && isWithin(data, parent.data);
  const stamp = (name: string, only?: string): [string, string][] => {
    const bytes = attempt(NO_INDEX, () => readFileSync(resolve(data, name)));
    const rows = bytes && attempt(NO_INDEX, () => staged(bytes));
    const held = only === undefined ? rows?.join('\0') : rows?.find((row) => row.slice(26) === only);
    return bytes
      ? [
          [
            name,
            createHash('sha1')
              .update(held ?? bytes)
              .digest('hex'),
          ],
        ]
      : [];
  };
  return [
    ...['index', ...childrenOf(`${data}/worktrees`).map((name) => `worktrees/${name}/index`)].flatMap((name) =>
      stamp(name),
    ),
    ...(isSubmodule ? stamp(relative(data, `${parent.own}/index`), relative(parent.tree ?? '/', tree ?? '/')) : []),
  ];
}

export const referenceStamp = ({ size, mtime }: FileState): string => `${size} ${mtime}`;

export function referencesIn(data: string, until: number = Number.POSITIVE_INFINITY): Record<string, string> {
  const below = (name: string): string[] =>
    (attempt(UNREACHABLE, () => readdirSync(`${data}/${name}`, { recursive: true, encoding: 'utf8' })) ?? []).map(
      (path) => `${name}/${path}`,
    );
  const linkedHeads = below('worktrees').filter((name) => name.endsWith('/HEAD'));
  const references = ['HEAD', 'packed-refs', ...['refs', 'logs', 'reftable'].flatMap(below), ...linkedHeads].flatMap(
    (name) => {
      // No reference has a name with a leading dot. That is Finder's file, or the draft of an undo that was cut short.
      const state = name.includes('/.') ? undefined : stateAt(`${data}/${name}`);
      return state && !isFolder(state) && state.mtime / 1000 <= until ? [[name, referenceStamp(state)]] : [];
    },
  );
  return Object.fromEntries([...references, ...indexesOf(data)]);
}

/** The references, logs and indexes of each repository whose data these changes touch. `until` leaves out those written later. */
export function referencesOf(changes: readonly Change[], until?: number): References {
  const dataOf = dataFinder();
  const folders = new Set(changes.flatMap(endsOf).flatMap((path) => dataOf(path) ?? []));
  return Object.fromEntries([...folders].map((data) => [data, referencesIn(data, until)]));
}

/** The references, logs and indexes of `data` that are not as they were recorded, but for those in `own`. */
export function movedReferences(data: string, recorded: References, own: ReadonlySet<string>): string[] {
  return Object.entries(referencesIn(data))
    .filter(([name, stamp]) => recorded[data]?.[name] !== stamp && !own.has(resolve(data, name)))
    .map(([name]) => resolve(data, name));
}
