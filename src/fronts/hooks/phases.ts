// The path for a command that an agent runs, between two of its hooks.

import type { Objection } from '../../coding-agents/agent.ts';
import { DriftError, EXIT, errorSentence } from '../../core/errors.ts';
import { commandsOf } from '../../core/plan.ts';
import { clipped } from '../../core/words.ts';
import { isChange } from '../../effects/effects.ts';
import { loadRun, saveRun } from '../../store/runs/pending.ts';
import type { AgentCall, Run } from '../../store/runs/run.ts';
import { inputHash, isUnderWay } from '../../store/runs/run.ts';
import { secondsSince } from '../../store/runs/time.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import { tellGaps, tellLosses } from '../gap-notices.ts';
import type { AgentRun } from './conversation.ts';
import { ClientConversation } from './conversation.ts';
import type { HookEvent } from './event.ts';
import { proposalOf, worldOf } from './proposal.ts';

/** Cursor can announce one command in two ways. */
const SAME_CALL_SECONDS = 10;
/** Secrets are removed from more of a prompt than is kept, so that the cut splits none. */
const [MOST_READ, LONGEST_PROMPT] = [20_000, 500];

const closing = (): Promise<typeof import('../../workflow/run/close.ts')> => import('../../workflow/run/close.ts');

/** A call that has not surely ended is recorded as far as it has come. A job is followed until the next turn starts. */
async function endTurnOf(runs: readonly AgentRun[], nextHasStarted: boolean, session: Session): Promise<void> {
  for (const run of runs.filter(({ baseline, state }) => baseline && state !== 'unconfirmed')) {
    const { caller, leavesJobs, row } = run;
    const isFollowed = leavesJobs && caller.progress !== 'waiting';
    const end = caller.progress === 'waiting' ? 'unconfirmed' : isFollowed && !nextHasStarted ? 'background' : 'sure';
    const snapshot = await (await closing()).closeRun(run, { exitCode: row.exit_code, end }, session);
    await tellLosses(snapshot, session);
    const pending = end === 'background' ? loadRun(snapshot?.id ?? row.id) : undefined;
    if (pending) saveRun({ ...pending, caller: { ...caller, progress: 'turn ended' } });
    if (isFollowed && nextHasStarted)
      session.front.notice(
        `If \`${clipped(commandsOf(row.plan).join('; '), 60)}\` is still running, undo does not cover what it changes from now on.`,
      );
  }
}

/** The turn's calls that have not surely ended, or are not recorded, are compared before another one writes over their work. */
async function lookBackAt(runs: readonly AgentRun[], session: Session): Promise<void> {
  for (const run of runs) {
    const [{ checkpointRun, closeRun }, { state, caller, row }] = [await closing(), run];
    if (state === 'ended' && !isUnderWay(run))
      await tellLosses(await closeRun(run, { exitCode: row.exit_code, end: 'sure' }, session), session);
    else if (state === 'background' || (state === 'running' && caller.progress === 'waiting'))
      await tellLosses(await checkpointRun(run, session.settings), session);
  }
}

function isSameCall(event: HookEvent, { callId, input }: AgentCall): boolean {
  return callId !== undefined && event.callId !== undefined
    ? callId === event.callId
    : input === inputHash(event.input);
}

function isSecondAnnouncement(event: HookEvent, { caller, state, started }: AgentRun): boolean {
  if (caller.progress !== 'waiting' || state === 'unconfirmed' || !isSameCall(event, caller)) return false;
  const haveIds = caller.callId !== undefined && event.callId !== undefined;
  return haveIds || (caller.event !== event.name && secondsSince(started) < SAME_CALL_SECONDS);
}

/** What an agent does to its own shell is over with the call, and Drift keeps its own record of its verbs. */
function leavesNoTrace({ verdict, effects }: Proposal): boolean {
  const needsNoRecord = effects.consequences.every(({ realm }) => realm === 'shell' || realm === 'drift');
  return verdict.risk !== 'blocked' && effects.complete && needsNoRecord && !effects.files.some(isChange);
}

