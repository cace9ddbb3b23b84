// A plan that corrects a failed command. The command is never run again to learn its error.
import { DriftError } from '../../core/errors.ts';
import { commandsOf, planOf } from '../../core/plan.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import { fixRequest } from '../../planner/prompt.ts';
import { terminalId } from '../../runner/terminal.ts';
import { recentRows } from '../../store/history/history.ts';
import type { Session } from '../front.ts';
import type { Task } from '../prepare.ts';
import { conversation, type Request, shortcut } from '../propose.ts';
import { type Failure, fixByRule } from './rules.ts';

export function lastFailedRun(): Omit<Failure, 'output'> {
  const runs = recentRows(50).filter(({ executed, by }) => executed && !by);
  const row = runs.find(({ terminal }) => terminal === terminalId()) ?? runs[0];
  if (!row?.exit_code)
    throw new DriftError(
      'Drift knows of no failed command.',
      'Name it: drift fix -- COMMAND. Or press Ctrl+Space on an empty line, right after the failure.',
    );
  return { command: joinSteps(commandsOf(row.plan)), exitCode: row.exit_code };
}

export async function correction(
  failure: Failure,
  session: Session,
  asksUser: boolean,
  adapt?: Request['adapt'],
): Promise<Task> {
  const { command, exitCode, output } = failure;
  const text = fixRequest(command, exitCode);
  const request = { text, query: `fix: ${command}`, piped: output, searchOnly: false, corrects: command, adapt };
  const corrected = fixByRule(failure, session.world);
  if (!corrected) return conversation(request, session, asksUser);
  const notes = { corrections: corrected.corrections, doubts: [], source: 'your failed command, without a model' };
  return shortcut(planOf(corrected.command), notes, request, session);
}
