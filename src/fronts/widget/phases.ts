// The path for a command that the user's own shell runs, between two of Drift's processes.

import type { PastCommand } from '../../context/terminal.ts';
import { Cancelled, DriftError } from '../../core/errors.ts';
import { commandsOf, type Plan, planOf } from '../../core/plan.ts';
import { typedForm } from '../../effects/record-call.ts';
import { forShell, quoteFor } from '../../effects/shell/dialect.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import { redact } from '../../secrets/redact.ts';
import type { Front, Session } from '../../workflow/front.ts';
import { objectTo } from '../../workflow/memory.ts';
import { byConsent } from '../../workflow/policy.ts';
import { type Approval, prepare, type Task } from '../../workflow/prepare.ts';
import { assess } from '../../workflow/proposal.ts';
import { answer, conversation } from '../../workflow/propose.ts';
import { asksForUndo } from '../../workflow/undo/undo-words.ts';
import { Output } from '../terminal/output.ts';
import { holdsCommand } from './line.ts';
import type { Offered } from './offered.ts';
import { dropOffered, loadOffered, saveOffered } from './offered.ts';
import { SEPARATOR } from './protocol.ts';
import { closeShellRun, runOfShell } from './shell-run.ts';
import { offerUndo, undo } from './undo.ts';

export interface WidgetCall {
  session: Session;
  shellPid: number;
  line: string;
  /** For `plan`, "offered" if the line is Drift's. For `begin`, "unasked" if it can no longer be stopped. For `finish`, the exit code. */
  detail: string;
  /** The shell's last command, if the line is empty and that failed. */
  failed: PastCommand | undefined;
}

/** What the shell is to do: run the command, put it into the line, or leave the line as it is. */
export interface WidgetAnswer {
  action: 'run' | 'take' | 'keep';
  command?: string;
}

const lineOf = (plan: Plan): string => joinSteps(commandsOf(plan));

async function closeLine({ session, shellPid }: WidgetCall, status: string): Promise<void> {
  const run = runOfShell(shellPid);
  if (run) await closeShellRun(run, status, session);
}

async function start(approval: Approval, { session, shellPid }: WidgetCall): Promise<WidgetAnswer> {
  await (await import('../../workflow/run/open.ts')).openRun(approval, session, { kind: 'shell', pid: shellPid });
  dropOffered(shellPid);
  return { action: 'run', command: lineOf(approval.proposal.plan) };
}

async function ask(label: string): Promise<string> {
  const words = await (await import('../terminal/questions.ts')).askWords(new Output(process.stderr), label);
  if (words === undefined) throw new Cancelled();
  return words.trim();
}

/** Steps stay apart on the screen, unless the shell needs them as one line for bash. */
function adaptedFor(plan: Plan, { world }: Session): Plan {
  // The shell would cut the line there, and run less than was shown.
  if (lineOf(plan).includes(SEPARATOR))
    throw new DriftError(
      'The command holds a control character, which cannot be put on your command line.',
      'Type `drift` before your request, and press Enter.',
    );
  const steps = plan.commands.map((step, index) => ({ ...step, command: forShell(step.command, world, index === 0) }));
  const whole = forShell(lineOf(plan), world);
  const needsBash = whole.startsWith('bash -c ') && whole !== lineOf(plan) && steps.length > 1;
  return { ...plan, commands: needsBash ? [{ command: whole, description: plan.summary }] : steps };
}

