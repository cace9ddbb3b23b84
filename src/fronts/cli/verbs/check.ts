import { loadSettings } from '../../../config/settings.ts';
import { currentWorld } from '../../../effects/world.ts';
import { check as checkSteps } from '../../../safety/check.ts';
import { jsonText } from '../../terminal/text.ts';
import { verdictJson } from '../../wording/reasons.ts';
import { commandFrom } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const check: VerbHandler = async (operands, flags) => {
  const { verdict } = checkSteps([commandFrom(operands, 'check')], currentWorld(), loadSettings().rules);
  if (flags.json) process.stdout.write(jsonText(verdictJson(verdict)));
  else {
    const page = new (await import('../../terminal/output.ts')).Output(process.stdout);
    page.print((await import('../../terminal/views/plan.ts')).verdictRows(page, verdict));
  }
  return 0;
};
