// What keeps a guard that is on from working on this machine.
import type { GuardLimit } from '../../coding-agents/agent.ts';
import { AGENTS, type AgentName } from '../../coding-agents/registry.ts';
import { isOlder } from '../../coding-agents/versions.ts';
import { parseJsonObject } from '../../config/json.ts';
import { readText } from '../../core/files.ts';
import { probe } from '../../runner/probe.ts';

/** A client that is not on the PATH may still be inside an editor, so nothing is said of it. */
async function versionLimits(agent: AgentName): Promise<GuardLimit[]> {
  const { title, versions } = AGENTS[agent];
  if (!versions) return [];
  const version = /\d+(\.\d+)+/.exec((await probe(agent, ['--version'], { timeoutMs: 15_000 })) ?? '')?.[0];
  if (!version) return [];
  if (isOlder(version, versions.from))
    return [{ problem: `Drift cannot guard ${title} ${version}.`, mend: `Update it to ${versions.from} or later.` }];
  if (isOlder(version, versions.before)) return [];
  return [
    {
      problem: `${title} ${version} is newer than this Drift knows, so Drift cannot promise to guard it.`,
      mend: `Update Drift, or use a version of ${title} before ${versions.before}.`,
    },
  ];
}

export async function guardLimitsOf(agent: AgentName): Promise<GuardLimit[]> {
  const { install, limits } = AGENTS[agent];
  const { file } = install();
  return [...(await versionLimits(agent)), ...(limits?.(parseJsonObject(readText(file) ?? '', file)) ?? [])];
}
