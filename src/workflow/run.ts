// The second and third phases: save what undo needs, and after the command, compare and record.
import { rmSync } from 'node:fs';
import type { Settings } from '../config/schema.ts';
import { DriftError, EXIT, errorMessage, orUndefined } from '../core/errors.ts';
import { ownerOf } from '../core/lock.ts';
import { commandsOf } from '../core/plan.ts';
import type { Reporter } from '../core/reporter.ts';
import { byteSize, count, listed } from '../core/words.ts';
import { scriptOf } from '../effects/quote.ts';
import { runScript } from '../runner/run.ts';
import { abandonedRuns } from '../store/abandoned.ts';
import { findRow, type HistoryRow, shortId } from '../store/history.ts';
import { type Dropped, heldBytes, limitsOf, pruneIfDue } from '../store/prune.ts';
import { beforePath, type Change, canUndo, loadSnapshot, type Snapshot, undoState } from '../store/record.ts';
import { closeSnapshot, noteCommand, openSnapshot } from '../store/snapshot.ts';
import type { Session } from './front.ts';
import type { Approval } from './prepare.ts';
import { newRow, record } from './record.ts';
import { commandOf, runLabel } from './timeline.ts';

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
    const { roots, survey, beyond, certainty } = outlook.coverage;
    if (!survey) return row;
    const saved = { ...row, snapshot_id: row.id };
    await openSnapshot(
      { row: saved, owner: ownerOf(ownerPid), roots, survey, beyond, blind: certainty === 'blind' },
      front,
    );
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

function reportHeld({ id, files }: Snapshot, settings: Settings, reporter: Reporter): void {
  const isGone = ({ before, after }: Change): boolean =>
    Boolean(before?.held ?? (before?.saved && before.content !== after?.content));
  const held = files.filter(isGone).reduce((sum, { before }) => sum + (before?.size ?? 0), 0);
  const { bytes: cap, days } = limitsOf(settings);
  if (held <= Math.min(NOTABLE_BYTES, cap) && heldBytes(id) === 0) return;
  const otherwise =
    held > cap
      ? `they go with the next run that changes a file, because the store's cap is ${byteSize(cap)}`
      : `they stay for up to ${count(days, 'day')}`;
  reporter.notice(
    `${byteSize(held)} are held for undo. \`drift cleanup ${shortId(id)}\` lets them go. Otherwise ${otherwise}.`,
  );
}

function reportDropped(dropped: readonly Dropped[], settings: Settings, reporter: Reporter): void {
  const { bytes, days } = limitsOf(settings);
  const causes = { size: `To keep the store under ${byteSize(bytes)}`, age: `After ${count(days, 'day')}` };
  for (const [cap, cause] of Object.entries(causes)) {
    const runs = dropped
      .filter((run) => run.cap === cap)
      .map(({ id, row }) => runLabel({ id, command: commandOf(row) }));
    if (runs.length > 0) reporter.notice(`${cause}, ${listed(runs, 2)} can no longer be undone.`);
  }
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
    reporter.notice(
      `What changed could not be recorded yet (${errorMessage(error)}). Mend that, and \`drift undo\` will try again.`,
    );
  }
  const isRecorded = (exitCode === null && findRow(({ id }) => id === row.id) !== undefined) || record(row, reporter);
  if (snapshot?.state !== 'done') return undefined;
  if (isRecorded) rmSync(beforePath(snapshot.id), { force: true });
  const { id, damage } = snapshot;
  if (damage) reporter.notice(`The run ${shortId(id)} cannot be undone: ${damage}.`);
  if (!canUndo(snapshot)) return snapshot;
  reportDropped(orUndefined(() => pruneIfDue(settings, id)) ?? [], settings, reporter);
  reportHeld(snapshot, settings, reporter);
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
  work: (onStart: (pid: number) => void) => Promise<Result>,
): Promise<Result & { undoable: Snapshot | undefined }> {
  const { settings, front } = session;
  const row = await begin(approval, session);
  const onStart = (pid: number): void =>
    orUndefined(() => (row.snapshot_id ? noteCommand(row.snapshot_id, pid) : undefined));
  const result = await work(onStart).catch(async (error: unknown) => {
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
  const { exitCode, timedOutAfter, undoable } = await guarded(approval, session, (onStart) =>
    runScript(script, { timeoutSeconds: settings.timeout, stdinIsSpent, onStart }),
  );
  if (timedOutAfter !== undefined)
    front.notice(`It was stopped at its timeout of ${timedOutAfter} s. --timeout sets another, and 0 is none.`);
  if (undoable && front.interactive) front.notice('`drift undo` takes this back.');
  return exitCode;
}
