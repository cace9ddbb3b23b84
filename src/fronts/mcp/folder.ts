// Where a client's command starts. Some clients start their servers in `/`.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expandHome } from '../../config/home.ts';
import { DriftError, orUndefined } from '../../core/errors.ts';
import { isWithin } from '../../core/paths.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';

const ROOTS_WAIT_MS = 5000;

async function rootsOf({ server }: McpServer): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  const { roots } = await server.listRoots(undefined, { timeout: ROOTS_WAIT_MS }).catch(() => ({ roots: [] }));
  return roots.flatMap(({ uri }) => orUndefined(() => physicalPath(fileURLToPath(uri))) ?? []).filter(isDirectory);
}

/** The server's own folder counts unless it lies outside all of the client's roots. Those are asked for each time. */
export async function folderFor(named: string | undefined, own: string, server: McpServer): Promise<string> {
  const roots = await rootsOf(server);
  const usual = roots.some((root) => isWithin(own, root)) ? own : (roots[0] ?? own);
  const folder = physicalPath(named?.startsWith('~') ? expandHome(named) : resolve(usual, named ?? ''));
  if (!isDirectory(folder))
    throw new DriftError(`${folder} is not a folder, so nothing was run.`, 'Give another as cwd.');
  return folder;
}
