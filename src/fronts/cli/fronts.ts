// The entry of the second bundle. It has its own copy of the error classes, so its errors become exit codes in it.
import { exitCodeFor } from '../terminal/failure.ts';
import type { VerbHandler } from './verb-table.ts';

const lazily =
  (load: () => Promise<VerbHandler>): VerbHandler =>
  (operands, flags) =>
    load()
      .then((action) => action(operands, flags))
      .catch(exitCodeFor);

export const chat: VerbHandler = lazily(async () => (await import('./verbs/chat.ts')).chat);
export const web: VerbHandler = lazily(async () => (await import('./verbs/web.ts')).web);
export const mcp: VerbHandler = lazily(async () => (await import('./verbs/mcp.ts')).mcp);
