// How each coding agent is made to call `drift hook`: by its settings file, or by a plugin.
import { readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { driftPath } from '../../config/home.ts';
import type { AgentName } from '../../core/authors.ts';
import { DriftError } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import { names } from '../../core/words.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { programWords } from '../installation.ts';
import { addHooks, hookCommandsIn, removeHooks } from './settings.ts';

export interface AgentGuard {
  file: string;
  turnOn(): void;
  turnOff(): void;
  /** `stale`: it is there, but not as this Drift would write it. */
  state(): 'on' | 'stale' | 'off';
}

interface HookSet {
  /** The tools whose calls these events tell of. */
  matcher: string;
  toolEvents: string;
  otherEvents: string;
  entry(command: string, matcher: string | undefined): object;
  required?: Record<string, unknown>;
}

/** A first snapshot of a large project can take this long. */
const TIMEOUT_SECONDS = 300;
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

function bySettings(
  agent: AgentName,
  file: string,
  { matcher, toolEvents, otherEvents, entry, required = {} }: HookSet,
): AgentGuard {
  // Gemini CLI reads the failure of a missing program as a refusal.
  const command = `${commandLine(hookWords(agent))} 2>/dev/null || echo '{}'`;
  const hooks = Object.fromEntries([
    ...names(toolEvents).map((event) => [event, entry(command, matcher)]),
    ...names(otherEvents).map((event) => [event, entry(command, undefined)]),
  ]);
  const isCurrent = (found: Map<string, string>): boolean =>
    Object.keys(hooks).every((event) => found.get(event) === command);
  return {
    file,
    // Codex asks its user to trust a hook again whenever it is written anew.
    turnOn: () => void (isCurrent(hookCommandsIn(file)) || addHooks(file, hooks, required)),
    turnOff: () => removeHooks(file, required),
    state() {
      const found = hookCommandsIn(file);
      return found.size === 0 ? 'off' : isCurrent(found) ? 'on' : 'stale';
    },
  };
}

function byPlugin(agent: AgentName, file: string): AgentGuard {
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

const grouped =
  (timeout: number): HookSet['entry'] =>
  (command, matcher) => ({ matcher, hooks: [{ type: 'command', command, timeout }] });

const folder = (variable: string, ...inHome: string[]): string => process.env[variable] || join(homedir(), ...inHome);

const GUARDS: Record<AgentName, () => AgentGuard> = {
  claude: () =>
    bySettings('claude', join(folder('CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'), {
      matcher: 'Bash|Write|Edit|MultiEdit|NotebookEdit',
      toolEvents: 'PreToolUse PostToolUse PostToolUseFailure',
      otherEvents: 'UserPromptSubmit Stop SessionEnd',
      entry: grouped(TIMEOUT_SECONDS),
    }),
  codex: () =>
    bySettings('codex', join(folder('CODEX_HOME', '.codex'), 'hooks.json'), {
      matcher: 'Bash|apply_patch',
      toolEvents: 'PreToolUse PostToolUse',
      otherEvents: 'UserPromptSubmit Stop',
      entry: grouped(TIMEOUT_SECONDS),
    }),
  gemini: () =>
    bySettings('gemini', join(folder('GEMINI_CLI_HOME'), '.gemini/settings.json'), {
      matcher: 'run_shell_command|write_file|replace',
      toolEvents: 'BeforeTool AfterTool',
      otherEvents: 'BeforeAgent AfterAgent SessionEnd',
      entry: grouped(TIMEOUT_SECONDS * 1000),
    }),
  cursor: () =>
    bySettings('cursor', join(homedir(), '.cursor/hooks.json'), {
      matcher: 'Write|StrReplace|Edit|Delete',
      toolEvents: 'preToolUse postToolUse postToolUseFailure',
      otherEvents: 'beforeShellExecution afterShellExecution beforeSubmitPrompt stop',
      entry: (command, matcher) => ({ command, matcher, timeout: TIMEOUT_SECONDS }),
      required: { version: 1 },
    }),
  opencode: () => byPlugin('opencode', join(folder('XDG_CONFIG_HOME', '.config'), 'opencode/plugins/drift.js')),
  pi: () => byPlugin('pi', join(folder('PI_CODING_AGENT_DIR', '.pi/agent'), 'extensions/drift.ts')),
};

export const guardOf = (agent: AgentName): AgentGuard => GUARDS[agent]();
