import { spawnSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { Cancelled, EXIT } from '../../../core/errors.ts';
import type { ShellName } from '../../../effects/world.ts';
import { exitCodeFor } from '../../terminal/failure.ts';
import { drawAfter, stepOffLine } from '../../widget/drawing.ts';
import { begin, finish, plan, type WidgetAnswer } from '../../widget/phases.ts';
import { ANSWER_DESCRIPTOR, SEPARATOR } from '../../widget/protocol.ts';
import { takeFailedCommand } from '../../widget/recent.ts';
import { takeShellReport } from '../../widget/shell-report.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const widget: VerbHandler = async ([phase = '', shell = '', pid, detail = '']) => {
  const report = takeShellReport(shell);
  const hasDrawn = drawAfter(phase === 'finish' || /^(unasked|late)$/.test(detail) ? '' : stepOffLine(shell, report));
  let answer: WidgetAnswer = { action: 'keep' };
  process.on('exit', () =>
    writeSync(ANSWER_DESCRIPTOR, [answer.action, hasDrawn() ? 'drew' : '', answer.command ?? '', ''].join(SEPARATOR)),
  );

  // The shell has turned the signal keys off for Node's start. A download can take minutes, so Ctrl+C must work again.
  process.on('SIGINT', () => process.exit(EXIT.cancelled));
  if (phase === 'plan') spawnSync('stty', ['isig'], { cwd: '/', stdio: ['inherit', 'ignore', 'ignore'] });

  try {
    const opened = await openSession({}, shell !== 'old-bash');
    // bash has erased the line that is being edited.
    if (phase === 'plan') await opened.terminal?.look(shell === 'bash' ? 0 : report.line.split('\n').length);
    const world = { ...opened.world, shell: shell.replace('old-', '') as ShellName, shellOptions: report.shellOptions };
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
