// A project's skills, sub-agents and servers are somebody else's words and programs, until the user trusts them.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { parseJsonObject } from '../../config/json.ts';
import { isObject } from '../../config/json-text.ts';
import { DriftError } from '../../core/errors.ts';
import { count } from '../../core/words.ts';
import { exists } from '../../effects/files/locate.ts';
import type { AgentFront } from '../events.ts';
import { changeProject, projectAt } from '../permissions/project-settings.ts';
import { textIn } from '../project.ts';

export interface ProjectExtensions {
  skills: string[];
  agents: string[];
  servers: Record<string, unknown>;
  /** In words, each sub-agent that would talk to another model. */
  profiles?: string[];
}

const [NO, YES] = ['No, leave them out', 'Yes, trust this project'];

export function projectsServers(root: string): Record<string, unknown> {
  const path = join(root, '.mcp.json');
  if (!exists(path)) return {};
  const file = parseJsonObject(textIn(path), path, '{"mcpServers": {}}');
  const { mcpServers: servers = file } = file;
  if (isObject(servers)) return servers;
  throw new DriftError(`"mcpServers" in ${path} must be an object, with an entry for each server.`);
}

function questionAbout({ skills, agents, servers, profiles = [] }: ProjectExtensions, hasChanged: boolean): string {
  const entries = Object.entries(servers).map(([name, entry]) => `  ${name}: ${JSON.stringify(entry)}`);
  return [
    hasChanged
      ? "This project's set-up for agents has changed since you were last asked."
      : 'This project brings its own set-up for agents.',
    skills.length > 0 && `It has ${count(skills.length, 'skill')} that the model could follow.`,
    agents.length > 0 && `It has ${count(agents.length, 'sub-agent')}.`,
    ...profiles.map((use) => `The sub-agent ${use}.`),
    entries.length > 0 && 'Drift would start these MCP servers, which run with all your rights:',
    ...entries,
    'Use them?',
  ]
    .filter(Boolean)
    .join('\n');
}

/** Undefined where nobody answered. `asksAgain` sets an earlier answer aside. */
export async function isTrusted(
  extensions: ProjectExtensions,
  root: string,
  front: AgentFront,
  signal: AbortSignal,
  asksAgain: boolean,
): Promise<boolean | undefined> {
  const servers = createHash('sha256')
    .update(JSON.stringify([extensions.servers, extensions.profiles]))
    .digest('hex');
  const { trust } = projectAt(root);
  if (trust?.servers === servers && !asksAgain) return trust.given;
  const question = questionAbout(extensions, trust !== undefined && trust.servers !== servers);
  const [answer] = await front.inquire([{ question, kind: 'one', options: [NO, YES] }], signal);
  if (!answer) return undefined;
  changeProject(root, { trust: { given: answer === YES, servers } });
  return answer === YES;
}
