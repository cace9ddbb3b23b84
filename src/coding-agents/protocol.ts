// The hook protocol that Claude Code began. The other clients copy most of it, and each record says where its own differs.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientEvent, CodingAgent, HookSettings, Moment } from './agent.ts';
import { type Fields, fieldsOf, lookUp, text } from './fields.ts';
import type { ClientTool } from './tools.ts';

/** A first snapshot of a large project can take this long. */
export const TIMEOUT_SECONDS = 300;

export const MOMENTS: Record<string, Moment> = {
  PreToolUse: 'before',
  PostToolUse: 'after',
  PostToolUseFailure: 'after',
  UserPromptSubmit: 'turn starts',
  Stop: 'turn ends',
  SessionEnd: 'turn ends',
};

/** The folder in that variable, or else that one in the home folder. */
export const settingsFolder = (variable: string, inHome: string): string =>
  process.env[variable] || join(homedir(), inHome);

export const hookGroup =
  (timeout: number): HookSettings['entry'] =>
  (command, matcher) => ({ matcher, hooks: [{ type: 'command', command, timeout }] });

export function parseEvent(
  payload: Fields,
  moments: Record<string, Moment>,
  tools: Record<string, ClientTool>,
): ClientEvent | undefined {
  const moment = lookUp(moments, payload.hook_event_name);
  if (!moment) return undefined;
  const [input, cwd] = [fieldsOf(payload.tool_input), text(payload.cwd)];
  const { exit_code: exitCode } = fieldsOf(payload.tool_response);
  return {
    name: String(payload.hook_event_name),
    moment,
    session: text(payload.session_id) ?? '',
    turn: text(payload.prompt_id),
    callId: text(payload.tool_use_id),
    input: JSON.stringify([input.command ?? input.file_path]),
    cwd,
    workspace: undefined,
    prompt: moment === 'turn starts' ? text(payload.prompt) : undefined,
    goesOn: text(fieldsOf(payload.tool_response).backgroundTaskId) !== undefined,
    work: () => (cwd?.startsWith('/') ? lookUp(tools, payload.tool_name)?.(input, cwd) : undefined),
    canAsk: false,
    exitCode: typeof exitCode === 'number' ? exitCode : null,
    durationMs: typeof payload.duration_ms === 'number' ? payload.duration_ms : undefined,
  };
}

export const answer: CodingAgent['answer'] = (objection, notice) => ({
  hookSpecificOutput: objection && {
    hookEventName: 'PreToolUse',
    permissionDecision: objection.decision,
    permissionDecisionReason: objection.reason,
  },
  systemMessage: notice,
});
