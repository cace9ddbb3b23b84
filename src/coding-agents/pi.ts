// plugins/pi.js speaks Claude Code's protocol, with pi's own tools.
import { join } from 'node:path';
import type { CodingAgent } from './agent.ts';
import { text } from './fields.ts';
import { answer, MOMENTS, parseEvent, settingsFolder } from './protocol.ts';
import { type ClientTool, fileTool, inPowerShell, shellWork } from './tools.ts';

const TOOLS: Record<string, ClientTool> = {
  bash: (input, cwd) => shellWork(input, cwd, { alwaysBash: true }),
  powershell: (input, cwd) => inPowerShell(shellWork(input, cwd)),
  write: fileTool('write', 'path', 'file_path'),
  edit: fileTool('edit', 'path', 'file_path'),
};

export const pi: CodingAgent = {
  title: 'pi',
  versions: { from: '0.58', before: '2' },
  install: () => ({ file: join(settingsFolder('PI_CODING_AGENT_DIR', '.pi/agent'), 'extensions/drift.ts') }),
  parse(payload) {
    const event = parseEvent({ ...payload, tool_name: text(payload.tool_name)?.toLowerCase() }, MOMENTS, TOOLS);
    return event && { ...event, canAsk: payload.can_ask === true };
  },
  answer,
};
