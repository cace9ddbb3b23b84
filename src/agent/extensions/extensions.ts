// What the user has set up for agents: skills, sub-agents and MCP servers. It is read again before each turn.

import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, errorSentence } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { projectRoot } from '../../effects/world.ts';
import { isProfile } from '../../model/selection/profiles.ts';
import type { Session } from '../../workflow/front.ts';
import type { AgentFront } from '../events.ts';
import { isTurnedOff } from '../mcp/config.ts';
import { McpConnection } from '../mcp/server.ts';
import { serverTool } from '../mcp/tools.ts';
import { NOT_READABLE_AS_TEXT } from '../project.ts';
import type { Tool } from '../tools/tool.ts';
import { projectsFiles, usersFiles } from './locations.ts';
import { named, readSkill, type Skill } from './skills.ts';
import { type Role, readRole } from './sub-agents.ts';
import { isTrusted, type ProjectExtensions, projectsServers } from './trust.ts';

const SERVER_WAIT_MS = 10_000;
const NOTHING: ProjectExtensions = { skills: [], agents: [], servers: {} };

export class Extensions {
  skills: Skill[] = [];
  roles: Role[] = [];
  servers: McpConnection[] = [];
  private readonly session: Session;
  private readonly root: string;
  private readonly front: AgentFront;
  /** A flag has vouched for the project. */
  private readonly isVouchedFor: boolean;
  private readonly told = new Set<string>();
  private readonly awaited = new WeakSet<McpConnection>();

  constructor(session: Session, front: AgentFront, isVouchedFor: boolean = false) {
    this.session = session;
    this.root = projectRoot(session.world);
    this.front = front;
    this.isVouchedFor = isVouchedFor;
  }

  tellOnce(text: string): void {
    if (!this.told.has(text)) this.front.emit({ type: 'notice', text });
    this.told.add(text);
  }

  /** Starts the servers, and does not wait for them. */
  async refresh(signal: AbortSignal, asksAgain: boolean = false): Promise<void> {
    const { world, settings } = this.session;
    const project = await this.trustedExtensions(signal, asksAgain);
    this.skills = this.readAll([...usersFiles('skills', world), ...project.skills], readSkill);
    this.roles = this.readAll([...usersFiles('agents', world), ...project.agents], readRole);
    const wanted = Object.entries({ ...project.servers, ...settings.mcpServers }).filter(
      ([, entry]) => !isTurnedOff(entry),
    );
    const onLoss = ({ name, cause }: McpConnection): void =>
      this.front.emit({ type: 'notice', text: `The chat goes on without the MCP server ${name}. ${cause}` });
    const earlier = this.servers;
    this.servers = wanted.map(
      ([name, entry]) =>
        earlier.find((server) => server.name === name && server.written === JSON.stringify(entry)) ??
        new McpConnection(name, entry, this.root, onLoss),
    );
    for (const server of earlier) if (!this.servers.includes(server)) server.close();
  }

  /** The next refresh starts them anew. */
  stopServers(): void {
    for (const server of this.servers.splice(0)) server.close();
  }

  /** Each server is waited for once. One that is slower joins a later turn. */
  async serverTools(signal: AbortSignal): Promise<Tool[]> {
    const fresh = this.servers.filter((server) => !this.awaited.has(server));
    const limit = sleep(SERVER_WAIT_MS, undefined, { signal, ref: false });
    await Promise.race([Promise.all(fresh.map(({ started }) => started)), limit]);
    for (const server of fresh) {
      this.awaited.add(server);
      if (server.state === 'starting')
        this.tellOnce(`The MCP server ${server.name} has not answered yet, so the chat goes on without it for now.`);
    }
    const tools = this.servers.flatMap((server) =>
      server.state === 'ready' ? server.tools.map((tool) => serverTool(server, tool)) : [],
    );
    return [...new Map(tools.map((tool) => [tool.name, tool])).values()];
  }

  private async trustedExtensions(signal: AbortSignal, asksAgain: boolean): Promise<ProjectExtensions> {
    const {
      root,
      session: { world },
    } = this;
    const found = {
      skills: projectsFiles('skills', root, world),
      agents: projectsFiles('agents', root, world),
      servers: {},
    };
    try {
      found.servers = projectsServers(root);
    } catch (error) {
      this.tellOnce(`The project's MCP servers are left out. ${errorSentence(error)}`);
    }
    if (this.isVouchedFor || Object.values(found).every((part) => Object.keys(part).length === 0)) return found;
    const profiles = found.agents
      .flatMap((path) => attempt(NOT_READABLE_AS_TEXT, () => readRole(path)) ?? [])
      .flatMap(({ name, model = '' }) =>
        isProfile(model, this.session.settings) ? `${name} would use your profile ${model}` : [],
      );
    const answer = await isTrusted({ ...found, profiles }, root, this.front, signal, asksAgain);
    if (answer) return found;
    const mend = answer === undefined ? 'Add --trust to use them' : 'Type /trust to be asked again';
    this.tellOnce(
      `This project's own skills, sub-agents and MCP servers are left out, because you have not trusted it. ${mend}.`,
    );
    return NOTHING;
  }

  /** Of two with one name the first counts, so a project cannot replace one of the user's. */
  private readAll<Item extends { name: string }>(paths: string[], read: (path: string) => Item): Item[] {
    const items: Item[] = [];
    for (const path of paths) {
      try {
        const item = read(path);
        if (!named(item.name, items)) items.push(item);
      } catch (error) {
        this.tellOnce(`${shortPath(path, this.session.world)} is left out. ${errorSentence(error)}`);
      }
    }
    return items;
  }
}
