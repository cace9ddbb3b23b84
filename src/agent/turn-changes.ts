// What a turn changed, by the snapshots and not by the model's word.

import { ancestors, shortPath } from '../core/paths.ts';
import { clipped, count, listed } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import { type Difference, differencesOf, withBackupsAsEdits } from '../preview/differences.ts';
import { isInGit } from '../preview/preview.ts';
import { netChanges } from '../store/changes/net.ts';
import { allSnapshots } from '../store/runs/load.ts';
import { pendingRuns } from '../store/runs/pending.ts';
import { isWhole, type Snapshot, undoState } from '../store/runs/record.ts';
import { isRecorded, type Run } from '../store/runs/run.ts';
import { isUnsaved, sameContent } from '../store/snapshot/file-state.ts';
import { commandOf } from '../workflow/undo/labels.ts';
import type { Remark } from './events.ts';
import type { Turn } from './turn.ts';

/** The recorded runs of each of these turns, oldest first. */
export function runsOfTurns(turns: readonly { turn?: string; runs?: string[] }[]): Snapshot[][] {
  const all = turns.length > 0 ? allSnapshots().sort((a, b) => a.sequence.began - b.sequence.began) : [];
  return turns.map(({ turn, runs = [] }) =>
    all.filter(({ id, row }) => (turn ? row?.turn === turn : runs.includes(id))),
  );
}

/** The runs of a turn whose changes are not recorded yet, as that of a command which has outlived its Drift. */
export function openRunsOf(turn: string | undefined): Run[] {
  return pendingRuns().filter((run) => turn && run.row.turn === turn && !isRecorded(run));
}

/** How the files differ after all of these runs. */
export function netDifferences(runs: readonly Snapshot[]): Difference[] {
  return differencesOf(withBackupsAsEdits(netChanges(runs.map(({ files }) => files))));
}

const isAlsoEdited = ({ to, before, after }: Difference): boolean =>
  Boolean(to && before && after && !isUnsaved(before) && !sameContent(before, after));

export function changeSummaryOf(
  { id, unseen, hasUsedTools }: Pick<Turn, 'id' | 'unseen' | 'hasUsedTools'>,
  world: World,
): Remark {
  const runs = runsOfTurns(hasUsedTools ? [{ turn: id }] : []).flat();
  const all = netDifferences(runs);
  const own = all.filter((item) => !isInGit(item));
  const parts = ['changed', 'created', 'moved', 'deleted'].flatMap((status) => {
    const items = own.filter((item) => item.status === status);
    // A folder goes without saying where a file in it is named.
    const around = new Set(items.flatMap(({ path, folder }) => (folder || status === 'moved' ? [] : ancestors(path))));
    const [files = [], folders = []] = [false, true].map((isFolder) =>
      items.filter(({ path, folder }) => folder === isFolder && !around.has(path)),
    );
    const amounts = [
      files.length > 0 && count(files.length, 'file'),
      folders.length > 0 && count(folders.length, 'folder'),
    ];
    const names = [...files, ...folders].map(
      (item) => shortPath(item.path, world) + (isAlsoEdited(item) ? ' with edits' : ''),
    );
    return names.length > 0 ? `${status} ${amounts.filter(Boolean).join(' and ')} (${listed(names)})` : [];
  });
  if (own.length < all.length) parts.push("changed git's own data");
  // A small model may make up what a file or a command says.
  const nothing = hasUsedTools ? 'changed no file' : 'ran nothing, opened nothing and changed no file';
  const blind = [...unseen].map((subject) => `\`${clipped(subject.replace(/\s+/g, ' '), 40)}\``);
  const limit = blind.length > 0 ? ` Drift cannot see all that ${listed(blind)} did.` : '';
  return {
    type: 'tally',
    text: `By Drift's own count, this turn ${listed(parts, 5) || nothing}.${limit}`,
    paths: own.map(({ path }) => path).slice(0, 1000),
    runs: runs.filter((run) => undoState(run) !== 'no changes').map((run) => run.id),
  };
}

export function summaryOfUnfinished(id: string, world: World): Remark[] {
  const unseen = [
    ...runsOfTurns([{ turn: id }])
      .flat()
      .filter((run) => !isWhole(run)),
    ...openRunsOf(id),
  ];
  return [
    { type: 'notice', text: 'This turn did not come to its end.' },
    changeSummaryOf({ id, unseen: new Set(unseen.map(({ row }) => commandOf(row))), hasUsedTools: true }, world),
  ];
}
