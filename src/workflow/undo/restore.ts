// Brings back paths, each as it was in one of its versions. That is a run of its own, which can be undone.

import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { v4 as uuid } from 'uuid';
import { closest } from '../../core/distance.ts';
import { attempt, DriftError, UNREACHABLE } from '../../core/errors.ts';
import { append } from '../../core/lists.ts';
import { shortPath } from '../../core/paths.ts';
import { planOf } from '../../core/plan.ts';
import { listed } from '../../core/words.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import type { World } from '../../effects/world.ts';
import { terminalId } from '../../runner/terminal.ts';
import { changeOf } from '../../store/changes/compare.ts';
import { referencesOf } from '../../store/git/data.ts';
import { cleanRow, type HistoryRow, shortId } from '../../store/history/history.ts';
import { assertContentIsThere, restore } from '../../store/restore/apply.ts';
import { onDisk } from '../../store/restore/file-view.ts';
import { planRestoration, type Restoration, type RestoreOptions } from '../../store/restore/plan.ts';
import { lockingPaths } from '../../store/runs/locks.ts';
import type { Change } from '../../store/runs/record.ts';
import { FORMAT_VERSION, type Snapshot, saveSnapshot } from '../../store/runs/record.ts';
import { nextSequence } from '../../store/runs/time.ts';
import { type Access, withAccess } from '../../store/snapshot/access.ts';
import { kindOf } from '../../store/snapshot/file-state.ts';
import { mostSavedBytes } from '../../store/snapshot/save-methods.ts';
import { LARGEST_PACKED_BYTES, StoreWriter, usingStore } from '../../store/storage/objects.ts';
import { changesToRestore, type Target } from '../../store/versions/changes.ts';
import { type Version, versionsOf } from '../../store/versions/versions.ts';
import { requireConsent, type Session } from '../front.ts';
import { record } from '../run/record.ts';
import { deletedPaths } from './versions.ts';

export interface PathRestore {
  targets: readonly Target[];
  snapshot: Snapshot;
  restoration: Restoration;
  /** Once it is done: the paths whose extended attributes could not be set. */
  inexact?: string[];
}

export const MOST_LISTED = 100;
const MOST_DIFFED = 100;
/** What is in the way is overwritten, since the person has asked for just this path. Undo brings it back. */
const OPTIONS: RestoreOptions = { direction: 'redo', force: true, only: [] };

/** The last `most`, newest first. It throws if there is none. */
export function heldVersions(path: string, { world }: Session, most: number = MOST_LISTED): [Version, ...Version[]] {
  const [first, ...rest] = versionsOf(path, most);
  if (first) return [first, ...rest];
  const deleted = deletedPaths(dirname(path), MOST_LISTED).map((one) => one.path);
  // A write through a link is on record under the name of the file that it leads to.
  const real = attempt(UNREACHABLE, () => realpathSync(path)) ?? path;
  const [near] = real !== path && versionsOf(real, 1).length > 0 ? [real] : closest(path, deleted, 2);
  throw new DriftError(
    `Drift holds no earlier version of ${shortPath(path, world)}.`,
    near ? `Did you mean ${shortPath(near, world)}?` : '`drift restore` lists what runs have lately deleted here.',
  );
}

/** The path's version from before the run whose id starts with `from`, or else its newest. */
export function targetFor(path: string, from: string | undefined, session: Session): Target {
  if (from === undefined) return { path, version: heldVersions(path, session, 1)[0] };
  const versions = heldVersions(path, session, Number.POSITIVE_INFINITY);
  const [version, other] = versions.filter(({ runs: [run] }) => run.id.startsWith(from));
  if (version && !other) return { path, version };
  throw new DriftError(
    other
      ? `${from} could be more than one run.`
      : `No version of ${shortPath(path, session.world)} is from the run ${from}.`,
    '`drift restore --list PATH` shows its versions.',
  );
}

