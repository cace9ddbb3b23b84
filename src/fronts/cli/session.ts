import { loadSettings, type SettingFlags, unknownKeyNotices } from '../../config/settings.ts';
import { usageError } from '../../core/errors.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { currentWorld } from '../../effects/world.ts';
import type { Session } from '../../workflow/front.ts';
import { byConsent } from '../../workflow/policy.ts';
import type { Task } from '../../workflow/prepare.ts';
import { terminalFront } from '../terminal/terminal-front.ts';
import { takeTerminal } from '../widget/recent.ts';
import type { Flags } from './verb-table.ts';

export function settingFlags(flags: Flags): SettingFlags {
  const text = (name: string): string | undefined => (typeof flags[name] === 'string' ? flags[name] : undefined);
  return {
    provider: text('provider'),
    endpoint: text('endpoint'),
    model: text('model'),
    timeout: text('timeout'),
    key: text('key'),
    memory: flags.memory === false ? 'false' : undefined,
    chat_auto: flags.auto ? 'true' : undefined,
    dry_run: flags.dryRun ? 'true' : undefined,
    auto_snapshot: flags.snapshot === false ? 'false' : undefined,
  };
}

export async function openSession(flags: Flags, inLine: boolean = false): Promise<Session> {
  const settings = loadSettings(settingFlags(flags));
  const consent = { yes: flags.yes === true, force: flags.force === true };
  const front = await terminalFront({
    yes: consent.yes,
    verbose: flags.verbose === true,
    planToStdout: settings.dry_run && !inLine,
    inLine,
  });
  // In a widget, a notice would push the line down at every key.
  if (!inLine) for (const notice of unknownKeyNotices()) front.notice(notice);
  return { front, settings, consent, world: currentWorld(), terminal: takeTerminal() };
}

/** After `--`, one argument is shell text, and several are an argument list. */
export function commandFrom(operands: string[], verb: string): string {
  const command = operands.length === 1 ? operands.join('') : commandLine(operands);
  if (!command.trim())
    throw usageError('No command was given.', `Write it after two dashes: drift ${verb} -- rm old.log`);
  return command;
}

export function wholeNumber(value: Flags[string], flag: string, least: number): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(String(value)) || Number(value) < least)
    throw usageError(`${flag} takes a whole number from ${least}, not "${value}".`);
  return Number(value);
}

async function requireSandbox({ settings, world }: Session, network: boolean): Promise<void> {
  if (!settings.auto_snapshot)
    throw usageError(
      'A sandbox lets a command write only where undo has saved, and saving is turned off.',
      'Leave out --no-snapshot, or turn the setting auto_snapshot on.',
    );
  const failure = await (await import('../../sandbox/sandbox.ts')).sandboxFailure(world, network);
  if (failure) throw failure;
}

/** The whole path for one task. Returns the exit code. */
export async function carryOut(
  task: Task,
  session: Session,
  { searchOnly = false, stdinIsSpent = false } = {},
): Promise<number> {
  const { prepare } = await import('../../workflow/prepare.ts');
  if (session.sandbox) await requireSandbox(session, session.sandbox.network);
  const approval = await prepare(
    { runsVerbs: !session.sandbox, ...task, offersSandbox: true },
    session,
    byConsent(session, searchOnly),
  );
  if (approval?.decision.action === 'verb')
    return (await import('./own-verb.ts')).runOwnVerb(approval.decision, session.world);
  if (approval?.decision.action === 'sandbox') {
    const sandbox = { network: approval.decision.network };
    return carryOut({ ...task, proposal: approval.proposal }, { ...session, sandbox }, { searchOnly, stdinIsSpent });
  }
  return approval ? (await import('../../workflow/run/execute.ts')).execute(approval, session, stdinIsSpent) : 0;
}
