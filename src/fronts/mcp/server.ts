// The Model Context Protocol around the tools's four tools.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import { Mutex } from 'async-mutex';
import * as z from 'zod';
import { version } from '../../../package.json';
import { errorSentence } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { folderFor } from './folder.ts';
import { McpTools } from './tools.ts';

const INSTRUCTIONS =
  'Drift runs shell commands so that their changes to files can be undone. Prefer `run` to another shell for commands that change files.';

const PROGRESS_MS = 2000;

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A client gives up on a request that is silent for a minute. Returns what stops the reports. */
function reportProgress({ _meta: { progressToken } = {}, sendNotification }: Request): () => void {
  if (progressToken === undefined) return () => {};
  let progress = 0;
  const timer = setInterval(() => {
    progress += PROGRESS_MS / 1000;
    const params = { progressToken, progress, message: `It has been at work for ${progress} seconds.` };
    sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}

/** Serves until the client goes away. */
export async function serve(session: Session): Promise<void> {
  const tools = new McpTools();
  const server = new McpServer({ name: 'drift', version }, { instructions: INSTRUCTIONS });
  // One at a time: runs that overlap would each record the other's changes.
  const oneAtATime = new Mutex();
  const inTurn = (request: Request, work: () => Promise<object>): Promise<CallToolResult> =>
    oneAtATime
      .runExclusive(work)
      .finally(reportProgress(request))
      .then(
        (value): CallToolResult => ({
          content: [{ type: 'text', text: JSON.stringify(value) }],
          structuredContent: { ...value },
        }),
        (error: unknown): CallToolResult => ({
          content: [{ type: 'text', text: errorSentence(error) }],
          isError: true,
        }),
      );
  const sessionIn = async (named: string | undefined): Promise<Session> => ({
    ...session,
    world: { ...session.world, cwd: await folderFor(named, session.world.cwd, server) },
  });
  const takesCommand = {
    command: z.string().regex(/\S/).describe('A bash command'),
    cwd: z
      .string()
      .optional()
      .describe(
        `The folder that it starts in. Default: ${session.world.cwd}, or your first root if that is outside your roots`,
      ),
  };

  server.registerTool(
    'check',
    {
      description: "A command's risk and the reasons, from its syntax. Nothing runs.",
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command, cwd }, request) => inTurn(request, async () => tools.check(command, await sessionIn(cwd))),
  );
  server.registerTool(
    'preview',
    {
      description:
        'The files that a command would change, what undo would cover, and whether `run` would take it. Nothing is changed.',
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command, cwd }, request) => inTurn(request, async () => tools.preview(command, await sessionIn(cwd))),
  );
  server.registerTool(
    'run',
    {
      description:
        "Run a command, with a snapshot for undo. It refuses what the user's settings do not allow. There is no terminal or input, and no state carries over.",
      inputSchema: takesCommand,
    },
    ({ command, cwd }, request) =>
      inTurn(request, async () => tools.run(command, await sessionIn(cwd), request.signal)),
  );
  server.registerTool(
    'undo',
    {
      description: 'Put back the files that one of your runs changed. A file that has changed since is left alone.',
      inputSchema: {
        id: z.string().optional().describe('The id that `run` gave. Default: your last run that still stands'),
      },
    },
    ({ id }, request) => inTurn(request, async () => tools.undo(id, await sessionIn(undefined))),
  );

  const ended = new Promise((resolve) => {
    process.stdin.on('end', resolve).on('error', resolve);
    process.on('SIGTERM', resolve).on('SIGINT', resolve).on('SIGHUP', resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
  // Closing aborts the run that is under way, which is then recorded.
  await server.close();
  await oneAtATime.waitForUnlock();
}
