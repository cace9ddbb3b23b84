// What a turn changed, by the snapshots and not by the model's word.

import { shortPath } from '../core/paths.ts';
import { clipped, count, listed } from '../core/words.ts';
import type { World } from '../effects/world.ts';
import { type Difference, differencesOf, withBackupsAsEdits } from '../preview/differences.ts';
import { isInGit } from '../preview/preview.ts';
import { netChanges } from '../store/changes/net.ts';
import { loadSnapshot } from '../store/runs/load.ts';
import type { Snapshot } from '../store/runs/record.ts';
import type { Remark } from './events.ts';
import type { Turn } from './turn.ts';

/** How the files differ after all of these runs. */
export function netDifferences(runs: readonly Snapshot[]): Difference[] {
  return differencesOf(withBackupsAsEdits(netChanges(runs.map(({ files }) => files))));
}

export function changeSummaryOf({ runs, unseen, hasUsedTools }: Turn, world: World): Remark {
  const all = netDifferences(runs.flatMap((id) => loadSnapshot(id) ?? []));
  const own = all.filter((item) => !isInGit(item));
  const parts = ['changed', 'created', 'moved', 'deleted'].flatMap((status) => {
    const items = own.filter((item) => item.status === status);
    const files = items.filter(({ folder }) => !folder);
    const names = (files.length > 0 ? files : items).map(({ path }) => shortPath(path, world));
    return names.length > 0
      ? `${status} ${count(names.length, files.length > 0 ? 'file' : 'folder')} (${listed(names)})`
      : [];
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
    runs,
  };
}
