// Opens a run before its command, for every way in. store/runs/run.ts names the states, and close.ts does the rest.

import { writeFileSync } from 'node:fs';
import { attempt, DISK_FULL, DriftError, EXIT, errorMessage, UNREACHABLE } from '../../core/errors.ts';
import { statOf } from '../../core/file-names.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { ownerOf } from '../../core/processes.ts';
import type { Reporter } from '../../core/reporter.ts';
import { cleanRow, historyBytes } from '../../store/history/history.ts';
import { pendingRuns, saveRun } from '../../store/runs/pending.ts';
import { reservePath, snapshotPath } from '../../store/runs/record.ts';
import type { Baseline, Caller, Run } from '../../store/runs/run.ts';
import { nextSequence, now } from '../../store/runs/time.ts';
import { type FileOperations, totalOf } from '../../store/snapshot/file-operations.ts';
import { saveScope } from '../../store/snapshot/snapshot.ts';
import type { Survey } from '../../store/snapshot/survey.ts';
import { release } from '../../store/storage/hard-links.ts';
import { usingStore } from '../../store/storage/objects.ts';
import type { Session } from '../front.ts';
import type { Impact } from '../impact.ts';
import type { Approval } from '../prepare.ts';
import { discardRun } from './close.ts';
import { newRow } from './record.ts';
import { recoverRuns } from './recovery.ts';

const RESERVE_BYTES = 64 << 10;

/** A call that its agent's user has refused is still pending, and its links would make gzip refuse those files. */
function releaseOthersLinks({ withOtherNames, uncopied, linked }: Survey, operations: FileOperations): void {
  const runs = pendingRuns();
  for (const { path } of withOtherNames.filter(({ path }) => !uncopied.has(path) && totalOf(operations.at(path)) > 0)) {
    for (const { row } of runs) release(row.id, path);
    if (statOf(path)?.nlink === 1) linked.delete(path);
  }
}

async function saveFiles(run: Run, { coverage, concrete }: Impact, front: Reporter): Promise<Baseline | undefined> {
  const { roots, survey, beyond, certainty } = coverage;
  if (!survey) return undefined;
  const { id } = run.row;
  if (concrete.operations.compresses) releaseOthersLinks(survey, concrete.operations);
  const bar = front.progress('Saving for undo', survey.bytes);
  let done = 0;
  try {
    return await usingStore(() => {
      saveRun(run);
      makePrivateFolder(snapshotPath(id));
      const saved = saveScope(id, survey, (amount) => {
        done += amount;
        bar.update(done);
      });
      writeFileSync(reservePath(id), Buffer.alloc(RESERVE_BYTES, 1), { mode: 0o600 });
      return { ...saved, roots, beyond, blind: certainty === 'blind' };
    });
  } finally {
    bar.end();
  }
}

/** When this returns, all that undo needs is safe on disk. */
export async function openRun(
  { proposal, impact, decision }: Approval,
  session: Session,
  caller: Caller,
  inBackground: boolean = false,
): Promise<Run> {
  const { front, settings } = session;
  const saves =
    impact?.coverage.survey && settings.auto_snapshot && !(decision.action === 'run' && decision.withoutSnapshot);
  if (saves) await recoverRuns(session);
  const row = cleanRow({ ...newRow(proposal, session), executed: true, sequence: 0 });
  // A shell may go on without a Drift that is killed while it saves, so until then the run is Drift's alone.
  const own = ownerOf(process.pid);
  const run: Run = {
    state: 'saving',
    row,
    caller,
    processes: [own],
    leavesJobs: inBackground || proposal.effects.leavesJobs,
    started: now(),
    historyBytes: historyBytes(),
    baseline: undefined,
  };
  const running: Run = { ...run, state: 'running', processes: caller.kind === 'shell' ? [ownerOf(caller.pid)] : [own] };
  try {
    row.sequence = nextSequence();
    const baseline = saves ? await saveFiles(run, impact, front) : undefined;
    const opened = { ...running, row: { ...row, snapshot_id: baseline ? row.id : null }, baseline };
    if (baseline || caller.kind !== 'drift') saveRun(opened, baseline !== undefined);
    return opened;
  } catch (error) {
    attempt(UNREACHABLE, () => discardRun(run));
    if (proposal.origin) throw error;
    const failure = `Saving the files for undo failed (${errorMessage(error)})`;
    if (!saves || (front.interactive && (await front.confirm(`${failure}. Run it without undo?`)))) return running;
    throw new DriftError(
      `${failure}, so nothing was run.`,
      'Free some space with `drift cleanup`, or add --no-snapshot to run without undo.',
      EXIT.failure,
    );
  }
}

/** The run then stays open for as long as that process lives, whatever becomes of Drift. */
export function noteProcess(run: Run, pid: number): void {
  if (run.baseline) attempt(DISK_FULL, () => saveRun({ ...run, processes: [...run.processes, ownerOf(pid)] }));
}
