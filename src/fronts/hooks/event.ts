// What an agent's hook is told, in one form for all clients. The plugins for OpenCode and pi speak as Claude Code does.
import { resolve } from 'node:path';
import { expandHome } from '../../config/home.ts';
import { AGENT_TITLES, type AgentName } from '../../core/authors.ts';
import { names } from '../../core/words.ts';
import type { EditedFile } from '../../effects/work.ts';
import { folderInTranscript } from './transcript.ts';

type Fields = Record<string, unknown>;
type Moment = 'before' | 'after' | 'turn starts' | 'turn ends';

export interface ShellWork {
  command: string;
  /** Undefined where the client does not tell. */
  folder: string | undefined;
  /** Where `folder` is undefined, the folders besides the event's `cwd` that it may run in. They are absolute, and may not exist. */
  folders: string[];
  /** The client starts bash, whatever the user's shell is. */
  alwaysBash: boolean;
  description: string | undefined;
  isBackground: boolean;
}

export interface EditWork {
  verb: string;
  files: EditedFile[];
}

export interface HookEvent {
  agent: AgentName;
  /** Such as "Claude Code". */
  title: string;
  name: string;
  moment: Moment;
  session: string;
  turn: string | undefined;
  callId: string | undefined;
  /** The same before and after, for a client that gives its calls no id. */
  input: string;
  cwd: string | undefined;
  /** The folder that the agent was started in, for a client whose `cwd` follows `cd`. */
  workspace: string | undefined;
  /** The user's words, at the start of a turn. They may hold secrets. */
  prompt: string | undefined;
  /** After a call: its command was moved to the background, and is still running. */
  goesOn: boolean;
  /** Undefined for a tool that changes no file. */
  work(): ShellWork | EditWork | undefined;
  canAsk: boolean;
  exitCode: number | null;
}

/** There is no `allow`: Drift never approves in the user's place. */
export interface Objection {
  decision: 'deny' | 'ask';
  reason: string;
}

const MOMENTS: [Moment, string[]][] = [
  ['before', names('PreToolUse BeforeTool beforeShellExecution preToolUse')],
  ['after', names('PostToolUse PostToolUseFailure AfterTool afterShellExecution postToolUse postToolUseFailure')],
  ['turn starts', names('UserPromptSubmit BeforeAgent beforeSubmitPrompt')],
  ['turn ends', names('Stop SessionEnd AfterAgent stop sessionEnd')],
];
const SHELL_TOOL = /^(bash|shell|run_shell_command)$/i;
const EDIT_TOOL = /^(write|write_file|edit|multiedit|notebookedit|replace|strreplace|delete)$/i;
const PATCH_TOOL = /^(apply_)?patch$/i;
const PATCHED_FILE = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/gm;

const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {});

/** The first of these fields that holds text. */
function text(fields: Fields, keys: string): string | undefined {
  return names(keys)
    .map((key) => fields[key])
    .find((value): value is string => typeof value === 'string' && value !== '');
}

const absolute = (path: string, cwd: string): string => (/^~(\/|$)/.test(path) ? expandHome(path) : resolve(cwd, path));

function editOf(tool: string, input: Fields, cwd: string): EditWork | undefined {
  const path = text(input, 'file_path notebook_path filePath path');
  if (EDIT_TOOL.test(tool) && path) {
    const verb = /^(write|delete)/i.exec(tool)?.[0].toLowerCase() ?? 'edit';
    return { verb, files: [{ path: absolute(path, cwd), deletes: verb === 'delete' }] };
  }
  const patch = PATCH_TOOL.test(tool) ? (text(input, 'command patchText') ?? '') : '';
  const files = [...patch.matchAll(PATCHED_FILE)].map(([, deed, name = '']) => ({
    path: resolve(cwd, name),
    deletes: deed === 'Delete File',
  }));
  return files.length > 0 ? { verb: 'patch', files } : undefined;
}

function shellWorkOf(agent: AgentName, payload: Fields, input: Fields, cwd: string): ShellWork | undefined {
  const command = text(input, 'command');
  const folder =
    text(input, 'dir_path workdir working_directory') ??
    (agent === 'codex' ? folderInTranscript(text(payload, 'transcript_path'), text(payload, 'tool_use_id')) : '.');
  if (!command?.trim()) return undefined;
  return {
    command,
    folder: folder === undefined ? undefined : absolute(folder, cwd),
    folders: [],
    alwaysBash: agent === 'gemini' || agent === 'pi',
    description: text(input, 'description'),
    isBackground: input.run_in_background === true || input.is_background === true,
  };
}

function exitCodeOf(agent: AgentName, name: string, payload: Fields): number | null {
  const response = fieldsOf(payload.tool_response);
  if (typeof response.exit_code === 'number') return response.exit_code;
  if (name.endsWith('Failure')) return Number(/^Exit code (\d+)/.exec(text(payload, 'error') ?? '')?.[1] ?? 1);
  if (agent !== 'gemini') return agent === 'claude' && response.interrupted !== true ? 0 : null;
  return Number(/^Exit Code: (\d+)$/m.exec(text(response, 'llmContent') ?? '')?.[1] ?? (response.error ? 1 : 0));
}

/** Gemini CLI could ask, but that would overrule its user's policy. */
function canAsk(agent: AgentName, name: string, payload: Fields): boolean {
  return agent === 'claude' || name === 'beforeShellExecution' || (agent === 'pi' && payload.can_ask === true);
}

/** Undefined for an event that is none of Drift's business. */
export function readEvent(client: AgentName, json: string): HookEvent | undefined {
  const payload = fieldsOf(JSON.parse(json));
  // Cursor runs Claude Code's hooks too.
  const agent = 'cursor_version' in payload ? 'cursor' : client;
  const name = text(payload, 'hook_event_name') ?? '';
  const [moment] = MOMENTS.find(([, events]) => events.includes(name)) ?? [];
  if (!moment) return undefined;
  const [tool, input] = name.endsWith('ShellExecution')
    ? ['shell', payload]
    : [text(payload, 'tool_name') ?? '', fieldsOf(payload.tool_input)];
  const cwd = text({ ...payload, root: fieldsOf(payload.workspace_roots)[0] }, 'cwd root');
  return {
    agent,
    title: AGENT_TITLES[agent],
    name,
    moment,
    session: text(payload, 'conversation_id session_id') ?? '',
    turn: text(payload, 'prompt_id turn_id generation_id'),
    callId: text(payload, 'tool_use_id'),
    input: JSON.stringify([text(input, 'command patchText file_path notebook_path filePath path'), input.dir_path]),
    cwd,
    workspace: process.env.CLAUDE_PROJECT_DIR || undefined,
    prompt: text(payload, 'prompt'),
    goesOn: text(fieldsOf(payload.tool_response), 'backgroundTaskId') !== undefined,
    work() {
      if (!cwd?.startsWith('/')) return undefined;
      return SHELL_TOOL.test(tool) ? shellWorkOf(agent, payload, input, cwd) : editOf(tool, input, cwd);
    },
    canAsk: canAsk(agent, name, payload),
    exitCode: exitCodeOf(agent, name, payload),
  };
}
