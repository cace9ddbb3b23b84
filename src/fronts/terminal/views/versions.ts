// The versions of a path, and what restoring one would do.

import { byWhom } from '../../../coding-agents/registry.ts';
import { shortPath } from '../../../core/paths.ts';
import { age, byteSize, clipped } from '../../../core/words.ts';
import type { World } from '../../../effects/world.ts';
import { shortId } from '../../../store/history/history.ts';
import type { PathRestore } from '../../../workflow/undo/restore.ts';
import { type ListedVersion, listedVersion } from '../../../workflow/undo/versions.ts';
import { conflictText } from '../../wording/conflicts.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';
import { detailOf, restorationOverview } from './changes.ts';
import { diffRows } from './diff.ts';
import { itemRows } from './impact.ts';
import { tableRows } from './table.ts';

const [NAMES_SHOWN, LINES_SHOWN] = [12, 40];

const authorOf = ({ by }: ListedVersion): string => (by ? byWhom(by) : 'through Drift');

/** One line for each. With `withPaths`, they are of different paths. */
export function versionRows(
  page: Output,
  versions: readonly ListedVersion[],
  world: World,
  withPaths: boolean,
): string[] {
  const areDeleted = withPaths && versions.every(({ change }) => change === 'deleted');
  const head = ['ID', 'WHEN', 'SIZE', withPaths ? 'PATH' : 'RUN', areDeleted ? 'DELETED BY' : 'AS IT WAS BEFORE'];
  const rows = versions.map((version) => [
    page.paint.dim(shortId(version.id)),
    oneLine(age(version.timestamp)),
    version.size === null ? 'folder' : byteSize(version.size),
    withPaths ? oneLine(shortPath(version.path, world)) : authorOf(version),
    oneLine(version.command),
  ]);
  return tableRows(page, head, rows);
}

export function restoreRows(page: Output, { targets, restoration }: PathRestore, world: World): string[] {
  const { items, summary } = restorationOverview([restoration], 'undo');
  const [only, ...more] = items;
  const { sides } = only && more.length === 0 ? detailOf(only) : {};
  const name = shortPath(only?.path ?? '', world);
  const origins = targets
    .map(({ version }) => listedVersion(version))
    .map(
      (run) => `before \`${clipped(run.command, 60)}\`, ${age(run.timestamp)}, ${authorOf(run)} (${shortId(run.id)})`,
    );
  return [
    ...page.field('From', [...new Set(origins)].slice(0, NAMES_SHOWN).map(oneLine)),
    ...page.field('Restore', [summary]),
    ...itemRows(page, items, world, NAMES_SHOWN),
    ...page.field(
      'Conflict',
      restoration.held.slice(0, NAMES_SHOWN).map((conflict) => oneLine(conflictText(conflict, world))),
      page.paint.yellow,
    ),
    ...(sides && only?.before ? ['', ...diffRows(page, [name, name], sides).slice(0, LINES_SHOWN)] : []),
  ];
}
