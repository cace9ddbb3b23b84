import { writeSync } from 'node:fs';
import { DriftError, EXIT, errorSentence } from '../../../core/errors.ts';
import { currentWorld, type ShellName } from '../../../effects/world.ts';
import { noteHeartbeat } from '../../../setup/heartbeat.ts';

import { guardSession } from '../../../workflow/unattended.ts';
import { oneLine } from '../../terminal/text.ts';
import { ANSWER_DESCRIPTOR, SEPARATOR } from '../../widget/protocol.ts';
import { takeShellReport, takeShellValues } from '../../widget/shell-report.ts';
import { GuardFront } from '../../widget/typed/front.ts';
import { begin, finish } from '../../widget/typed/phases.ts';
import type { VerbHandler } from '../verb-table.ts';

/** The shell runs the line whatever happens here, unless the answer is `keep`. */
export const typed: VerbHandler = async ([phase, shell = '', pid, detail = '']) => {
  const report = takeShellReport(shell);
  const screen = new GuardFront(shell === 'zsh' || /^(unasked|moved)$/.test(detail) ? undefined : shell, report);
  const notes: string[] = [];
  let isAtWork = false;
  const atWork = (): void => {
    if (!isAtWork) writeSync(ANSWER_DESCRIPTOR, 'at work\n');
    isAtWork = true;
  };
  let action = 'run';
  try {
    const shellOptions = { ...report.shellOptions, ...takeShellValues(report, shell) };
    const world = { ...currentWorld(shell as ShellName), shellOptions };
    const quiet = guardSession(world, (text) => notes.push(text));
    const session = { ...quiet, front: screen.around(quiet.front) };
    const call = { session, shellPid: Number(pid), report, detail, atWork };
    if (phase === 'finish') {
      const losses = await finish(call);
      if (losses) notes.unshift(notes.length > 0 ? `${losses}.` : losses);
    } else {
      action = await begin(call);
      noteHeartbeat('shell');
    }
  } catch (error) {
    const outcome = phase === 'begin' ? 'That line was not saved for undo.' : 'That line is not recorded yet.';
    if (error instanceof DriftError && [0, EXIT.cancelled].includes(error.exitCode)) action = 'keep';
    else notes.push(`Drift failed. ${outcome} ${errorSentence(error)}`);
  }
  atWork();
  // In bash and fish, a line that is turned down is still there to see.
  const note = action !== 'keep' ? oneLine(notes.join(' ')) : shell === 'zsh' ? 'Nothing was run.' : '';
  writeSync(ANSWER_DESCRIPTOR, [action, screen.hasDrawn() ? 'drew' : '', note].join(SEPARATOR));
  return 0;
};
