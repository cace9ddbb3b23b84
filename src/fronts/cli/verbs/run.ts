import { planOf } from '../../../core/plan.ts';
import { assess } from '../../../workflow/proposal.ts';
import { carryOut, commandFrom, openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const run: VerbHandler = async (operands, flags) => {
  const command = commandFrom(operands, 'run');
  const session = await openSession(flags);
  return carryOut({ proposal: assess(command, planOf(command), session) }, session);
};
