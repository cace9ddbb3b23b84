// A run's changes in words, for the terminal and for the page alike.

import { basename } from 'node:path';
import type { Direction } from '../../../core/direction.ts';
import { shortPath } from '../../../core/paths.ts';
import { byteSize, count, listed } from '../../../core/words.ts';
import type { World } from '../../../effects/world.ts';
import {
  type Difference,
  differencesOf,
  differencesOfRestoring,
  withBackupsAsEdits,
} from '../../../preview/differences.ts';
import { gitSummaryIn } from '../../../preview/git-summary.ts';
import { isInGit } from '../../../preview/preview.ts';
import { rewrittenIn } from '../../../store/git/references.ts';
import type { Restoration } from '../../../store/restore/plan.ts';
import { type Change, isQuiet, type Snapshot } from '../../../store/runs/record.ts';
import { type FileState, isUnsaved, kindOf, sameContent, sameEntry } from '../../../store/snapshot/file-state.ts';
import { savedBytes } from '../../../store/storage/objects.ts';
import { hasWork, type UndoView } from '../../../workflow/undo/undo.ts';
import { gapsText, otherEffectsText } from '../../wording/limits.ts';
import { tally } from './impact.ts';

const LARGEST_DIFFED_BYTES = 1_000_000;

const UNDOING = { deleted: 'removes', changed: 'reverts', moved: 'moves back', created: 'brings back' };

const gitSummaryOf = (differences: readonly Difference[]): string[] =>
  gitSummaryIn(
    rewrittenIn(differences.flatMap(({ path, before, after, to }) => (to ? [] : [{ path, sides: [before, after] }]))),
  );

export function overviewOf(changes: readonly Change[]): { own: Difference[]; gitSummary: string[]; summary: string } {
  const shown = differencesOf(withBackupsAsEdits(changes.filter((change) => !isQuiet(change))));
  const own = shown.filter((item) => !isInGit(item));
  return { own, gitSummary: gitSummaryOf(shown), summary: tally(shown) || 'no file changed' };
}

/** What these restorations, one after the other, change between them. */
export function restorationOverview(
  restorations: readonly Restoration[],
  direction: Direction,
): { items: Difference[]; gitSummary: string[]; summary: string } {
  const items = differencesOfRestoring(restorations);
  const summary = tally(items, direction === 'undo' ? UNDOING : undefined);
  const otherwise = restorations.some(({ steps }) => steps.some(({ change }) => !isQuiet(change)))
    ? 'leaves the files as they are'
    : 'has nothing that it can restore';
  return { items, gitSummary: gitSummaryOf(items), summary: summary || otherwise };
}

/** Each file that keeps its later lines, as it is and as the merge leaves it. */
export function mergesIn({ steps }: Restoration): Difference[] {
  return steps
    .filter(({ isMerged }) => isMerged)
    .map(({ path, current, wanted }) => ({
      path,
      status: 'changed',
      folder: false,
      bytes: 0,
      before: current,
      after: wanted,
    }));
}

/** A snapshot cannot tell who changed a file while a script ran. */
export function cautionAbout({ steps }: Restoration, direction: Direction, world: World): string | undefined {
  const paths = steps
    .filter(({ change }) => change.unexplained && !isQuiet(change))
    .map(({ path }) => shortPath(path, world));
  return direction === 'undo' && paths.length > 0
    ? `Drift cannot tell whether the command or you changed ${listed(paths)} while it ran. \`drift redo\` brings back all that undo takes.`
    : undefined;
}

/** What the run did that undo does not reach. */
export function leftOutOf({ gaps, beyond, others }: Snapshot, world: World): string[] {
  const byOthers = [...new Set(others.map(({ why }) => why))].map((cause) => {
    const paths = others.filter(({ why }) => why === cause).map(({ path }) => shortPath(path, world));
    return `${listed(paths, 4)} (${cause})`;
  });
  return [...gapsText(gaps, world), ...byOthers, ...otherEffectsText(beyond, world)];
}

/** The content before and after, where there is a difference to show, and in words what that would not show. */
export function detailOf({ before, after, to }: Difference): { note?: string | undefined; sides?: [Buffer, Buffer] } {
  if (to && (!before || !after || sameEntry(before, after) || isUnsaved(before))) return {};
  const mode = (entry: FileState): string => (entry.mode & 0o7777).toString(8);
  const describe = (entry: FileState | undefined): string =>
    kindOf(entry) === 'link'
      ? `a link to ${entry?.content}`
      : `a ${kindOf(entry)}${kindOf(entry) === 'file' ? ` of ${byteSize(entry?.size ?? 0)}` : ''}`;
  const content = (entry: FileState | undefined): Buffer | undefined =>
    !entry ? Buffer.alloc(0) : entry.size <= LARGEST_DIFFED_BYTES ? savedBytes(entry) : undefined;
  const isNewMode = before && after && kindOf(before) === kindOf(after) && before.mode !== after.mode;
  const note = isNewMode ? `mode ${mode(before)} → ${mode(after)}` : undefined;
  if (before && after && sameContent(before, after)) return { note: note ?? 'only its time or owner changed' };
  const areFiles = [before, after].every((entry) => !entry || kindOf(entry) === 'file');
  const [old, now] = areFiles ? [content(before), content(after)] : [];
  if (old && now && !old.equals(now) && ![old, now].some((bytes) => bytes.includes(0)))
    return { note, sides: [old, now] };
  if (!before || !after) return { note: `${before ? 'deleted' : 'created'} ${describe(before ?? after)}` };
  return {
    note: areFiles
      ? `changed, ${byteSize(before.size)} → ${byteSize(after.size)}`
      : `was ${describe(before)}, is ${describe(after)}`,
  };
}

/** "Undone" stands alone only when all of the run came back. */
export function outcomeOf(
  done: readonly UndoView[],
  direction: Direction,
  isPartial: boolean,
  redo: string = '`drift redo`',
): string {
  if (!done.some(hasWork)) return 'Nothing was touched: those files are as they should be already.';
  const inexact = done.flatMap((view) => view.inexact ?? []).map((path) => basename(path));
  if (inexact.length > 0)
    return `${direction === 'undo' ? 'Undone' : 'Redone'}, except for the extended attributes of ${listed(inexact)}, which could not be set.`;
  if (direction === 'redo') return 'Redone.';
  const merged = [
    ...new Set(
      done.flatMap(({ restoration }) =>
        restoration.steps.filter(({ isMerged }) => isMerged).map(({ path }) => basename(path)),
      ),
    ),
  ];
  const kept = merged.length > 0 ? `, with the later changes to ${listed(merged)} kept` : '';
  const skipped = done.flatMap((view) => view.skipped);
  const snapshots = done.map(({ run }) => run.snapshot);
  let limit = isPartial
    ? ' at those paths'
    : snapshots.some(({ gaps, beyond, others }) => [gaps, beyond, others].some((list) => list.length > 0)) ||
        skipped.some(({ cause }) => cause === 'beyond')
      ? ', except for what is left out'
      : snapshots.some(({ blind }) => blind) || skipped.length > 0
        ? ' in this folder. Drift could not see whether the command wrote anywhere else'
        : '';
  const wait = Math.max(...snapshots.map(({ waitSeconds = 0 }) => waitSeconds));
  if (wait > 0)
    limit += `. The copies were made up to ${count(wait, 'second')} before the command ran, so they lack anything that you wrote to those files while it waited for approval`;
  return `Undone${kept}${limit}. ${redo} makes the change again.`;
}
