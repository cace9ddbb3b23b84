// The path for a command that the user's own shell runs, between two of Drift's processes.
import { Cancelled, DriftError } from '../../core/errors.ts';
import { commandsOf, type Plan, planOf } from '../../core/plan.ts';
import { analyse } from '../../effects/analyse.ts';
import { forShell } from '../../effects/dialect.ts';
import { joinSteps } from '../../effects/syntax.ts';
import type { Front, Session } from '../../workflow/front.ts';
import { type Approval, prepare } from '../../workflow/prepare.ts';
import { answer, type Conversation, converse } from '../../workflow/propose.ts';
import { Page } from '../terminal/page.ts';
import type { LastCommand } from './habits.ts';
import { holdsCommand } from './line.ts';
import { dropPending, loadPending, type Pending, savePending } from './pending.ts';

export interface WidgetCall {
  session: Session;
  shellPid: number;
  line: string;
  /** For `plan`, "offered" if the line is Drift's. For `finish`, the exit code. */
  detail: string;
  /** The shell's last command, if the line is empty and that failed. */
  failed: LastCommand | undefined;
}

/** What the shell is to do: run the command, put it into the line, or leave the line as it is. */
export interface WidgetAnswer {
  action: 'run' | 'take' | 'keep';
  command?: string;
}

/** Between the parts of an answer. */
export const SEPARATOR = '\x1f';

/** As shells report a job that Ctrl+Z stopped, on Linux and on macOS. */
const SUSPENDED = [148, 146];

const lineOf = (plan: Plan): string => joinSteps(commandsOf(plan));

async function start(approval: Approval, { session, shellPid }: WidgetCall): Promise<WidgetAnswer> {
  const { query, plan } = approval.proposal;
  const row = await (await import('../../workflow/run.ts')).begin(approval, session, shellPid);
  savePending(shellPid, { query, plan, row });
  return { action: 'run', command: lineOf(plan) };
}

async function ask(label: string): Promise<string> {
  const words = await (await import('../terminal/questions.ts')).askWords(new Page(process.stderr), label);
  if (words === undefined) throw new Cancelled();
  return words.trim();
}

/** Steps stay apart on the screen, unless the shell needs them as one line for bash. */
function adaptedFor(plan: Plan, { world }: Session): Plan {
  // The shell would cut the line there, and run less than was shown.
  if (lineOf(plan).includes(SEPARATOR))
    throw new DriftError(
      'The command holds a control character that the widget cannot carry.',
      'Ask with plain `drift`.',
    );
  const whole = forShell(lineOf(plan), world);
  const steps = plan.commands.map((step) => ({ ...step, command: forShell(step.command, world) }));
  const fits = joinSteps(steps.map(({ command }) => command)) === whole;
  return { ...plan, commands: fits ? steps : [{ command: whole, description: plan.summary }] };
}

/** What the key means on this line: a request, a change to a command, or on an empty line a fix. */
async function conversationFor(
  { session, detail, line: typed, failed }: WidgetCall,
  earlier: Pending | undefined,
): Promise<Conversation & { query: string }> {
  if (!typed.trim() && failed) {
    const { correction, paneOutput } = await import('../../workflow/fix/fix.ts');
    return correction({ ...failed, output: await paneOutput(failed.command) }, session, true);
  }
  const line = typed.trim() || (await ask('What do you want?'));
  if (!line) throw new Cancelled();
  const words =
    detail === 'offered' || holdsCommand(typed, session.world)
      ? await ask('Change what? (Enter: it is a request)')
      : '';
  const request = {
    text: words && detail === 'offered' && earlier ? earlier.query : line,
    piped: '',
    searchOnly: false,
  };
  if (!words) return { query: line, ...(await answer(request, session, true)) };
  return {
    query: `${request.text}; ${words}`,
    ...(await converse(request, session, true, { plan: planOf(line), words })),
  };
}

export async function plan(call: WidgetCall): Promise<WidgetAnswer> {
  const { session, shellPid } = call;
  const earlier = loadPending(shellPid);
  if (earlier?.row) await finish({ ...call, detail: '' });
  const conversation = await conversationFor(call, earlier);
  const { query, unrepeatable } = conversation;
  const approval = await prepare({ ...conversation, adapt: (offered) => adaptedFor(offered, session) }, session);
  if (!approval) return { action: 'keep' };
  if (approval.decision.action === 'run') return start(approval, call);
  savePending(shellPid, { query, plan: approval.proposal.plan, unrepeatable });
  return { action: 'take', command: lineOf(approval.proposal.plan) };
}

/** The user has pressed Enter on the line, so it is shown again only if it is high risk or undo falls short of an edit. */
function gateFront(front: Front, edited: boolean): Front {
  let showPlan: (() => Promise<void>) | undefined;
  return {
    ...front,
    async showPlan(proposal, world) {
      showPlan = () => front.showPlan(proposal, world);
      if (proposal.verdict.risk !== 'high' && proposal.verdict.risk !== 'blocked') return;
      await showPlan();
      showPlan = undefined;
    },
    async showOutlook(outlook, world) {
      if (showPlan && (!edited || outlook.coverage.full)) return;
      await showPlan?.();
      await front.showOutlook(outlook, world);
    },
    decide: (offer, world) => front.decide({ ...offer, isFinal: true }, world),
  };
}

export async function begin(call: WidgetCall): Promise<WidgetAnswer> {
  const { session, shellPid, line } = call;
  const pending = loadPending(shellPid);
  const edited = !pending || lineOf(pending.plan) !== line;
  const gated = { ...session, front: gateFront(session.front, edited), consent: { yes: true, force: false } };
  const approval = await prepare(
    { query: pending?.query ?? line, unrepeatable: pending?.unrepeatable, plan: edited ? planOf(line) : pending.plan },
    gated,
  );
  return approval ? start(approval, call) : { action: 'keep' };
}

export async function finish({
  session: { settings, front, world },
  shellPid,
  detail,
}: WidgetCall): Promise<WidgetAnswer> {
  const row = loadPending(shellPid)?.row;
  dropPending(shellPid);
  if (!row) return { action: 'keep' };
  const exitCode = detail === '' ? null : Number(detail);
  await (await import('../../workflow/run.ts')).finish(row, exitCode, settings, front);
  if (row.snapshot_id && (SUSPENDED.includes(exitCode ?? 0) || analyse(commandsOf(row.plan), world).leavesJobs)) {
    front.notice('Undo covers what this job has changed so far, and nothing that it does from now on.');
  }
  return { action: 'keep' };
}