/** One step for each run that a version is from, so that `drift again` can repeat it. */
function commandFor(targets: readonly Target[], world: World): string {
  const byRun = new Map<string, string[]>();
  for (const { path, version } of targets)
    append(byRun, shortId(version.runs[0].id), shortPath(path, { ...world, home: '/' }));
  const operands = (paths: string[]): string[] =>
    paths.some((path) => path.startsWith('-')) ? ['--', ...paths] : paths;
  return [...byRun]
    .map(([id, paths]) => commandLine(['drift', 'restore', '--from', id, ...operands(paths)]))
    .join('; ');
}

function planned(
  targets: readonly Target[],
  { settings, world, turn }: Session,
  access: Access,
  query?: string,
): PathRestore {
  const { changes: files, held } = changesToRestore(targets, onDisk(access), mostSavedBytes(settings));
  const [id, timestamp, command] = [uuid(), new Date().toISOString(), commandFor(targets, world)];
  const row: HistoryRow = {
    ...{ id, timestamp, query: query ?? command, plan: planOf(command), executed: true, exit_code: 0, snapshot_id: id },
    ...{ cwd: world.cwd, terminal: terminalId(), turn, read_only: false, unrepeatable: true },
  };
  const snapshot: Snapshot = {
    ...{
      version: FORMAT_VERSION,
      id,
      timestamp,
      ended: timestamp,
      sequence: { began: 0, ended: 0 },
      state: 'done',
      row: cleanRow(row),
      files,
    },
    ...{ gaps: [], beyond: [], blind: false, others: [], references: referencesOf(files), group: undefined },
  };
  const restoration = planRestoration(snapshot, OPTIONS, onDisk(access));
  restoration.held.push(...held);
  assertContentIsThere(restoration.steps);
  // So that the preview can show how the two differ.
  const writer = new StoreWriter();
  for (const step of restoration.steps.slice(0, MOST_DIFFED))
    if (step.current && step.wanted && kindOf(step.current) === 'file' && step.current.size <= LARGEST_PACKED_BYTES)
      step.expected = step.current = { ...step.current, ...writer.save(step.from), mode: step.current.mode };
  writer.close();
  return { targets, snapshot, restoration };
}

/** The changes that restoring the version would make, with the content of both sides where that is small. */
export function differencesFrom(path: string, version: Version, session: Session): Change[] {
  const { steps } = withAccess((access) => planned([{ path, version }], session, access)).restoration;
  return steps.map(({ path: place, current, wanted }) => changeOf(place, current, wanted));
}

/** Shows what would change, confirms, and does it. Undefined after a dry run, or if the paths are as they were already. */
export async function restorePaths(
  targets: readonly Target[],
  session: Session,
  show: (plan: PathRestore) => void,
  query?: string,
): Promise<PathRestore | undefined> {
  const shown = await usingStore(() => withAccess((access) => planned(targets, session, access)));
  const { steps, held } = shown.restoration;
  const paths = targets.map(({ path }) => path);
  const names = listed(paths.map((path) => shortPath(path, session.world)));
  if (steps.length + held.length === 0)
    return void session.front.notice(
      `${names} ${paths.length > 1 ? 'are as they were' : 'is as it was'} then, so nothing was touched.`,
    );
  show(shown);
  if (session.settings.dry_run) return undefined;
  if (steps.length === 0) return shown;
  await requireConsent(session, `Restore ${paths.length > 1 ? 'them' : 'it'}?`, 'Nothing was touched');
  // The files may have changed while the question stood.
  return lockingPaths(paths, () =>
    withAccess((access) => {
      const done = planned(targets, session, access, query);
      const { snapshot, restoration } = done;
      const sequence = nextSequence();
      const made = new Set(restoration.steps.map(({ change }) => change));
      Object.assign(snapshot, {
        sequence: { began: sequence, ended: sequence },
        files: snapshot.files.filter((change) => made.has(change)),
      });
      done.inexact = restore(snapshot, { ...restoration, settled: [] }, OPTIONS, access);
      saveSnapshot({ ...snapshot, references: referencesOf(snapshot.files) });
      record({ ...(snapshot.row as HistoryRow), sequence }, session.front);
      return done;
    }),
  );
}
