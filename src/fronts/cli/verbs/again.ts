import { DriftError } from '../../../core/errors.ts';
import { commandsOf, PlanSchema } from '../../../core/plan.ts';
import { findRow, lostSecret } from '../../../store/history/history.ts';
import { assess } from '../../../workflow/proposal.ts';
import { carryOut, openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const again: VerbHandler = async ([id], flags) => {
  const session = await openSession(flags);
  const row = findRow(
    (candidate) =>
      candidate.plan.commands.length > 0 && (id ? candidate.id.startsWith(id) : candidate.executed && !candidate.by),
  );
  if (!row)
    throw new DriftError(
      id ? `There is no run ${id}.` : 'Nothing has been run yet.',
      '`drift history` lists the runs.',
    );
  if (lostSecret(row))
    throw new DriftError('A secret was left out of that command when it was recorded.', 'Type the command yourself.');
  if (row.cwd && row.cwd !== session.world.cwd)
    session.front.notice(`It first ran in ${row.cwd}, and would now run in ${session.world.cwd}.`);
  const plan = { ...PlanSchema.parse(row.plan), clarification_needed: undefined };
  return carryOut(
    { proposal: assess(row.by ? commandsOf(plan).join('\n') : row.query, plan, session) },
    { ...session, sandbox: row.sandbox },
  );
};
