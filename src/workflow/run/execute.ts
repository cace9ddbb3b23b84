// A command that Drift runs itself, between its snapshot and its record.

import { EXIT } from '../../core/errors.ts';
import { commandsOf } from '../../core/plan.ts';
import { scriptOf } from '../../effects/shell/quote.ts';
import { hasTrait } from '../../programs/facts.ts';
import { runScript } from '../../runner/run.ts';
import { type Snapshot, undoState } from '../../store/runs/record.ts';
import type { Session } from '../front.ts';
import type { Approval } from '../prepare.ts';
import { closeRun } from './close.ts';
import { noteProcess, openRun } from './open.ts';

/** Does the approved work between its snapshot and its record. Returns the snapshot too, if it can be undone. */
export async function withRun<Result extends { exitCode: number }>(
  approval: Approval,
  session: Session,
  work: (onStart: (pid: number) => void) => Promise<Result>,
): Promise<Result & { undoable: Snapshot | undefined }> {
  const run = await openRun(approval, session, { kind: 'drift' });
  const end = run.leavesJobs ? 'background' : 'sure';
  const result = await work((pid) => noteProcess(run, pid)).catch(async (error: unknown) => {
    await closeRun(run, { exitCode: EXIT.failure, end }, session);
    throw error;
  });
  const snapshot = await closeRun(run, { exitCode: result.exitCode, end }, session);
  return { ...result, undoable: snapshot && undoState(snapshot) === 'undoable' ? snapshot : undefined };
}

/** Runs an approved plan in bash, and returns its exit code. */
export async function execute(approval: Approval, session: Session, stdinIsSpent: boolean): Promise<number> {
  const { front, settings } = session;
  const script = scriptOf(commandsOf(approval.proposal.plan));
  const { exitCode, timedOutAfter, undoable } = await withRun(approval, session, async (onStart) => {
    const options = { timeoutSeconds: settings.timeout, stdinIsSpent, onStart };
    return session.sandbox
      ? (await import('./sandboxed.ts')).runSandboxed(script, approval, session, options)
      : runScript(script, options);
  });
  if (timedOutAfter !== undefined)
    front.notice(`It was stopped at its timeout of ${timedOutAfter} s. --timeout sets another, and 0 is none.`);
  const last = approval.proposal.effects.programs.at(-1);
  if (exitCode === 0 && last && !last.elsewhere && hasTrait(last.program, 'sets-state'))
    front.notice(
      `${last.program} ran in a shell of its own, so yours is as it was. Ask with Drift's key, and it runs in yours.`,
    );
  if (undoable && front.interactive) front.notice('`drift undo` takes this back.');
  return exitCode;
}
