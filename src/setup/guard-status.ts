// Which guards are on, and whether each really reaches Drift.
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { AGENT_NAMES, AGENTS, type AgentName } from '../coding-agents/registry.ts';
import type { Settings } from '../config/schema.ts';
import { errorSentence } from '../core/errors.ts';
import { age } from '../core/words.ts';
import { probe } from '../runner/probe.ts';
import { guardOf, hookWords } from './agents/guard.ts';
import { guardLimitsOf } from './agents/limits.ts';
import { type Diagnosis, ok, warn } from './diagnosis.ts';
import { lastHeartbeat } from './heartbeat.ts';
import { NO_GUARD_IN_OLD_BASH } from './shell/widget-script.ts';

export interface GuardState {
  runner: AgentName | 'shell';
  state: 'on' | 'stale' | 'off' | 'unknown';
  /** Why its state is not known. */
  fault?: string;
}

export function guardStates(settings: Settings): GuardState[] {
  const ofAgent = (runner: AgentName): GuardState => {
    try {
      return { runner, state: guardOf(runner).state() };
    } catch (error) {
      return { runner, state: 'unknown', fault: errorSentence(error) };
    }
  };
  return [{ runner: 'shell', state: settings.guard ? 'on' : 'off' }, ...AGENT_NAMES.map(ofAgent)];
}

export async function hasOldBash(): Promise<boolean> {
  const shell = process.env.SHELL ?? '';
  if (basename(shell) !== 'bash') return false;
  const test = 'echo $((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))';
  return Boolean(process.env.DRIFT_OLD_BASH) || Number(await probe(shell, ['-c', test], { timeoutMs: 2000 })) < 404;
}

/** In a guarded shell, the very line that started doctor is on the watch list. */
async function diagnoseShell(): Promise<Diagnosis> {
  if (!process.env.DRIFT_GUARD_IN)
    return (await hasOldBash())
      ? warn(NO_GUARD_IN_OLD_BASH, 'Use zsh, fish or a newer bash.')
      : warn('It is on, but not loaded in this shell.', 'Open a new terminal.');
  if (Date.now() - (lastHeartbeat('shell')?.getTime() ?? 0) < process.uptime() * 1000 + 5000)
    return ok(`it saw this very line in ${process.env.DRIFT_GUARD_IN}`);
  return warn(
    'It is loaded, but did not see this line. If you typed it, another plugin has taken the Enter key or the hooks.',
    "Move Drift's block to the end of your shell's start-up file.",
  );
}

function answersHook(agent: AgentName): boolean {
  const [program = '', ...words] = hookWords(agent);
  return spawnSync(program, words, { input: '{}', encoding: 'utf8', timeout: 10_000 }).stdout?.trim() === '{}';
}

async function diagnoseAgent(agent: AgentName): Promise<Diagnosis> {
  const [{ title, activation }, last] = [AGENTS[agent], lastHeartbeat(agent)];
  if (!answersHook(agent)) return warn('Its hook cannot start Drift.', 'Run `drift setup`.');
  const limits = await guardLimitsOf(agent);
  if (limits.length > 0)
    return warn(limits.map(({ problem }) => problem).join(' '), limits.map(({ mend }) => mend).join(' '));
  if (last) return ok(`${title} last called it ${age(last.toISOString())}`);
  return warn(
    `Its hook works, but ${title} has not called it yet.`,
    [`Start ${title} anew.`, activation, 'Then have it run a command.'].filter(Boolean).join(' '),
  );
}

export async function diagnoseGuard({ runner, state, fault = '' }: GuardState): Promise<Diagnosis> {
  if (runner === 'shell') return diagnoseShell();
  if (state === 'unknown') return warn('Drift cannot tell whether it is on.', fault);
  if (state === 'on') return diagnoseAgent(runner);
  return warn(
    'Its hooks are not as this Drift writes them.',
    `Run \`drift guard on ${runner}\`.`,
    guardOf(runner).turnOn,
  );
}
