// The Model Context Protocol around the desk's four tools.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { version } from '../../../package.json';
import { errorSentence } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { Desk } from './desk.ts';

const INSTRUCTIONS =
  'Drift runs shell commands so that their changes to files can be undone. Prefer `run` to another shell for commands that change files.';

/** Serves until the client goes away. */
export async function serve(session: Session): Promise<void> {
  const desk = new Desk(session);
  const server = new McpServer({ name: 'drift', version }, { instructions: INSTRUCTIONS });
  // One at a time: runs that overlap would each record the other's changes.
  let queue: Promise<unknown> = Promise.resolve();
  const inTurn = (work: () => object | Promise<object>): Promise<CallToolResult> => {
    const result = queue.then(work).then(
      (value): CallToolResult => ({
        content: [{ type: 'text', text: JSON.stringify(value) }],
        structuredContent: { ...value },
      }),
      (error: unknown): CallToolResult => ({ content: [{ type: 'text', text: errorSentence(error) }], isError: true }),
    );
    queue = result;
    return result;
  };
  const takesCommand = {
    command: z.string().regex(/\S/).describe(`A bash command. It starts in ${session.world.cwd}`),
  };

  server.registerTool(
    'check',
    {
      description: "A command's risk and the reasons, from its syntax. Nothing runs.",
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command }) => inTurn(() => desk.check(command)),
  );
  server.registerTool(
    'preview',
    {
      description:
        'The files that a command would change, what undo would cover, and whether `run` would take it. Nothing is changed.',
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command }) => inTurn(() => desk.preview(command)),
  );
  server.registerTool(
    'run',
    {
      description:
        "Run a command, with a snapshot for undo. It refuses what the user's settings do not allow. There is no terminal or input, and no state carries over.",
      inputSchema: takesCommand,
    },
    ({ command }, { signal }) => inTurn(() => desk.run(command, signal)),
  );
  server.registerTool(
    'undo',
    {
      description: 'Put back the files that one of your runs changed. A file that has changed since is left alone.',
      inputSchema: {
        id: z.string().optional().describe('The id that `run` gave. Default: your last run that still stands'),
      },
    },
    ({ id }) => inTurn(() => desk.undo(id)),
  );

  const ended = new Promise((resolve) => {
    process.stdin.on('end', resolve).on('error', resolve);
    process.on('SIGTERM', resolve).on('SIGINT', resolve).on('SIGHUP', resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
  // Closing aborts the run that is under way, which is then recorded.
  await server.close();
  await queue;
}
