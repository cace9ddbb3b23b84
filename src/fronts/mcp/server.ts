// The Model Context Protocol around Drift's tools.
import {
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Mutex } from 'async-mutex';
import * as z from 'zod';
import { version } from '../../../package.json';
import { errorSentence } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { folderFor, rootsOf } from './folder.ts';
import { McpTools } from './tools.ts';

const INSTRUCTIONS =
  'Drift runs shell commands so that their changes to files can be undone. Prefer `run` to another shell for commands that change files.';

const PROGRESS_MS = 2000;

/** A client gives up on a request that is silent for a minute. Returns what stops the reports. */
function reportProgress({ mcpReq: { _meta: { progressToken } = {}, notify } }: ServerContext): () => void {
  if (progressToken === undefined) return () => {};
  let progress = 0;
  const timer = setInterval(() => {
    progress += PROGRESS_MS / 1000;
    const params = { progressToken, progress, message: `It has been at work for ${progress} seconds.` };
    notify({ method: 'notifications/progress', params }).catch(() => {});
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}

function serverFor(session: Session, tools: McpTools, oneAtATime: Mutex): McpServer {
  const server = new McpServer({ name: 'drift', version }, { instructions: INSTRUCTIONS });
  const inTurn = (
    context: ServerContext,
    folder: string | undefined,
    work: (session: Session) => object | Promise<object>,
  ): Promise<CallToolResult | InputRequiredResult> =>
    oneAtATime
      .runExclusive(async (): Promise<CallToolResult | InputRequiredResult> => {
        const roots = await rootsOf(server, context);
        if (!roots) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
        const cwd = folderFor(folder, session.world.cwd, roots);
        const value = await work({ ...session, world: { ...session.world, cwd } });
        return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: { ...value } };
      })
      .finally(reportProgress(context))
      .catch((error: unknown) => ({ content: [{ type: 'text', text: errorSentence(error) }], isError: true }));
  const takesCommand = z.object({
    command: z.string().regex(/\S/).describe('A bash command'),
    cwd: z
      .string()
      .optional()
      .describe(
        `The folder that it starts in. Default: ${session.world.cwd}, or your first root if that is outside your roots`,
      ),
  });

  server.registerTool(
    'check',
    {
      description: "A command's risk and the reasons, from its syntax. Nothing runs.",
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command, cwd }, context) => inTurn(context, cwd, (there) => tools.check(command, there)),
  );
  server.registerTool(
    'preview',
    {
      description:
        'The files that a command would change, what undo would cover, and whether `run` would take it. Nothing is changed.',
      inputSchema: takesCommand,
      annotations: { readOnlyHint: true },
    },
    ({ command, cwd }, context) => inTurn(context, cwd, (there) => tools.preview(command, there)),
  );
  server.registerTool(
    'run',
    {
      description:
        "Run a command, with a snapshot for undo. It refuses what the user's settings do not allow. There is no terminal or input, and no state carries over.",
      inputSchema: takesCommand,
    },
    ({ command, cwd }, context) => inTurn(context, cwd, (there) => tools.run(command, there, context.mcpReq.signal)),
  );
  server.registerTool(
    'undo',
    {
      description:
        'Put back the files that one of your runs changed. Later changes to other lines stay, and a clash is left alone.',
      inputSchema: z.object({
        id: z.string().optional().describe('The id that `run` gave. Default: your last run that still stands'),
      }),
    },
    ({ id }, context) => inTurn(context, undefined, (there) => tools.undo(id, there)),
  );
  server.registerTool(
    'restore',
    {
      description:
        'Bring back one file or folder as it was before the last run that changed it, or list its versions. `undo` takes a restore back.',
      inputSchema: z.object({
        path: z
          .string()
          .min(1)
          .optional()
          .describe('It must lie in the folder `cwd`. Without it, what was lately deleted there is listed'),
        from: z.string().min(4).optional().describe('The id of a version. Default: the newest'),
        list: z.boolean().optional().describe('Only list the versions'),
        cwd: takesCommand.shape.cwd,
      }),
    },
    ({ path, from, list = false, cwd }, context) =>
      inTurn(context, cwd, (there) => tools.restore(path, from, list, there)),
  );
  return server;
}

/** Serves until the client goes away. Its first message, `initialize` or `server/discover`, chooses the revision. */
export async function serve(session: Session): Promise<void> {
  const tools = new McpTools();
  // Runs that overlap would each record the other's changes.
  const oneAtATime = new Mutex();
  const ended = new Promise((resolve) => {
    process.stdin.on('end', resolve).on('error', resolve);
    process.on('SIGTERM', resolve).on('SIGINT', resolve).on('SIGHUP', resolve);
  });
  const connection = serveStdio(() => serverFor(session, tools, oneAtATime));
  await ended;
  // Closing aborts the run that is under way, which is then recorded.
  await connection.close();
  await oneAtATime.waitForUnlock();
}
