// The second and third phases: save what undo needs, and after the command, compare and record.
import { rmSync } from 'node:fs';
import type { Settings } from '../config/schema.ts';
import { DriftError, EXIT, errorMessage, orUndefined } from '../core/errors.ts';
import { ownerOf } from '../core/lock.ts';
import { commandsOf } from '../core/plan.ts';
import type { Reporter } from '../core/reporter.ts';
import { byteSize } from '../core/words.ts';
import { scriptOf } from '../effects/quote.ts';
import { runScript } from '../runner/run.ts';
import { abandonedRuns } from '../store/abandoned.ts';
import { kindOf } from '../store/entry.ts';
import { findRow, type HistoryRow, shortId } from '../store/history.ts';
import { pruneIfDue } from '../store/prune.ts';
import { beforePath, loadSnapshot, type Snapshot, undoState } from '../store/record.ts';
import { closeSnapshot, openSnapshot } from '../store/snapshot.ts';
import type { Session } from './front.ts';
import type { Approval } from './prepare.ts';
import { newRow, record } from './record.ts';

/** Above this, the user hears how much a run has left in the store. */
const NOTABLE_BYTES = 50_000_000;

/** Returns the run's history row, which is all that `finish` needs. `ownerPid` is the process that will run the command. */
export async function begin(
  { proposal, outlook, decision }: Approval,
  session: Session,
  ownerPid: number = process.pid,
): Promise<HistoryRow> {
  const { front, settings } = session;
  const row = { ...newRow(proposal, session), executed: true };
  if (!outlook || !settings.auto_snapshot || (decision.action === 'run' && decision.withoutSnapshot)) return row;
  await settleAbandoned(settings, front);
  try {
    const { roots, survey, beyond } = outlook.coverage;
    if (!survey) return row;
    const saved = { ...row, snapshot_id: row.id };
    await openSnapshot({ row: saved, owner: ownerOf(ownerPid), roots, survey, beyond }, front);
    return saved;
  } catch (error) {
    const failure = `The snapshot failed (${errorMessage(error)})`;
    if (front.interactive && (await front.confirm(`${failure}. Run it without undo?`))) return row;
    throw new DriftError(
      `${failure}, so nothing was run.`,
      'Free some space with `drift cleanup`, or add --no-snapshot to run without undo.',
      EXIT.failure,
    );
  }
}

function reportHeld({ id, files }: Snapshot, reporter: Reporter): void {
  const held = files.reduce(
    (sum, { before, after }) =>
      sum + (kindOf(before) === 'file' && before?.saved && before.content !== after?.content ? before.size : 0),
    0,
  );
  if (held > NOTABLE_BYTES)
    reporter.notice(`${byteSize(held)} are held for undo. \`drift cleanup ${shortId(id)}\` lets them go.`);
}

/** Returns the snapshot, if the run has one and it could be closed. */
export async function finish(
  begun: HistoryRow,
  exitCode: number | null,
  settings: Settings,
  reporter: Reporter,
): Promise<Snapshot | undefined> {
  const row = {
    ...begun,
    exit_code: exitCode,
    duration_ms: exitCode === null ? undefined : Date.now() - Date.parse(begun.timestamp),
  };
  let snapshot = row.snapshot_id ? loadSnapshot(row.snapshot_id) : undefined;
  try {
    if (snapshot?.state === 'running') snapshot = await closeSnapshot(snapshot, row, settings);
  } catch (error) {
    reporter.notice(`What changed could not be recorded yet (${errorMessage(error)}). \`drift undo\` will try again.`);
  }
  const isRecorded = (exitCode === null && findRow(({ id }) => id === row.id) !== undefined) || record(row, reporter);
  if (snapshot?.state !== 'done') return undefined;
  if (isRecorded) rmSync(beforePath(snapshot.id), { force: true });
  const { id } = snapshot;
  orUndefined(() => pruneIfDue(settings, id));
  reportHeld(snapshot, reporter);
  return snapshot;
}

/** Finishes or reports the runs whose Drift was killed. */
export async function settleAbandoned(settings: Settings, reporter: Reporter): Promise<void> {
  for (const { row, ran } of abandonedRuns()) {
    const command = commandsOf(row.plan).join('; ');
    if (!ran)
      reporter.notice(
        `The snapshot for \`${command}\` was interrupted. The command never ran, and nothing was changed.`,
      );
    else if (await finish(row, row.exit_code, settings, reporter))
      reporter.notice(`Drift was interrupted while \`${command}\` ran. What has changed since is now recorded.`);
  }
}

/** Does the approved work between its snapshot and its record. Returns the snapshot too, if it can be undone. */
export async function guarded<Result extends { exitCode: number }>(
  approval: Approval,
  session: Session,
  work: () => Promise<Result>,
): Promise<Result & { undoable: Snapshot | undefined }> {
  const { settings, front } = session;
  const row = await begin(approval, session);
  const result = await work().catch(async (error: unknown) => {
    await finish(row, EXIT.failure, settings, front);
    throw error;
  });
  const snapshot = await finish(row, result.exitCode, settings, front);
  return { ...result, undoable: snapshot && undoState(snapshot) === 'undoable' ? snapshot : undefined };
}

/** Runs an approved plan in bash, and returns its exit code. */
export async function execute(approval: Approval, session: Session, stdinIsSpent: boolean): Promise<number> {
  const { front, settings } = session;
  const script = scriptOf(commandsOf(approval.proposal.plan));
  const { exitCode, timedOutAfter, undoable } = await guarded(approval, session, () =>
    runScript(script, { timeoutSeconds: settings.timeout, stdinIsSpent }),
  );
  if (timedOutAfter !== undefined)
    front.notice(`It was stopped at its timeout of ${timedOutAfter} s. --timeout sets another, and 0 is none.`);
  if (undoable && front.interactive) front.notice('`drift undo` takes this back.');
  return exitCode;
}
