// `drift restore PATH` in a terminal: the versions, each beside how it differs from what is there now.
import { errorSentence } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { planOf } from '../../core/plan.ts';
import type { Version } from '../../store/versions/versions.ts';
import type { Session } from '../../workflow/front.ts';
import { differencesFrom } from '../../workflow/undo/restore.ts';
import { listedVersion } from '../../workflow/undo/versions.ts';
import { Output } from '../terminal/output.ts';
import { pickRun } from '../terminal/picker.ts';
import { oneLine } from '../terminal/text.ts';
import type { ListedRow } from '../terminal/views/history.ts';
import { changesRows } from '../terminal/views/undo.ts';

const MOST_LINES = 300;

export async function pickVersion(path: string, versions: readonly Version[], session: Session): Promise<Version> {
  const { world } = session;
  const page = new Output(process.stderr);
  const byRow = new Map(
    versions.map((version): [ListedRow, Version] => {
      const { timestamp, command } = listedVersion(version);
      return [
        {
          id: '',
          timestamp,
          query: command,
          plan: planOf(command),
          executed: true,
          exit_code: 0,
          snapshot_id: null,
          undo: '',
        },
        version,
      ];
    }),
  );
  const detailsOf = (row: ListedRow): string[] => {
    const lines: string[] = [];
    try {
      for (const rows of changesRows(page, differencesFrom(path, byRow.get(row) as Version, session), world))
        if (lines.push(...rows.slice(0, MOST_LINES)) > MOST_LINES) break;
    } catch (error) {
      // One version that is damaged or too large must not hide the others.
      lines.push(oneLine(errorSentence(error)));
    }
    return lines;
  };
  const { row } = await pickRun(
    page,
    {
      title: `${oneLine(shortPath(path, world))}, as it was before each of these runs`,
      keys: () => ({ take: 'choose' }),
      rowsFor: (words) => [...byRow.keys()].filter(({ query }) => query.includes(words)),
      detailsOf,
    },
    '',
  );
  return byRow.get(row) as Version;
}
