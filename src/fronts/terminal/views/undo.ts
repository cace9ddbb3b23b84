// What a past run changed, and what undoing or redoing it would.

import { byWhom } from '../../../coding-agents/registry.ts';
import { errorSentence } from '../../../core/errors.ts';
import { shortPath } from '../../../core/paths.ts';
import { age, clipped, count, listed } from '../../../core/words.ts';
import type { World } from '../../../effects/world.ts';
import type { Difference } from '../../../preview/differences.ts';
import { shortId } from '../../../store/history/history.ts';
import { combined } from '../../../store/restore/combined.ts';
import type { Restoration } from '../../../store/restore/plan.ts';
import type { Change } from '../../../store/runs/record.ts';
import type { PastRun } from '../../../workflow/undo/timeline.ts';
import { isTurn, type UndoView } from '../../../workflow/undo/undo.ts';
import { conflictText } from '../../wording/conflicts.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';
import { cautionAbout, detailOf, leftOutOf, mergesIn, overviewOf, restorationOverview } from './changes.ts';
import { diffRows } from './diff.ts';
import { itemRows } from './impact.ts';
import { commandRows } from './plan.ts';

const NAMES_SHOWN = 12;
const COMMANDS_SHOWN = 8;
const MERGED_LINES_SHOWN = 60;
const PICKER_LINES = 300;

function whenAndWhere({ timestamp, cwd, by }: PastRun, { home }: World): string {
  return [age(timestamp), cwd && `in ${shortPath(cwd, { cwd: '/', home })}`, by && byWhom(by)]
    .filter(Boolean)
    .join(', ');
}

const factRows = (page: Output, text: string): string[] => [
  ...page.rows(page.paint.dim(oneLine(text)), { indent: 4 }),
  '',
];

export function runRows(page: Output, run: PastRun, world: World): string[] {
  return [...commandRows(page, run.command), ...factRows(page, `${whenAndWhere(run, world)} (${shortId(run.id)})`)];
}

function mergeRows(page: Output, restoration: Restoration, world: World): string[] {
  const merges = mergesIn(restoration);
  const names = merges.map(({ path }) => shortPath(path, world));
  const diffs = merges.flatMap((merge, index) => {
    const { sides } = detailOf(merge);
    return sides ? ['', ...diffRows(page, [names[index], names[index]], sides)] : [];
  });
  const said = names.length > 0 ? [oneLine(`${listed(names)} changed since, in other lines. Those lines stay.`)] : [];
  return [...page.field('Merged', said), ...diffs.slice(0, MERGED_LINES_SHOWN)];
}

function restorationRows(page: Output, views: readonly UndoView[], world: World): string[] {
  const { direction } = views[0] as UndoView;
  const restoration = combined(views.map((view) => view.restoration));
  const { held, overruled, keptFolders } = restoration;
  const name = (path: string): string => oneLine(shortPath(path, world));
  const { items, gitSummary, summary } = restorationOverview(
    views.map((view) => view.restoration),
    direction,
  );
  const conflictRows = (label: string, all: Restoration['overruled']): string[] => {
    const shown = all.slice(0, NAMES_SHOWN).map((conflict) => oneLine(conflictText(conflict, world)));
    const rest = all.length > NAMES_SHOWN ? [`and ${count(all.length - NAMES_SHOWN, 'more path')}`] : [];
    return page.field(label, [...shown, ...rest], page.paint.yellow);
  };
  const caution = cautionAbout(restoration, direction, world);
  const leftOut = new Set(views.flatMap(({ run }) => leftOutOf(run.snapshot, world)));
  return [
    ...page.field(direction === 'undo' ? 'Undo' : 'Redo', [summary]),
    ...itemRows(page, items, world, NAMES_SHOWN),
    ...page.field('Git', gitSummary.map(oneLine)),
    ...conflictRows('Conflict', held),
    ...conflictRows('Forced', overruled),
    ...page.field('Caution', caution ? [oneLine(caution)] : [], page.paint.yellow),
    ...page.field(
      'Kept',
      keptFolders.length > 0 ? [`${listed(keptFolders.map(name))}, for the other files there`] : [],
    ),
    ...page.field('Left out', [...leftOut].map(oneLine), page.paint.yellow),
    ...mergeRows(page, restoration, world),
  ];
}

function oneUndoRows(page: Output, view: UndoView, world: World): string[] {
  return [...runRows(page, view.run, world), ...restorationRows(page, [view], world)];
}

/** A turn is shown as one change, and other runs one by one. */
export function undoRows(page: Output, views: readonly UndoView[], world: World): string[] {
  if (!isTurn(views)) return views.flatMap((view) => ['', ...oneUndoRows(page, view, world)]);
  const runs = views.map(({ run }) => run).sort((a, b) => a.order - b.order);
  const unshown = runs.length > COMMANDS_SHOWN ? `, of which these are the last ${COMMANDS_SHOWN}` : '';
  return [
    '',
    ...runs.slice(-COMMANDS_SHOWN).flatMap(({ command }) => commandRows(page, clipped(oneLine(command), 200))),
    ...factRows(page, `${whenAndWhere(runs.at(-1) as PastRun, world)}: a turn of ${runs.length} runs${unshown}`),
    ...restorationRows(page, views, world),
  ];
}

function changeRows(page: Output, change: Difference, world: World): string[] {
  const name = shortPath(change.path, world);
  const { note: detail, sides } = detailOf(change);
  const note = [change.to && `moved to ${shortPath(change.to, world)}`, detail].filter(Boolean).join('; ');
  return [
    ...(note ? [page.paint.bold(`${oneLine(name)}: `) + oneLine(note)] : []),
    ...(sides ? diffRows(page, [change.before && name, change.after && name], sides) : []),
  ];
}

/** The start of `changesRows`, for a picker. Changes that cannot be read must not hide the other choices. */
export function firstChangesRows(page: Output, readChanges: () => readonly Change[], world: World): string[] {
  const lines: string[] = [];
  try {
    for (const rows of changesRows(page, readChanges(), world))
      if (lines.push(...rows.slice(0, PICKER_LINES)) > PICKER_LINES) break;
  } catch (error) {
    lines.push(oneLine(errorSentence(error)));
  }
  return lines;
}

/** One list for each change, so that a large run can be printed as it is read. */
export function* changesRows(page: Output, changes: readonly Change[], world: World): Generator<string[]> {
  const { own, gitSummary, summary } = overviewOf(changes);
  yield [summary, ...gitSummary.map(oneLine)].flatMap((line) => page.rows(line));
  let wasLong = true;
  for (const change of own) {
    const rows = changeRows(page, change, world);
    yield wasLong || rows.length > 1 ? ['', ...rows] : rows;
    wasLong = rows.length > 1;
  }
}
