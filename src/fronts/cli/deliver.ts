// What becomes of a plan on the command line: it is printed, or it goes down the path.

import { stdinIsPiped } from '../../context/piped.ts';
import { DriftError, usageError } from '../../core/errors.ts';
import { commandsOf } from '../../core/plan.ts';
import { joinSteps } from '../../effects/shell/syntax.ts';
import type { Session } from '../../workflow/front.ts';
import { refusalOf } from '../../workflow/policy.ts';
import type { Task } from '../../workflow/prepare.ts';
import { questionError } from '../../workflow/proposal.ts';
import { jsonText, printCommand } from '../terminal/text.ts';
import { correctionText } from '../wording/corrections.ts';
import { doubtText, NO_GOOD_ANSWER } from '../wording/doubts.ts';
import { mainReason, verdictJson } from '../wording/reasons.ts';
import { carryOut } from './session.ts';
import type { Flags } from './verb-table.ts';

export function onlyTells({ print, json }: Flags): boolean {
  if (print && json) throw usageError('--print and --json cannot be used together.', 'The JSON holds the command too.');
  return Boolean(print || json);
}

export async function deliver(task: Task, flags: Flags, session: Session, searchOnly: boolean): Promise<number> {
  if (!onlyTells(flags)) return carryOut(task, session, { searchOnly, stdinIsSpent: stdinIsPiped() });
  const { proposal } = task;
  const { source, corrections = [], doubts = [], hasFailed } = proposal.notes ?? {};
  const notes = [
    ...(source ? [`From: ${source}`] : []),
    ...corrections.map((correction) => `Mended: ${correctionText(correction)}`),
    ...doubts.map((doubt) => `Doubt: ${doubtText(doubt)}`),
    ...(hasFailed ? [NO_GOOD_ANSWER] : []),
    ...(proposal.runnerUp ? [`Runner-up: ${joinSteps(commandsOf(proposal.runnerUp.plan))}`] : []),
  ];
  for (const note of notes) session.front.notice(note);
  if (flags.json) {
    process.stdout.write(jsonText({ plan: proposal.plan, verdict: verdictJson(proposal.verdict) }));
    return 0;
  }
  if (proposal.plan.commands.length === 0) throw questionError(proposal.plan);
  const refusal = refusalOf(proposal, searchOnly);
  if (refusal)
    throw new DriftError(`${mainReason(proposal.verdict)} ${refusal.message}`, refusal.hint, refusal.exitCode);
  printCommand(joinSteps(commandsOf(proposal.plan)));
  return 0;
}
