// Turns an agent's guard on and off, as its record describes: in its settings file, or with a plugin.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { HookSettings, Plugin } from '../../coding-agents/agent.ts';
import { AGENTS, type AgentName } from '../../coding-agents/registry.ts';
import { driftPath } from '../../config/home.ts';
import { DriftError } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import { programWords } from '../installation.ts';
import { hookCommand, isHookCommand } from './command.ts';
import { HooksFile } from './hooks-file.ts';

interface AgentGuard {
  file: string;
  turnOn(): void;
  turnOff(): void;
  /** `stale`: it is there, but not as this Drift would write it. */
  state(): 'on' | 'stale' | 'off';
}

const PLUGIN_MARK = '// Written by `drift guard on`';

/** An agent may clean its hooks' environment, so a chosen folder is spelled out. */
export function hookWords(agent: AgentName): string[] {
  const program = programWords();
  const settings = [
    ...(process.env.DRIFT_HOME ? [`DRIFT_HOME=${driftPath()}`] : []),
    ...(program.length > 1 ? ['NODE_OPTIONS='] : []),
  ];
  return [...(settings.length > 0 ? ['env', ...settings] : []), ...program, 'hook', agent];
}

function bySettings(agent: AgentName, settings: HookSettings): AgentGuard {
  const { file, toolEvents, tools, otherEvents, entry, required = {} } = settings;
  const hooksFile = new HooksFile(file, (command) => isHookCommand(command, agent), required);
  const command = hookCommand(hookWords(agent));
  const wanted = [
    ...toolEvents.map((event) => ({ event, matcher: tools.join('|') })),
    ...otherEvents.map((event) => ({ event, matcher: undefined })),
  ];
  const state: AgentGuard['state'] = () => {
    const found = hooksFile.ownHooks();
    if (found.length === 0) return 'off';
    const hasAll = wanted.every(({ event, matcher }) =>
      found.some((hook) => hook.event === event && hook.matcher === matcher && hook.command === command),
    );
    return hasAll && found.length === wanted.length ? 'on' : 'stale';
  };
  return {
    file,
    turnOn() {
      // Codex asks its user to trust a hook again whenever it is written anew.
      if (state() !== 'on') hooksFile.replaceOwn(wanted.map(({ event, matcher }) => [event, entry(command, matcher)]));
    },
    turnOff: () => hooksFile.removeOwn(),
    state,
  };
}

function byPlugin(agent: AgentName, { file }: Plugin): AgentGuard {
  const source = (name: string): string => readFileSync(join(__dirname, 'plugins', `${name}.js`), 'utf8');
  const text = (): string =>
    `${PLUGIN_MARK}, and removed by \`drift guard off ${agent}\`.\n${source('tell')
      .replace("['drift', 'hook']", () => JSON.stringify(hookWords(agent)))
      .replace(/^export /m, '')}\n${source(agent).replace(/^import .*tell\.js';\n/m, '')}`;
  const isOurs = (): boolean => readText(file)?.startsWith(PLUGIN_MARK) ?? false;
  return {
    file,
    turnOn() {
      if (readText(file) !== undefined && !isOurs())
        throw new DriftError(`${file} exists, and Drift did not write it.`, 'Rename it, and try again.');
      replaceFile(file, text());
    },
    turnOff: () => void (isOurs() && rmSync(file)),
    state: () => (!isOurs() ? 'off' : readText(file) === text() ? 'on' : 'stale'),
  };
}

export function guardOf(agent: AgentName): AgentGuard {
  const install = AGENTS[agent].install();
  return 'entry' in install ? bySettings(agent, install) : byPlugin(agent, install);
}
