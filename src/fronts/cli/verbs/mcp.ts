import { unattended } from '../../../workflow/unattended.ts';
import { serve } from '../../mcp/server.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

export const mcp: VerbHandler = async (_operands, flags) => {
  const session = await openSession(flags);
  await serve(unattended(session, session.front.notice));
  return 0;
};
