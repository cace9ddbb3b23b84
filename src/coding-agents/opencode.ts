// plugins/opencode.js speaks Claude Code's protocol, with OpenCode's own tools. Those of its versions 1 and 2 differ a little.
import { join } from 'node:path';
import type { CodingAgent } from './agent.ts';
import { text } from './fields.ts';
import { answer, MOMENTS, parseEvent, settingsFolder } from './protocol.ts';
import { type ClientTool, fileTool, patchTool, resolvedIn, shellWork } from './tools.ts';

const PATH_KEYS = ['filePath', 'path', 'file_path'];

const shell: ClientTool = (input, cwd) =>
  shellWork(input, resolvedIn(text(input.workdir) ?? '.', cwd), { isBackground: input.background === true });

const TOOLS: Record<string, ClientTool> = {
  bash: shell,
  shell,
  write: fileTool('write', ...PATH_KEYS),
  edit: fileTool('edit', ...PATH_KEYS),
  multiedit: fileTool('edit', ...PATH_KEYS),
  patch: patchTool('patchText'),
  apply_patch: patchTool('patchText'),
};

export const opencode: CodingAgent = {
  title: 'OpenCode',
  versions: { from: '1.14', before: '3' },
  install: () => ({ file: join(settingsFolder('XDG_CONFIG_HOME', '.config'), 'opencode/plugins/drift.js') }),
  parse: (payload) => parseEvent({ ...payload, tool_name: text(payload.tool_name)?.toLowerCase() }, MOMENTS, TOOLS),
  answer,
};
