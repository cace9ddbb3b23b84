// By what means each file of a scope is kept: a copy, a hard link, nothing because none is needed, or not at all.

import { driftPath } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { statOf } from '../../core/file-names.ts';
import { append } from '../../core/lists.ts';
import { ancestors } from '../../core/paths.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import type { World } from '../../effects/world.ts';
import { LARGEST_PACKED_BYTES } from '../storage/objects.ts';
import { type FileOperations, totalOf, volumeOf } from './file-operations.ts';
import { anchored, finished, type Root } from './scope.ts';
import { type Budget, type Survey, type Surveyed, survey, surveyed } from './survey.ts';

const MEGABYTE = 1_000_000;
/** Links that lead to further links are followed this often. */
const MOST_HOPS = 4;

export function budgetOf(settings: Settings): Budget {
  return {
    files: settings.snapshot_max_files,
    bytes: Math.min(settings.snapshot_max_mb, settings.store_max_mb) * MEGABYTE,
  };
}

/** What the links lead to, in the roots that are written through them, and is not itself in such a root. */
function rootsBeyondLinks(roots: readonly Root[], found: Survey, world: World): Root[] {
  const porous = new Set(roots.filter(({ throughLinks }) => throughLinks).map(({ path }) => path));
  const isInPorous = (path: string): boolean => [path, ...ancestors(path)].some((place) => porous.has(place));
  const targets = new Set<string>();
  for (const { path, kind } of porous.size > 0 ? surveyed(found) : [])
    if (kind === 'link' && isInPorous(path)) targets.add(physicalPath(path));
  const beyond = [...targets].map((path) => anchored({ path, reach: 'area', throughLinks: true }));
  return finished(
    beyond.filter(({ path }) => !isInPorous(path)),
    world,
  );
}

/** Undo cannot reach a file's other names once the name that it knows has gone. */
function markOtherNames(found: Survey, operations: FileOperations): void {
  const byInode = new Map<number, Surveyed[]>();
  for (const file of surveyed(found)) if (file.kind === 'file' && file.links > 1) append(byInode, file.inode, file);
  for (const names of byInode.values()) {
    if (names.length === names[0]?.links) continue;
    const all = names.map(({ path }) => operations.of(path));
    const isChanged = all.some(({ writes, alters }) => writes + alters > 0);
    if (isChanged && all.some((counts) => totalOf(counts) > 1 || counts.unlinks > 0))
      found.gaps.push(...names.map(({ path }) => ({ path, why: 'other-names' as const })));
  }
}

/** A link stays on its volume, and Linux lets only a file's owner make one. */
function canLink(path: string, volume: number | undefined): boolean {
  const stats = statOf(path);
  return stats?.dev === volume && [0, stats?.uid].includes(process.getuid?.());
}

function chooseSaveMethods(found: Survey, operations: FileOperations, mostBytes: number): void {
  const unreadable = new Set(found.gaps.filter(({ why }) => why === 'unreadable').map(({ path }) => path));
  if (found.bytes <= mostBytes && unreadable.size + operations.carried.size === 0) return;
  const files = [...surveyed(found)].filter(({ kind }) => kind === 'file');
  const leaveUncopied = ({ path, size }: Surveyed): void => {
    found.uncopied.add(path);
    if (!unreadable.has(path)) found.bytes -= size;
  };
  const copied = (): Surveyed[] => files.filter(({ path }) => !found.uncopied.has(path));
  for (const file of files)
    if (operations.carried.has(file.path) && file.links === 1 && file.size > LARGEST_PACKED_BYTES) leaveUncopied(file);

  const [volume, isOver] = [volumeOf(driftPath()), found.bytes > mostBytes];
  for (const file of copied().filter(({ path, size }) => (isOver && size > 0) || unreadable.has(path))) {
    const { writes, replaces, unlinks } = operations.of(file.path);
    if (writes > 0 || (unlinks > 0 ? !canLink(file.path, volume) : replaces > 0)) continue;
    leaveUncopied(file);
    if (unlinks > 0) found.linked.push(file.path);
  }
  found.gaps = found.gaps.filter(({ path }) => !found.uncopied.has(path));

  for (const file of copied().sort((a, b) => b.size - a.size)) {
    if (found.bytes <= mostBytes) break;
    if (unreadable.has(file.path)) continue;
    leaveUncopied(file);
    found.gaps.push({ path: file.path, why: 'too-large' });
  }
}

/** Looks at all that a run may change. The roots that it returns include what links lead to. */
export function surveyScope(
  named: readonly Root[],
  operations: FileOperations,
  { settings, world }: { settings: Settings; world: World },
): { roots: Root[]; survey: Survey } {
  const budget = budgetOf(settings);
  const roots = [...named];
  for (let hop = 0; ; hop++) {
    const found = survey(roots, budget, physicalPath(driftPath()));
    const beyond = rootsBeyondLinks(roots, found, world);
    if (beyond.length > 0 && hop < MOST_HOPS) {
      roots.push(...beyond);
      continue;
    }
    found.gaps.push(...beyond.filter(({ around }) => !around).map(({ path }) => ({ path, why: 'too-many' as const })));
    chooseSaveMethods(found, operations, budget.bytes);
    if (operations.isKnown) markOtherNames(found, operations);
    return { roots, survey: found };
  }
}
