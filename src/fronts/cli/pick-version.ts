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
import { firstChangesRows } from '../terminal/views/undo.ts';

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

  const { row } = await pickRun(
    page,
    {
      title: `${oneLine(shortPath(path, world))}, as it was before each of these runs`,
      keys: () => ({ take: 'choose' }),
      rowsFor: (words) => [...byRow.keys()].filter(({ query }) => query.includes(words)),
      detailsOf: (row) =>
        firstChangesRows(page, () => differencesFrom(path, byRow.get(row) as Version, session), world),
    },
    '',
  );
  return byRow.get(row) as Version;
}
