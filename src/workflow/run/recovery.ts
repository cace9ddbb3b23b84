// Pending runs whose caller has not closed them: it was killed, its last word never came, or its job goes on.
import { commandsOf } from '../../core/plan.ts';
import { terminalId } from '../../runner/terminal.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { loadRun, pendingRuns } from '../../store/runs/pending.ts';
import { isOverdue, isRecorded, isUnderWay, type Run } from '../../store/runs/run.ts';
import { closeRun, discardRun, finalise, type Recorder } from './close.ts';

/** Closes or reports the runs that nothing works on any more. */
export async function recoverRuns(recorder: Recorder): Promise<void> {
  for (const run of pendingRuns().reverse()) {
    const { row, state, baseline } = run;
    if (isOverdue(run)) finalise(run, loadSnapshot(row.id));
    if (isRecorded(run) || isUnderWay(run)) continue;
    // Its process may have moved it on, and ended, since the list was read.
    if (loadRun(row.id)?.state !== state) continue;
    const command = commandsOf(row.plan).join('; ');
    // Without a snapshot or a second hook, nothing shows that an agent's command ran.
    if (state === 'saving' || (!baseline && run.caller.kind === 'agent')) discardRun(run);
    else if (!(await closeRun(run, { exitCode: row.exit_code, end: 'sure' }, recorder))) continue;
    // A guarded command does not wait for a Drift that fails, and is often left without a last word.
    if (row.by) continue;
    recorder.front.notice(
      state === 'saving'
        ? `Drift was interrupted while it saved the files for \`${command}\`. The command never ran, and nothing was changed.`
        : `Drift was interrupted while \`${command}\` ran. What has changed since is now recorded.`,
    );
  }
}

/** A line in another terminal is left to its shell, and a command of Drift's own to that Drift. */
function isBehind({ state, caller, row, baseline }: Run): boolean {
  if (state === 'background') return true;
  const isOurs = caller.kind === 'agent' || (caller.kind === 'shell' && row.terminal === terminalId());
  return state === 'running' && isOurs && baseline !== undefined;
}

/** Brings every record up to date, before the records are shown or used. */
export async function catchUp(recorder: Recorder): Promise<void> {
  await recoverRuns(recorder);
  // Newest first, so that each call is told from those after it.
  for (const run of pendingRuns().filter(isBehind))
    await closeRun(run, { exitCode: run.row.exit_code, end: 'background' }, recorder);
}

/** Stops following the runs that are recorded, though they may still go on. */
export function finaliseRecorded(): void {
  for (const run of pendingRuns().filter(isRecorded)) finalise(run, loadSnapshot(run.row.id));
}
