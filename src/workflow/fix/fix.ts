// A plan that corrects a failed command. The command is never run again to learn its error.
import { DriftError } from '../../core/errors.ts';
import { commandsOf, planOf } from '../../core/plan.ts';
import { redact } from '../../core/redact.ts';
import { joinSteps } from '../../effects/syntax.ts';
import { probe } from '../../runner/probe.ts';
import { terminalId } from '../../runner/terminal.ts';
import { recentRows } from '../../store/history.ts';
import type { Session } from '../front.ts';
import type { Task } from '../prepare.ts';
import { converse, type Request, shortcut } from '../propose.ts';
import { type Failure, mendAtOnce } from './at-once.ts';

const MOST_ERROR_LINES = 15;

export function lastFailedRun(): Omit<Failure, 'output'> {
  const runs = recentRows(50).filter(({ executed }) => executed);
  const row = runs.find(({ terminal }) => terminal === terminalId()) ?? runs[0];
  if (!row?.exit_code)
    throw new DriftError(
      'Drift knows of no failed command.',
      'Name it: drift fix -- COMMAND. With the widget, press its key on an empty line.',
    );
  return { command: joinSteps(commandsOf(row.plan)), exitCode: row.exit_code };
}

/** What the tmux pane shows below the command, without the prompt that follows. */
export async function paneOutput(command: string): Promise<string> {
  const { TMUX_PANE } = process.env;
  const screen = TMUX_PANE
    ? await probe('tmux', ['capture-pane', '-p', '-J', '-S', '-200', '-t', TMUX_PANE], { timeoutMs: 1000 })
    : undefined;
  const lines = (screen ?? '').trimEnd().split('\n').slice(0, -1);
  const firstLine = command.split('\n', 1).join('').trim();
  const start = lines.findLastIndex(
    (line) => line.trimEnd().endsWith(firstLine) && !/(not found|[Uu]nknown command|directory): \S+\s*$/.test(line),
  );
  return start < 0
    ? ''
    : redact(
        lines
          .slice(start + 1)
          .slice(-MOST_ERROR_LINES)
          .join('\n')
          .slice(-2000),
      );
}

export async function correction(
  failure: Failure,
  session: Session,
  asksUser: boolean,
  adapt?: Request['adapt'],
): Promise<Task> {
  const { command, exitCode, output } = failure;
  const text = `This command failed${exitCode ? ` with exit code ${exitCode}` : ''}. Write it correctly: ${command}`;
  const request = { text, query: `fix: ${command}`, piped: output, searchOnly: false, corrects: command, adapt };
  const mended = mendAtOnce(failure, session.world);
  if (!mended) return converse(request, session, asksUser);
  const notes = { mends: mended.mends, doubts: [], source: 'your failed command, without a model' };
  return shortcut(planOf(mended.command), notes, request, session);
}