/** What the key means on this line: a request, a change to a command, or on an empty line a fix. Undefined after an undo. */
async function taskFor(
  { session, detail, line: typed, failed }: WidgetCall,
  earlier: Offered | undefined,
): Promise<Task | undefined> {
  const adapt = (offered: Plan): Plan => adaptedFor(offered, session);
  if (!typed.trim() && failed) {
    const { correction } = await import('../../workflow/fix/fix.ts');
    return correction(
      { ...failed, output: (await session.terminal?.outputOf(failed.command)) ?? '' },
      session,
      true,
      adapt,
    );
  }
  if (!typed.trim() && (await offerUndo(session))) return undefined;
  const line = typed.trim() || (await ask('What do you want?'));
  if (!line) throw new Cancelled();
  if (asksForUndo(line)) return void (await undo(session));
  const words =
    detail === 'offered' || holdsCommand(typed, session.world)
      ? await ask('Describe a change, or press Enter to take the line as a request:')
      : '';
  const request = {
    text: words && detail === 'offered' && earlier ? earlier.query : line,
    piped: '',
    searchOnly: false,
    adapt,
  };
  if (!words) return answer(request, session, true);
  const from = { plan: planOf(line), words };
  const wasOffered = request.text !== line;
  if (wasOffered) objectTo(request.text, from.plan, session);
  const task = await conversation({ ...request, query: `${request.text}; ${words}` }, session, true, from);
  const isCorrection = wasOffered && lineOf(task.proposal.plan) !== line;
  return Object.assign(task, { proposal: { ...task.proposal, corrects: isCorrection ? line : undefined } });
}

export async function plan(call: WidgetCall): Promise<WidgetAnswer> {
  const { session, shellPid } = call;
  const earlier = loadOffered(shellPid);
  await closeLine(call, '');
  const task = await taskFor(call, earlier);
  if (!task) return { action: 'take', command: '' };
  const approval = await prepare({ ...task, offersSandbox: true, runsVerbs: true }, session, byConsent(session));
  if (!approval) return { action: 'keep' };
  if (approval.decision.action === 'verb') {
    dropOffered(shellPid);
    return { action: 'run', command: typedForm(approval.decision.call, session.world) };
  }
  if (approval.decision.action === 'sandbox') {
    // The user's own shell cannot be confined, so it hands the command to Drift, which asks again.
    dropOffered(shellPid);
    const command = quoteFor(lineOf(approval.proposal.plan), session.world.shell);
    return { action: 'run', command: `drift run --sandbox -- ${command}` };
  }
  if (approval.decision.action === 'run') return start(approval, call);
  const { query, plan: taken, unrepeatable, isLearned, corrects } = approval.proposal;
  saveOffered(shellPid, { query, plan: taken, unrepeatable, isLearned, corrects });
  return { action: 'take', command: lineOf(taken) };
}

/** The user has pressed Enter on the line, so it is shown again only if it is high risk or undo falls short of an edit. */
function gateFront(front: Front, edited: boolean): Front {
  let showPlan: (() => Promise<void>) | undefined;
  return {
    ...front,
    async showPlan(proposal) {
      showPlan = () => front.showPlan(proposal);
      if (proposal.verdict.risk !== 'high' && proposal.verdict.risk !== 'blocked') return;
      await showPlan();
      showPlan = undefined;
    },
    async showImpact(impact, world) {
      if (showPlan && (!edited || impact.coverage.full)) return;
      await showPlan?.();
      await front.showImpact(impact, world);
    },
    decide: (offer, world) => front.decide({ ...offer, isFinal: true }, world),
  };
}

export async function begin(call: WidgetCall): Promise<WidgetAnswer> {
  const { session, shellPid, line } = call;
  const pending = loadOffered(shellPid);
  // What was offered is stored without its secrets.
  const edited = !pending || lineOf(pending.plan) !== redact(line);
  const gated = {
    ...session,
    front: gateFront(session.front, edited),
    consent: { yes: true, force: call.detail === 'unasked' },
  };
  const checked = assess(
    pending?.query ?? line,
    pending && lineOf(pending.plan) === line ? pending.plan : planOf(line),
    session,
  );
  if (pending && edited) objectTo(pending.query, pending.plan, session);
  const memory = edited
    ? { corrects: pending && lineOf(pending.plan) }
    : { isLearned: pending.isLearned, corrects: pending.corrects };
  const proposal = { ...checked, ...memory, unrepeatable: pending?.unrepeatable };
  const approval = await prepare({ proposal }, gated, byConsent(gated));
  return approval ? start(approval, call) : { action: 'keep' };
}

export async function finish(call: WidgetCall): Promise<WidgetAnswer> {
  dropOffered(call.shellPid);
  await closeLine(call, call.detail);
  return { action: 'keep' };
}
