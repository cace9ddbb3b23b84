// What a run has changed up to now, as a record that is not stored yet.

import type { Settings } from '../../config/schema.ts';
import { attributed } from '../../store/changes/authorship.ts';
import { withEarlier } from '../../store/changes/earlier.ts';
import { withoutRestores } from '../../store/changes/restores.ts';
import { referencesOf } from '../../store/git/data.ts';
import { FORMAT_VERSION, type Snapshot } from '../../store/runs/record.ts';
import type { Baseline, Run } from '../../store/runs/run.ts';
import { nextSequence } from '../../store/runs/time.ts';
import { compareScope } from '../../store/snapshot/snapshot.ts';
import { lossesIn } from '../../store/storage/worth.ts';

/** Time enough to save a file in another window. */
const SECONDS_TO_EDIT = 2;

/** `earlier` is its record, if it has been compared before. */
export function compareRun(
  run: Run,
  baseline: Baseline,
  endIsUnknown: boolean,
  earlier: Snapshot | undefined,
  settings: Settings,
): Snapshot {
  const { row, caller } = run;
  const waitSeconds = (caller.kind === 'agent' && caller.waitSeconds) || 0;
  const ended = nextSequence();
  const found = compareScope(row.id, baseline, settings);
  const circumstances = {
    longRunSeconds: settings.long_run_seconds,
    endIsUnknown,
    earlier: earlier?.files ?? [],
  };
  const changes = withoutRestores(found?.changes ?? [], row.id, circumstances.earlier);
  const { files, others } = attributed(changes, run, baseline, circumstances);
  const latest: Snapshot = {
    version: FORMAT_VERSION,
    id: row.id,
    timestamp: row.timestamp,
    ended: new Date().toISOString(),
    sequence: { began: row.sequence, ended },
    state: found ? 'done' : 'damaged',
    row,
    files,
    gaps: found?.gaps ?? baseline.gaps,
    beyond: baseline.beyond,
    blind: baseline.blind,
    waitSeconds: waitSeconds >= SECONDS_TO_EDIT && lossesIn(files).length > 0 ? waitSeconds : undefined,
    inBackground: run.leavesJobs || undefined,
    others,
    references: referencesOf(files),
    group: undefined,
  };
  return withEarlier(latest, run, earlier);
}
