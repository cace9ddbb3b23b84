// A hook's input as an event, read by the record of the agent that sent it.
import type { ClientEvent } from '../../coding-agents/agent.ts';
import { fieldsOf } from '../../coding-agents/fields.ts';
import { AGENT_NAMES, AGENTS, type AgentName } from '../../coding-agents/registry.ts';
import { usersTurn } from './turns.ts';

export interface HookEvent extends ClientEvent {
  agent: AgentName;
  /** Such as "Claude Code". */
  title: string;
}

/** Undefined for an event that is none of Drift's business. */
export function readEvent(client: AgentName, json: string): HookEvent | undefined {
  const payload = fieldsOf(JSON.parse(json));
  const agent = AGENT_NAMES.find((name) => AGENTS[name].recognises?.(payload)) ?? client;
  const event = AGENTS[agent].parse(payload);
  return event && { ...event, agent, title: AGENTS[agent].title, turn: usersTurn(agent, event) };
}
