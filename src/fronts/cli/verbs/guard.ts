import { AGENT_NAMES, AGENTS, type AgentName, isAgentName } from '../../../coding-agents/registry.ts';
import { writeSetting } from '../../../config/edit.ts';
import { loadSettings } from '../../../config/settings.ts';
import { usageError } from '../../../core/errors.ts';
import { shortPath } from '../../../core/paths.ts';
import { currentWorld } from '../../../effects/world.ts';
import { guardOf } from '../../../setup/agents/guard.ts';
import { guardLimitsOf } from '../../../setup/agents/limits.ts';
import { guardStates, hasOldBash } from '../../../setup/guard-status.ts';
import { forgetHeartbeat } from '../../../setup/heartbeat.ts';
import { isInstalled, refreshShellFiles } from '../../../setup/installation.ts';
import { NO_GUARD_IN_OLD_BASH } from '../../../setup/shell/widget-script.ts';
import { say } from '../../terminal/output.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import type { HandlerWithVerbs, Verb } from '../verb-table.ts';

async function switchShell(on: boolean, verbs: readonly Verb[]): Promise<string[]> {
  writeSetting('guard', on);
  refreshShellFiles(loadSettings(), verbs);
  if (!on) return ['The guard is off for the lines that you type.'];
  return [
    'The guard is on. In each new terminal, a line that can lose files is saved first, and `drift undo` takes it back.',
    ...(isInstalled() || process.env.DRIFT_HOOK
      ? []
      : ['Your shell does not load Drift yet. Run `drift setup` for that.']),
    ...((await hasOldBash()) ? [NO_GUARD_IN_OLD_BASH] : []),
  ];
}

async function switchAgent(agent: AgentName, on: boolean, verbs: readonly Verb[]): Promise<string[]> {
  const [guard, { title, activation }] = [guardOf(agent), AGENTS[agent]];
  const file = shortPath(guard.file, { ...currentWorld(), cwd: '/' });
  if (!on) {
    guard.turnOff();
    return [`The guard is off for ${title}.`];
  }
  refreshShellFiles(loadSettings(), verbs);
  guard.turnOn();
  const limits = (await guardLimitsOf(agent)).map(({ problem, mend }) => `${problem} ${mend}`);
  const restart = [`Start ${title} anew.`, activation].filter(Boolean).join(' ');
  if (limits.length > 0) return [`Drift's hooks for ${title} are in ${file}. ${restart}`, ...limits];
  return [`The guard is on for ${title}, through ${file}.`, `${restart} \`drift undo\` then takes back its last turn.`];
}

function list(asJson: boolean): string {
  const states = guardStates(loadSettings());
  if (asJson)
    return jsonText(
      Object.fromEntries(states.map(({ runner, state }) => [runner, state === 'on' || state === 'stale'])),
    );
  const rows = states
    .filter(({ state }) => state !== 'off')
    .map(
      ({ runner, state, fault }) =>
        `${runner.padEnd(10)}${oneLine(fault ?? (state === 'on' ? 'on' : `on, but out of date: run \`drift guard on ${runner}\``))}\n`,
    );
  return rows.join('') || 'No guard is on. `drift guard --help` says how to turn one on.\n';
}

export const guard: HandlerWithVerbs = async ([action, target = 'shell'], flags, verbs) => {
  if (action === undefined) {
    process.stdout.write(list(flags.json === true));
    return 0;
  }
  if (target !== 'shell' && !isAgentName(target))
    throw usageError(`There is no guard for "${target}".`, `Choose from shell, ${AGENT_NAMES.join(', ')}.`);
  const on = action === 'on';
  const lines = target === 'shell' ? await switchShell(on, verbs) : await switchAgent(target, on, verbs);
  if (!on) forgetHeartbeat(target);
  for (const line of lines) say(line);
  return 0;
};
