// A server's tools as the chat's own.

import { createHash } from 'node:crypto';
import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/client';
import { clipped, duration } from '../../core/words.ts';
import { assessWork } from '../../workflow/proposal.ts';
import { withRun } from '../../workflow/run/execute.ts';
import { NO_OUTPUT } from '../events.ts';
import { argumentsIn, type Tool } from '../tools/tool.ts';
import type { McpConnection } from './server.ts';

/** Model servers take no longer name. */
const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1000;

const plain = (name: string): string => name.replace(/[^\w-]/g, '_');

function nameOf(server: string, tool: string): string {
  const whole = `mcp__${server}__${tool}`;
  if (whole.length <= LONGEST_NAME) return plain(whole);
  return `${plain(whole).slice(0, LONGEST_NAME - 7)}_${createHash('sha256').update(whole).digest('hex').slice(0, 6)}`;
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[A link to ${part.uri}]`;
    return part.type === 'resource' && 'text' in part.resource
      ? part.resource.text
      : `[Drift passes on no ${part.type}.]`;
  });
  return parts.join('\n') || JSON.stringify(structuredContent) || NO_OUTPUT;
}

export function serverTool(server: McpConnection, { name: own, description = '', inputSchema }: ListedTool): Tool {
  const name = nameOf(server.name, own);
  const { $schema: _, ...parameters } = inputSchema;
  return {
    name,
    server: server.name,
    family: plain(`mcp__${server.name}`),
    isUsers: true,
    spec: {
      name,
      description: clipped(description, LONGEST_DESCRIPTION),
      parameters: { properties: {}, ...parameters },
    },
    async prepare(json, place) {
      const input = argumentsIn(json);
      return {
        subject: Object.keys(input).length > 0 ? JSON.stringify(input) : '',
        proposal: assessWork(
          place.query,
          { kind: 'tool', server: server.name, tool: own, host: server.host },
          place.session,
        ),
        async perform(approval) {
          const { text, exitCode, outcome, undoable } = await withRun(approval, place.session, async () => {
            const started = Date.now();
            // What it changed before it failed can be undone too, so a failure is a result.
            return server.call(own, input, place.signal).then(
              (result) => ({
                text: textOf(result),
                exitCode: result.isError ? 1 : 0,
                outcome: result.isError ? clipped(textOf(result), 120) : duration(Date.now() - started),
              }),
              ({ message }: Error) => ({ text: `Error: ${message}`, exitCode: 1, outcome: message }),
            );
          });
          return { text, outcome, status: exitCode === 0 ? 'done' : 'failed', hasChangedFiles: undoable !== undefined };
        },
      };
    },
  };
}
