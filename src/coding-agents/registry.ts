import type { Author } from '../core/authors.ts';
import type { CodingAgent } from './agent.ts';
import * as all from './all.ts';

export type AgentName = keyof typeof all;

export const AGENTS: Record<AgentName, CodingAgent> = all;
export const AGENT_NAMES = Object.keys(all) as AgentName[];

export const isAgentName = (name: string): name is AgentName => AGENT_NAMES.includes(name as AgentName);

/** Such as "by Codex". */
export function byWhom(author: Author): string {
  if (author === 'shell') return 'typed by you';
  return `by ${isAgentName(author) ? AGENTS[author].title : author}`;
}
