// Where a client's command starts. Some clients start their servers in `/`.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputResponse,
  type McpServer,
  type Root,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { expandHome } from '../../config/home.ts';
import { attempt, DriftError } from '../../core/errors.ts';
import { isWithin } from '../../core/paths.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';

const ROOTS_WAIT_MS = 5000;
const NO_FILE_URL = [
  'ERR_INVALID_URL',
  'ERR_INVALID_URL_SCHEME',
  'ERR_INVALID_FILE_URL_HOST',
  'ERR_INVALID_FILE_URL_PATH',
];

/**
 * The roots are asked for at each call. From the revision of 2026 on, a server sends no requests, so the client
 * has to repeat its call with the roots in it. Undefined means that it has yet to.
 */
export async function rootsOf({ server }: McpServer, { mcpReq }: ServerContext): Promise<Root[] | undefined> {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  if (capabilities) {
    if (capabilities.roots && !mcpReq.inputResponses) return undefined;
    const response = inputResponse(mcpReq.inputResponses, 'roots');
    return response.kind === 'roots' ? response.roots : [];
  }
  if (!server.getClientCapabilities()?.roots) return [];
  return (await server.listRoots(undefined, { timeout: ROOTS_WAIT_MS }).catch(() => ({ roots: [] }))).roots;
}

/** The server's own folder counts unless it lies outside all of the client's roots. */
export function folderFor(named: string | undefined, own: string, given: readonly Root[]): string {
  const roots = given
    .flatMap(({ uri }) => attempt(NO_FILE_URL, () => physicalPath(fileURLToPath(uri))) ?? [])
    .filter(isDirectory);
  const usual = roots.some((root) => isWithin(own, root)) ? own : (roots[0] ?? own);
  const folder = physicalPath(named?.startsWith('~') ? expandHome(named) : resolve(usual, named ?? ''));
  if (!isDirectory(folder))
    throw new DriftError(`${folder} is not a folder, so nothing was run.`, 'Give another as cwd.');
  return folder;
}
