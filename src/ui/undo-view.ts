// What a past run changed, and what undoing or redoing it would.
import { shortPath } from '../core/paths.ts';
import { age, byteSize, count, listed } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import { shortId } from '../history/history.ts';
import type { Item } from '../preview/preview.ts';
import { type Entry, kindOf, sameContent } from '../snapshot/entry.ts';
import { type Change, isQuiet } from '../snapshot/record.ts';
import { savedBytes } from '../snapshot/store.ts';
import type { PastRun } from '../workflow/timeline.ts';
import type { UndoView } from '../workflow/undo.ts';
import { diffRows } from './diff-view.ts';
import { gapsText, itemRows, tally } from './outlook-view.ts';
import type { Page } from './page.ts';
import { commandRows } from './plan-view.ts';
import { oneLine } from './text.ts';

const LARGEST_DIFFED_BYTES = 1_000_000;
const NAMES_SHOWN = 12;

function itemOf(path: string, from: Entry | undefined, to: Entry | undefined): Item {
  const entry = to ?? from;
  return {
    path,
    fate: !to ? 'deleted' : from ? 'changed' : 'created',
    folder: kindOf(entry) === 'folder',
    bytes: kindOf(entry) === 'file' ? (entry?.size ?? 0) : 0,
  };
}

export function runRows(page: Page, { id, command, timestamp, cwd }: PastRun, { home }: World): string[] {
  const place = cwd ? `, in ${shortPath(cwd, { cwd: '/', home })}` : '';
  return [
    ...commandRows(page, command),
    ...page.rows(page.paint.dim(oneLine(`${age(timestamp)}${place} (${shortId(id)})`)), { indent: 4 }),
    '',
  ];
}

export function undoRows(page: Page, { direction, run, restoration }: UndoView, world: World): string[] {
  const { moves, held, keptFolders } = restoration;
  const name = (path: string): string => oneLine(shortPath(path, world));
  const items = moves
    .filter(({ change }) => !isQuiet(change))
    .map(({ path, current, wanted }) => itemOf(path, current, wanted));
  const summary = tally(items)
    .replace('deletes', 'removes')
    .replace('changes', 'reverts')
    .replace('creates', 'brings back');
  const conflicts = held.slice(0, NAMES_SHOWN).map(({ path, why }) => `${name(path)}: ${oneLine(why)}`);
  const { gaps = [], beyond = [] } = run.snapshot;
  const uncovered = [...gapsText(gaps, world), ...(beyond.length > 0 ? [`changes to ${listed(beyond, 6)}`] : [])];
  return [
    ...runRows(page, run, world),
    ...page.field(direction === 'undo' ? 'Undo' : 'Redo', [summary || 'has nothing that it can restore']),
    ...itemRows(page, items, world, NAMES_SHOWN),
    ...page.field(
      'Conflict',
      held.length > NAMES_SHOWN ? [...conflicts, `and ${count(held.length - NAMES_SHOWN, 'more', 'more')}`] : conflicts,
      page.paint.yellow,
    ),
    ...page.field(
      'Kept',
      keptFolders.length > 0 ? [`${listed(keptFolders.map(name))}, for the other files there`] : [],
    ),
    ...page.field('Left out', uncovered.map(oneLine), page.paint.yellow),
  ];
}

function changeRows(page: Page, { original, before, after }: Change, world: World): string[] {
  const name = shortPath(original, world);
  const note = (text: string): string[] => [page.paint.bold(`${oneLine(name)}: `) + oneLine(text)];
  const mode = (entry: Entry): string => (entry.mode & 0o7777).toString(8);
  const describe = (entry: Entry | undefined): string =>
    kindOf(entry) === 'link' ? `a link to ${entry?.content}` : `a ${kindOf(entry)}`;
  const content = (entry: Entry | undefined): Buffer | undefined =>
    !entry ? Buffer.alloc(0) : entry.size <= LARGEST_DIFFED_BYTES ? savedBytes(entry) : undefined;
  const modeRows =
    before && after && kindOf(before) === kindOf(after) && before.mode !== after.mode
      ? note(`mode ${mode(before)} → ${mode(after)}`)
      : [];
  if (before && after && sameContent(before, after))
    return modeRows.length > 0 ? modeRows : note('only its time or owner changed');
  const areFiles = [before, after].every((entry) => !entry || kindOf(entry) === 'file');
  const [old, now] = areFiles ? [content(before), content(after)] : [];
  if (old && now && !old.equals(now))
    return [...modeRows, ...diffRows(page, [before && name, after && name], [old, now])];
  if (areFiles && before && after) return note(`changed, ${byteSize(before.size)} → ${byteSize(after.size)}`);
  return note(
    before && after
      ? `was ${describe(before)}, is ${describe(after)}`
      : `${before ? 'deleted' : 'created'} ${describe(before ?? after)}`,
  );
}

export function printChanges(page: Page, changes: readonly Change[], world: World): void {
  const shown = changes.filter((change) => !isQuiet(change));
  const own = shown.filter(({ original }) => !original.includes('/.git/'));
  page.print(
    page.rows(tally(shown.map(({ original, before, after }) => itemOf(original, before, after))) || 'no file changed'),
  );
  for (const change of own) page.print(['', ...changeRows(page, change, world)]);
  if (own.length < shown.length)
    page.print(['', page.paint.dim(`${count(shown.length - own.length, 'path')} changed inside .git`)]);
}
