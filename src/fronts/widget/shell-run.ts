// The run of a shell's present line, whether the key proposed it or the user typed it.
import { bootId } from '../../core/processes.ts';
import { pendingRuns } from '../../store/runs/pending.ts';
import type { Snapshot } from '../../store/runs/record.ts';
import type { Run, ShellLine } from '../../store/runs/run.ts';
import type { Recorder } from '../../workflow/run/close.ts';
import { SUSPENDED } from './protocol.ts';

type ShellRun = Run & { caller: ShellLine };

export function runOfShell(shellPid: number): ShellRun | undefined {
  return pendingRuns().find((run): run is ShellRun => {
    const { caller, state, started } = run;
    const isWaiting = caller.kind === 'shell' && !caller.returned && (state === 'running' || state === 'background');
    return isWaiting && caller.pid === shellPid && started.boot === bootId();
  });
}

/** `status` is the line's exit code as the shell gives it, or anything else if that is not known. */
export async function closeShellRun(run: ShellRun, status: string, recorder: Recorder): Promise<Snapshot | undefined> {
  const { closeRun } = await import('../../workflow/run/close.ts');
  const exitCode = /^\d+$/.test(status) ? Number(status) : null;
  const end = run.leavesJobs || SUSPENDED.includes(exitCode ?? 0) ? 'background' : 'sure';
  return closeRun({ ...run, caller: { ...run.caller, returned: true } }, { exitCode, end }, recorder);
}
