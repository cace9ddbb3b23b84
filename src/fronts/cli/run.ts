import { planOf } from '../../core/plan.ts';
import { carryOut, commandFrom, openSession } from './session.ts';
import type { Action } from './verbs.ts';

export const run: Action = async (operands, flags) => {
  const command = commandFrom(operands, 'run');
  return carryOut({ query: command, plan: planOf(command) }, await openSession(flags));
};