async function before(
  event: HookEvent,
  conversation: ClientConversation,
  opened: Session,
): Promise<Objection | undefined> {
  const work = event.work();
  if (!work) return undefined;
  const session = { ...opened, world: worldOf(event, work, opened.world) };
  const turn = event.turn === undefined ? conversation.turn : `${event.session} ${event.turn}`;
  const proposal = proposalOf(event, work, { turn, prompt: conversation.prompt }, session);
  if (leavesNoTrace(proposal)) return undefined;

  const [{ prepare }, { forAgent, lossWarning }] = [
    await import('../../workflow/prepare.ts'),
    await import('./policy.ts'),
  ];
  let question: string | undefined;
  // The client asks its user, so the files are saved for the case of a yes.
  session.front = {
    ...session.front,
    async decide(offer) {
      question = await lossWarning(offer, session);
      return { action: 'run' };
    },
  };
  const approval = await prepare({ proposal }, session, forAgent(session, event.canAsk)).catch((error: unknown) => {
    if (error instanceof DriftError && error.exitCode === EXIT.refused) return error;
    throw error;
  });
  if (approval instanceof DriftError) return { decision: 'deny', reason: errorSentence(approval) };
  try {
    const earlier = conversation.pendingRuns();
    await endTurnOf(
      earlier.filter(({ row }) => row.turn !== undefined && row.turn !== turn),
      true,
      session,
    );
    if (approval && !earlier.some((run) => isSecondAnnouncement(event, run))) {
      await lookBackAt(
        earlier.filter(({ row }) => row.turn === turn),
        session,
      );
      const { name, callId, cwd } = event;
      const caller: AgentCall = {
        kind: 'agent',
        session: conversation.name,
        event: name,
        callId,
        input: inputHash(event.input),
        cwd,
        progress: 'waiting',
      };
      const { openRun } = await import('../../workflow/run/open.ts');
      const run = await openRun(approval, session, caller, 'command' in work && work.isBackground);
      if (turn === undefined) conversation.noteLoose(run.row.id);
      if (question === undefined) await tellGaps(run, session);
    }
  } catch (error) {
    session.front.notice(`This was not saved for undo. ${errorSentence(error)}`);
  }
  return question === undefined ? undefined : { decision: 'ask', reason: `Drift: ${question}` };
}

async function after(event: HookEvent, conversation: ClientConversation, session: Session): Promise<void> {
  // A client may tell of a call once more, when its background command has ended.
  const isAwaited = ({ progress, callId }: AgentCall): boolean => progress === 'waiting' || callId !== undefined;
  const candidates = conversation.pendingRuns().filter(({ caller }) => isAwaited(caller) && isSameCall(event, caller));
  // Of calls that look alike the newest is ended first, so that the oldest sees all that they did.
  const found = candidates.find(({ caller }) => caller.cwd === event.cwd) ?? candidates[0];
  if (!found) return;
  const mayBeAnother = candidates.some(({ caller }) => caller.cwd !== found.caller.cwd);
  const { caller, leavesJobs, started, baseline } = found;
  // A script may well have taken all that time itself, and has a caution of its own.
  const isTimed = event.durationMs !== undefined || !baseline?.blind;
  const waitSeconds = isTimed ? Math.floor(secondsSince(started) - (event.durationMs ?? 0) / 1000) : 0;
  const run: Run =
    caller.progress === 'waiting'
      ? { ...found, leavesJobs: leavesJobs || event.goesOn, caller: { ...caller, progress: 'returned', waitSeconds } }
      : { ...found, leavesJobs: event.goesOn || event.callId === undefined };
  const end = run.leavesJobs || mayBeAnother ? 'background' : 'sure';
  const snapshot = await (await closing()).closeRun(run, { exitCode: event.exitCode, end }, session);
  await tellLosses(snapshot, session);
}

async function atBoundary(
  { moment, prompt }: HookEvent,
  conversation: ClientConversation,
  session: Session,
): Promise<void> {
  const name = `${Date.now()} ${process.pid}`;
  const words =
    prompt && clipped((await import('../../secrets/redact.ts')).redact(prompt.slice(0, MOST_READ)), LONGEST_PROMPT);
  const loose = conversation.moveOn(moment === 'turn starts' ? name : undefined, words);
  await endTurnOf(conversation.pendingRuns(), moment === 'turn starts', session);
  if (moment === 'turn ends' && loose.length > 1) await (await closing()).joinInTurn(loose, name);
}

export async function handle(event: HookEvent, session: Session): Promise<Objection | undefined> {
  const conversation = new ClientConversation(event);
  if (event.moment === 'before') return before(event, conversation, session);
  await (event.moment === 'after' ? after : atBoundary)(event, conversation, session);
  return undefined;
}
