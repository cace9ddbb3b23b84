// What a past run changed, and what undoing or redoing it would.
import { shortPath } from '../../core/paths.ts';
import { age, count, listed } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import type { Difference } from '../../preview/differences.ts';
import { shortId } from '../../store/history.ts';
import type { Change } from '../../store/record.ts';
import type { Restoration } from '../../store/restoration.ts';
import type { PastRun } from '../../workflow/timeline.ts';
import type { UndoView } from '../../workflow/undo.ts';
import { cautionAbout, detailOf, leftOutOf, overviewOf, restorationOverview } from './changes.ts';
import { diffRows } from './diff-view.ts';
import { itemRows } from './outlook-view.ts';
import type { Page } from './page.ts';
import { commandRows } from './plan-view.ts';
import { oneLine } from './text.ts';

const NAMES_SHOWN = 12;

export function runRows(page: Page, { id, command, timestamp, cwd }: PastRun, { home }: World): string[] {
  const place = cwd ? `, in ${shortPath(cwd, { cwd: '/', home })}` : '';
  return [
    ...commandRows(page, command),
    ...page.rows(page.paint.dim(oneLine(`${age(timestamp)}${place} (${shortId(id)})`)), { indent: 4 }),
    '',
  ];
}

export function undoRows(page: Page, { direction, run, restoration }: UndoView, world: World): string[] {
  const { held, overruled, keptFolders } = restoration;
  const name = (path: string): string => oneLine(shortPath(path, world));
  const { items, gitNews, summary } = restorationOverview(restoration, direction);
  const conflictRows = (label: string, all: Restoration['overruled']): string[] => {
    const shown = all.slice(0, NAMES_SHOWN).map(({ path, why }) => `${name(path)}: ${oneLine(why)}`);
    const rest = all.length > NAMES_SHOWN ? [`and ${count(all.length - NAMES_SHOWN, 'more path')}`] : [];
    return page.field(label, [...shown, ...rest], page.paint.yellow);
  };
  const caution = cautionAbout(restoration, direction, world);
  return [
    ...runRows(page, run, world),
    ...page.field(direction === 'undo' ? 'Undo' : 'Redo', [summary]),
    ...itemRows(page, items, world, NAMES_SHOWN),
    ...page.field('Git', gitNews.map(oneLine)),
    ...conflictRows('Conflict', held),
    ...conflictRows('Forced', overruled),
    ...page.field('Caution', caution ? [oneLine(caution)] : [], page.paint.yellow),
    ...page.field(
      'Kept',
      keptFolders.length > 0 ? [`${listed(keptFolders.map(name))}, for the other files there`] : [],
    ),
    ...page.field('Left out', leftOutOf(run.snapshot, world).map(oneLine), page.paint.yellow),
  ];
}

function changeRows(page: Page, change: Difference, world: World): string[] {
  const name = shortPath(change.path, world);
  const { note: detail, sides } = detailOf(change);
  const note = [change.to && `moved to ${shortPath(change.to, world)}`, detail].filter(Boolean).join('; ');
  return [
    ...(note ? [page.paint.bold(`${oneLine(name)}: `) + oneLine(note)] : []),
    ...(sides ? diffRows(page, [change.before && name, change.after && name], sides) : []),
  ];
}

/** One list for each change, so that a large run can be printed as it is read. */
export function* changesRows(page: Page, changes: readonly Change[], world: World): Generator<string[]> {
  const { own, gitNews, summary } = overviewOf(changes);
  yield [summary, ...gitNews.map(oneLine)].flatMap((line) => page.rows(line));
  let wasLong = true;
  for (const change of own) {
    const rows = changeRows(page, change, world);
    yield wasLong || rows.length > 1 ? ['', ...rows] : rows;
    wasLong = rows.length > 1;
  }
}
