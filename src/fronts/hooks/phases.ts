// The path for a command that an agent runs, between two of its hooks.
import { DriftError, EXIT, errorSentence } from '../../core/errors.ts';
import { isChange } from '../../effects/effects.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import type { End } from '../../workflow/run/observed.ts';
import { type Call, Calls, forgetOldCalls } from './calls.ts';
import type { HookEvent, Objection } from './event.ts';
import { proposalOf, worldOf } from './proposal.ts';

/** Cursor can announce one command in two ways. */
const ECHO_MS = 10_000;

const guarded = (): Promise<typeof import('../../workflow/run/observed.ts')> =>
  import('../../workflow/run/observed.ts');

async function conclude({ row }: Call, end: End, session: Session): Promise<void> {
  await (await guarded()).conclude(row, { exitCode: row.exit_code, end }, session);
}

/** A call that has not surely ended is recorded as far as it has come. */
async function endCalls(ending: readonly Call[], calls: Calls, session: Session): Promise<void> {
  for (const call of ending.toReversed()) {
    // Without a snapshot or a second hook, nothing shows that it ran.
    if (call.state === 'overdue' || (call.state === 'waiting' && !call.row.snapshot_id)) continue;
    if (call.state !== 'done') await conclude(call, 'likely', session);
    if (call.state === 'waiting') calls.save({ ...call, state: 'overdue' });
    else calls.drop(call);
  }
}

function isEcho(event: HookEvent, { state, callId, name, input, row }: Call): boolean {
  if (state !== 'waiting') return false;
  if (callId !== undefined && event.callId !== undefined) return callId === event.callId;
  return name !== event.name && input === event.input && Date.now() - Date.parse(row.timestamp) < ECHO_MS;
}

/** What an agent does to its own shell is over with the call. */
function leavesNoTrace({ verdict, effects }: Proposal): boolean {
  const staysInShell = effects.consequences.every(({ realm }) => realm === 'shell');
  return verdict.risk !== 'blocked' && effects.complete && staysInShell && !effects.files.some(isChange);
}

async function before(event: HookEvent, calls: Calls, opened: Session): Promise<Objection | undefined> {
  const work = event.work();
  if (!work) return undefined;
  const session = { ...opened, world: worldOf(event, work, opened.world) };
  const turn = event.turn === undefined ? calls.turn : `${event.session} ${event.turn}`;
  const proposal = proposalOf(event, work, turn, session);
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
    const earlier = calls.all();
    await endCalls(
      earlier.filter(({ row }) => row.turn !== undefined && row.turn !== turn),
      calls,
      session,
    );
    if (approval && !earlier.some((call) => isEcho(event, call))) {
      const row = await (await import('../../workflow/run/begin.ts')).begin(approval, session);
      const lingers = proposal.effects.leavesJobs || ('command' in work && work.isBackground);
      const { name, callId, input, cwd } = event;
      calls.save({ name, callId, input, cwd, row, lingers, state: 'waiting' });
    }
  } catch (error) {
    session.front.notice(`This was not saved for undo. ${errorSentence(error)}`);
  }
  return question === undefined ? undefined : { decision: 'ask', reason: `Drift: ${question}` };
}

async function after(event: HookEvent, calls: Calls, session: Session): Promise<void> {
  const isIts = ({ callId, input }: Call): boolean =>
    callId !== undefined && event.callId !== undefined ? callId === event.callId : input === event.input;
  const candidates = calls.all().filter((call) => ['waiting', 'overdue'].includes(call.state) && isIts(call));
  // Of calls that look alike the newest is ended first, so that the oldest sees all that they did.
  const found = candidates.find(({ cwd }) => cwd === event.cwd) ?? candidates[0];
  if (!found) return;
  const call = { ...found, row: { ...found.row, exit_code: event.exitCode } };
  const mayBeAnother = candidates.some(({ cwd }) => cwd !== call.cwd);
  const mayGoOn = Boolean(call.row.snapshot_id) && (call.lingers || event.goesOn || mayBeAnother);
  // A call of no known turn is kept, in case the end of one is announced.
  if (mayGoOn || call.row.turn === undefined) calls.save({ ...call, state: mayGoOn ? 'returned' : 'done' });
  else calls.drop(call);
  await conclude(call, mayGoOn ? 'open' : 'sure', session);
}

async function atBoundary({ moment }: HookEvent, calls: Calls, session: Session): Promise<void> {
  const ending = calls.all();
  const name = `${Date.now()} ${process.pid}`;
  calls.turn = moment === 'turn starts' ? name : undefined;
  await endCalls(ending, calls, session);
  const loose = ending.filter(({ row, state }) => row.turn === undefined && state !== 'overdue').map(({ row }) => row);
  if (moment === 'turn ends' && loose.length > 1) await (await guarded()).joinInTurn(loose, name);
  forgetOldCalls();
}

export async function handle(event: HookEvent, session: Session): Promise<Objection | undefined> {
  const calls = new Calls(event);
  if (event.moment === 'before') return before(event, calls, session);
  await (event.moment === 'after' ? after : atBoundary)(event, calls, session);
  return undefined;
}
