import { homedir } from 'node:os';
import { join } from 'node:path';
import type { CodingAgent, Moment } from './agent.ts';
import { type Fields, text } from './fields.ts';
import { parseEvent, TIMEOUT_SECONDS } from './protocol.ts';
import { type ClientTool, fileTool, resolvedIn, shellWork } from './tools.ts';

const MOMENTS: Record<string, Moment> = {
  beforeShellExecution: 'before',
  preToolUse: 'before',
  afterShellExecution: 'after',
  postToolUse: 'after',
  postToolUseFailure: 'after',
  beforeSubmitPrompt: 'turn starts',
  stop: 'turn ends',
  sessionEnd: 'turn ends',
};

const EDIT_TOOLS: Record<string, ClientTool> = {
  Write: fileTool('write', 'file_path', 'path'),
  StrReplace: fileTool('edit', 'file_path', 'path'),
  Edit: fileTool('edit', 'file_path', 'path'),
  Delete: fileTool('delete', 'file_path', 'path'),
};

/** The events of a shell command have its input at the top. */
const asToolCall = (payload: Fields): Fields =>
  String(payload.hook_event_name).endsWith('ShellExecution') ? { tool_name: 'Shell', tool_input: payload } : {};

export const cursor: CodingAgent = {
  title: 'Cursor',
  install: () => ({
    file: join(homedir(), '.cursor/hooks.json'),
    toolEvents: ['preToolUse', 'postToolUse', 'postToolUseFailure'],
    tools: Object.keys(EDIT_TOOLS),
    otherEvents: ['beforeShellExecution', 'afterShellExecution', 'beforeSubmitPrompt', 'stop'],
    entry: (command, matcher) => ({ command, matcher, timeout: TIMEOUT_SECONDS }),
    required: { version: 1 },
  }),
  // Cursor runs Claude Code's hooks too.
  recognises: (payload) => 'cursor_version' in payload,
  // `canAsk` stays false: without a window Cursor takes a question for a yes, and a hook cannot tell whether it has one.
  parse(payload) {
    const [root, ...otherRoots] = [payload.workspace_roots].flat().flatMap((folder) => text(folder) ?? []);
    const Shell: ClientTool = (input, cwd) => {
      const folder = text(input.cwd) ?? text(input.working_directory) ?? text(payload.cwd);
      if (folder === undefined && otherRoots.length > 0) return shellWork(input, undefined, { folders: otherRoots });
      return shellWork(input, resolvedIn(folder ?? '.', cwd));
    };
    const call = { ...payload, ...asToolCall(payload), cwd: text(payload.cwd) ?? root };
    const event = parseEvent(call, MOMENTS, { ...EDIT_TOOLS, Shell });
    return (
      event && {
        ...event,
        session: text(payload.conversation_id) ?? event.session,
        turn: text(payload.generation_id),
        workspace: root,
        exitCode: event.name === 'postToolUseFailure' ? 1 : null,
      }
    );
  },
  // An answer with no `permission` is valid, and leaves the decision to Cursor. There is no place for a notice.
  answer: (objection) =>
    objection
      ? { permission: objection.decision, user_message: objection.reason, agent_message: objection.reason }
      : {},
};
