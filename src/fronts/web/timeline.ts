import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import type { World } from '../../effects/world.ts';
import { idOf, recentRows } from '../../store/history.ts';
import { upgraded } from '../../store/legacy.ts';
import type { Direction } from '../../store/record.ts';
import { searchFor } from '../../store/search.ts';
import { usingStore } from '../../store/store.ts';
import { settleAbandoned } from '../../workflow/finish.ts';
import type { Session } from '../../workflow/front.ts';
import { runById, undoOf } from '../../workflow/timeline.ts';
import { travel } from '../../workflow/undo.ts';
import { cautionAbout, detailOf, leftOutOf, overviewOf, restorationOverview } from '../terminal/changes.ts';
import { oneLine, visible } from '../terminal/text.ts';
import type { Restored, RunChanges, RunSummary } from './protocol.ts';
import { fileChange } from './side-by-side.ts';

const MOST_FILES = 100;

export async function runs(
  { settings, front, world }: Session,
  search: string | undefined,
  most: number,
): Promise<RunSummary[]> {
  await settleAbandoned(settings, front);
  return recentRows(most, searchFor({ words: search })).map((row) => ({
    id: idOf(row),
    timestamp: row.timestamp,
    query: visible(row.query),
    command: visible(commandsOf(row.plan).join('\n')),
    folder: oneLine(shortPath(row.cwd ?? '', { cwd: '/', home: world.home })),
    risk: row.plan.risk,
    executed: row.executed,
    exit_code: row.exit_code,
    duration_ms: row.duration_ms,
    undo: undoOf(row),
  }));
}

export function changesOf(id: string, world: World): Promise<RunChanges> {
  return usingStore(() => {
    const { snapshot, cwd = world.cwd } = runById(id);
    const there = { ...world, cwd };
    const { own, gitNews, summary } = overviewOf(upgraded(snapshot).files);
    const files = own.slice(0, MOST_FILES).map((change) => {
      const { note, sides } = detailOf(change);
      return fileChange(change, sides, there, note);
    });
    return {
      summary: oneLine([gitNews.length > 0 ? `${summary}.` : summary, ...gitNews].join(' ')),
      leftOut: leftOutOf(snapshot, there).map(oneLine),
      files,
      more: own.length - files.length,
    };
  });
}

/** A conflict is never overruled from here. */
export async function restore(direction: Direction, id: string, session: Session): Promise<Restored> {
  const [done] = await travel({ direction, id, only: [] }, session, () => {});
  if (!done) throw new DriftError('Drift is set to a dry run, so nothing was touched.');
  const { restoration } = done;
  const conflicts = restoration.held
    .slice(0, MOST_FILES)
    .map(({ path, why }) => oneLine(`${shortPath(path, session.world)}: ${why}`));
  const caution = cautionAbout(restoration, direction, session.world);
  return {
    summary: restorationOverview(restoration, direction).summary,
    conflicts,
    caution: caution && oneLine(caution),
  };
}
