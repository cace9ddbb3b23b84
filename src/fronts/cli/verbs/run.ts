import { usageError } from '../../../core/errors.ts';
import { planOf } from '../../../core/plan.ts';
import { assess } from '../../../workflow/proposal.ts';
import { carryOut, commandFrom, openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const run: VerbHandler = async (operands, flags) => {
  const command = commandFrom(operands, 'run');
  if (flags.network && !flags.sandbox)
    throw usageError('--network goes with --sandbox.', 'Without a sandbox, a command has the network anyway.');
  const sandbox = flags.sandbox ? { network: flags.network === true } : undefined;
  const session = { ...(await openSession(flags)), sandbox };
  return carryOut({ proposal: assess(command, planOf(command), session), runsVerbs: false }, session);
};
