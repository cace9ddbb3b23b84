// A run's changes in words, for the terminal and for the page alike.
import { byteSize, listed } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import type { Item } from '../preview/preview.ts';
import { type Entry, kindOf, sameContent } from '../snapshot/entry.ts';
import { type Change, isQuiet, type Snapshot } from '../snapshot/record.ts';
import type { Restoration } from '../snapshot/restoration.ts';
import { savedBytes } from '../snapshot/store.ts';
import { gapsText, tally } from './outlook-view.ts';

const LARGEST_DIFFED_BYTES = 1_000_000;

export function itemOf(path: string, from: Entry | undefined, to: Entry | undefined): Item {
  const entry = to ?? from;
  return {
    path,
    fate: !to ? 'deleted' : from ? 'changed' : 'created',
    folder: kindOf(entry) === 'folder',
    bytes: kindOf(entry) === 'file' ? (entry?.size ?? 0) : 0,
  };
}

export function overviewOf(changes: readonly Change[]): { own: Change[]; inGit: number; summary: string } {
  const shown = changes.filter((change) => !isQuiet(change));
  const own = shown.filter(({ original }) => !original.includes('/.git/'));
  const summary = tally(shown.map(({ original, before, after }) => itemOf(original, before, after)));
  return { own, inGit: shown.length - own.length, summary: summary || 'no file changed' };
}

export function restorationOverview({ moves }: Restoration): { items: Item[]; summary: string } {
  const items = moves
    .filter(({ change }) => !isQuiet(change))
    .map(({ path, current, wanted }) => itemOf(path, current, wanted));
  const summary = tally(items)
    .replace('deletes', 'removes')
    .replace('changes', 'reverts')
    .replace('creates', 'brings back');
  return { items, summary: summary || 'has nothing that it can restore' };
}

/** What the run did that undo does not reach. */
export function leftOutOf({ gaps = [], beyond = [] }: Snapshot, world: World): string[] {
  return [...gapsText(gaps, world), ...(beyond.length > 0 ? [`changes to ${listed(beyond, 6)}`] : [])];
}

/** The content before and after, where there is a difference to show, and in words what that would not show. */
export function detailOf({ before, after }: Change): { note?: string | undefined; sides?: [Buffer, Buffer] } {
  const mode = (entry: Entry): string => (entry.mode & 0o7777).toString(8);
  const describe = (entry: Entry | undefined): string =>
    kindOf(entry) === 'link' ? `a link to ${entry?.content}` : `a ${kindOf(entry)}`;
  const content = (entry: Entry | undefined): Buffer | undefined =>
    !entry ? Buffer.alloc(0) : entry.size <= LARGEST_DIFFED_BYTES ? savedBytes(entry) : undefined;
  const isNewMode = before && after && kindOf(before) === kindOf(after) && before.mode !== after.mode;
  const note = isNewMode ? `mode ${mode(before)} → ${mode(after)}` : undefined;
  if (before && after && sameContent(before, after)) return { note: note ?? 'only its time or owner changed' };
  const areFiles = [before, after].every((entry) => !entry || kindOf(entry) === 'file');
  const [old, now] = areFiles ? [content(before), content(after)] : [];
  if (old && now && !old.equals(now)) return { note, sides: [old, now] };
  if (!before || !after) return { note: `${before ? 'deleted' : 'created'} ${describe(before ?? after)}` };
  return {
    note: areFiles
      ? `changed, ${byteSize(before.size)} → ${byteSize(after.size)}`
      : `was ${describe(before)}, is ${describe(after)}`,
  };
}
