import { readPiped } from '../../../context/piped.ts';
import { correction, lastFailedRun } from '../../../workflow/fix/fix.ts';
import { takeFailedCommand } from '../../widget/recent.ts';
import { deliver, onlyTells } from '../deliver.ts';
import { commandFrom, openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const fix: VerbHandler = async (operands, flags) => {
  const session = await openSession(flags);
  const asksUser = session.front.interactive && !onlyTells(flags);
  const piped = await readPiped(session.front);
  const failed =
    operands.length > 0 ? { command: commandFrom(operands, 'fix') } : (takeFailedCommand() ?? lastFailedRun());
  const output = piped || ((await session.terminal?.outputOf(failed.command)) ?? '');
  return deliver(await correction({ ...failed, output }, session, asksUser), flags, session, false);
};
