// The command by which an agent starts `drift hook`.
import type { AgentName } from '../../coding-agents/registry.ts';
import { commandLine } from '../../effects/shell/quote.ts';

/** Gemini CLI reads the failure of a missing program as a refusal. */
const ON_FAILURE = " 2>/dev/null || echo '{}'";
/** One shell word, as `quote` writes it. */
const WORD = String.raw`(?:[\w@%+=:,./~-]|\$?'[^']*'|\\')+`;
const HOOK_COMMAND = new RegExp(
  `^(?:env (?:(?='?DRIFT_HOME=)${WORD} )?(?:NODE_OPTIONS= )?)?(?:(${WORD}) )?(${WORD}) hook (\\w+)$`,
);

export const hookCommand = (words: readonly string[]): string => commandLine(words) + ON_FAILURE;

/** Whether this is all of a `hookCommand`, wherever that Drift was installed. A command with anything more is the user's. */
export function isHookCommand(command: string, agent: AgentName): boolean {
  const call = command.endsWith(ON_FAILURE) ? command.slice(0, -ON_FAILURE.length) : command;
  const [, node, program = '', named] = HOOK_COMMAND.exec(call) ?? [];
  return named === agent && (node ? /\/drift\.cjs'?$/ : /(^|\/)drift'?$/).test(program);
}
