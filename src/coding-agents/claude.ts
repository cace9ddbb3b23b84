import { join } from 'node:path';
import type { ClientEvent, CodingAgent } from './agent.ts';
import { type Fields, fieldsOf, text } from './fields.ts';
import { answer, hookGroup, MOMENTS, parseEvent, settingsFolder, TIMEOUT_SECONDS } from './protocol.ts';
import { type ClientTool, fileTool, inPowerShell, shellWork } from './tools.ts';

const TOOLS: Record<string, ClientTool> = {
  Bash: (input, cwd) => shellWork(input, cwd, { isBackground: input.run_in_background === true }),
  Monitor: (input, cwd) => shellWork(input, cwd, { isBackground: true }),
  PowerShell: (input, cwd) => inPowerShell(shellWork(input, cwd, { isBackground: input.run_in_background === true })),
  Write: fileTool('write', 'file_path'),
  Edit: fileTool('edit', 'file_path'),
  MultiEdit: fileTool('edit', 'file_path'),
  NotebookEdit: fileTool('edit', 'notebook_path'),
};

/** In any other mode, a hook's question may pass for a yes. */
const ASKING_MODES: unknown[] = [undefined, 'default', 'acceptEdits', 'plan'];

function exitCodeOf({ hook_event_name: name, error, tool_response: response }: Fields): number | null {
  if (name === 'PostToolUseFailure') return Number(/^Exit code (\d+)/.exec(text(error) ?? '')?.[1] ?? 1);
  return fieldsOf(response).interrupted === true ? null : 0;
}

/** Claude Code submits its own notifications as prompts. Not every version gives their `source`. */
function isNotification({ source }: Fields, prompt: string): boolean {
  return source === 'system' || source === 'poll_event' || prompt.startsWith('<task-notification>');
}

/** A notification may tell that a background command has ended, and is then that call's last event. */
function fromNotification(event: ClientEvent, prompt: string): ClientEvent {
  const tag = (name: string): string | undefined => new RegExp(`^<${name}>(.*)</${name}>$`, 'm').exec(prompt)?.[1];
  const hasEnded = ['completed', 'failed', 'killed'].includes(tag('status') ?? '');
  const exitCode = /exit code (\d+)\)?$/.exec(tag('summary') ?? '')?.[1];
  return {
    ...event,
    moment: 'after',
    isNotification: true,
    callId: hasEnded ? tag('tool-use-id') : undefined,
    input: '',
    prompt: undefined,
    exitCode: exitCode ? Number(exitCode) : null,
  };
}

export const claude: CodingAgent = {
  title: 'Claude Code',
  versions: { from: '2.1', before: '3' },
  install: () => ({
    file: join(settingsFolder('CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'),
    toolEvents: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
    tools: Object.keys(TOOLS),
    otherEvents: ['UserPromptSubmit', 'Stop', 'SessionEnd'],
    entry: hookGroup(TIMEOUT_SECONDS),
  }),
  parse(payload) {
    const event = parseEvent(payload, MOMENTS, TOOLS);
    if (!event) return undefined;
    const prompt = event.prompt ?? '';
    if (event.moment === 'turn starts' && isNotification(payload, prompt)) return fromNotification(event, prompt);
    const goesOn = event.goesOn || (event.name === 'PostToolUse' && payload.tool_name === 'Monitor');
    return {
      ...event,
      workspace: text(process.env.CLAUDE_PROJECT_DIR),
      goesOn,
      canAsk: ASKING_MODES.includes(payload.permission_mode),
      exitCode: goesOn ? null : exitCodeOf(payload),
    };
  },
  answer,
};
