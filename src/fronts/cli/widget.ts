import { spawnSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { Cancelled, EXIT } from '../../core/errors.ts';
import type { ShellName } from '../../effects/world.ts';
import { exitCodeFor } from '../terminal/failure.ts';
import { oneLine } from '../terminal/text.ts';
import { type ShellReport, takeFailedCommand, takeShellReport } from '../widget/habits.ts';
import { begin, finish, plan, SEPARATOR, type WidgetAnswer } from '../widget/phases.ts';
import { openSession } from './session.ts';
import type { Action } from './verbs.ts';

const ANSWER_DESCRIPTOR = 3;

/** What gets from the line being edited to a free row. bash has erased its line, and zsh and fish have not. */
function stepOffLine(shell: string, { line, cursor = line.length }: ShellReport): string {
  if (shell === 'old-bash') return '';
  if (shell === 'bash') return `\r\x1b[K${oneLine(line)}\r\n`;
  const rowsBelow = line
    .slice(cursor)
    .split('\n')
    .reduce((rows, text) => rows + 1 + Math.floor(text.length / (process.stderr.columns || 80) + 0.5), 0);
  return '\r\n'.repeat(rowsBelow);
}

export const widget: Action = async ([phase = '', shell = '', pid, detail = '']) => {
  const report = takeShellReport();
  let drew = false;
  let answer: WidgetAnswer = { action: 'keep' };
  // Nothing moves until there is something to show, so a quiet check leaves the line where it is.
  const write = process.stderr.write.bind(process.stderr) as (text: string, ...rest: unknown[]) => boolean;
  process.stderr.write = ((text: string, ...rest: unknown[]) => {
    if (text && !drew && phase !== 'finish') write(stepOffLine(shell, report));
    drew ||= text !== '';
    // A line editor may have left the terminal where a line feed does not return to the margin.
    return write(text.replace(/(?<!\r)\n/g, '\r\n'), ...rest);
  }) as typeof process.stderr.write;
  process.on('exit', () =>
    writeSync(ANSWER_DESCRIPTOR, [answer.action, drew ? 'drew' : '', answer.command ?? '', ''].join(SEPARATOR)),
  );

  // The shell has turned the signal keys off for Node's start. A download can take minutes, so Ctrl+C must work again.
  process.on('SIGINT', () => process.exit(EXIT.cancelled));
  if (phase === 'plan') spawnSync('stty', ['isig'], { stdio: ['inherit', 'ignore', 'ignore'] });

  try {
    const opened = await openSession({}, shell !== 'old-bash');
    const world = { ...opened.world, shell: shell.replace('old-', '') as ShellName, habits: report.habits };
    const call = {
      session: { ...opened, world },
      shellPid: Number(pid),
      line: report.line,
      detail,
      failed: takeFailedCommand(),
    };
    answer = await { plan, begin, finish }[phase as 'plan' | 'begin' | 'finish'](call);
    return 0;
  } catch (error) {
    return error instanceof Cancelled ? EXIT.cancelled : exitCodeFor(error);
  }
};
