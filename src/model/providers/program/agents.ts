// How each coding agent is asked for one answer, with no tool that it could use.
import { probe } from '../../../runner/probe.ts';
import { parsedJson } from '../../transport/http.ts';
import { eventsIn, modelFlag, PLAIN, type ProgramCaller, saved, wholeText } from './caller.ts';
import { codex } from './codex.ts';
import type { ModelAgentName } from './program.ts';

const pi: ProgramCaller = {
  call: ({ system, conversation, model, folder }) => ({
    args: [
      ...'--print --no-tools --no-extensions --no-skills --no-prompt-templates --no-context-files'.split(' '),
      ...['--no-session', '--offline', '--thinking', 'off', ...modelFlag(model)],
      ...['--system-prompt', saved(folder, 'instructions.md', system)],
    ],
    input: conversation,
  }),
  read: PLAIN.read,
};

const opencode: ProgramCaller = {
  async call({ system, conversation, model, folder }) {
    const version = await probe('opencode', ['--version'], { cwd: folder, timeoutMs: 10_000 });
    // OpenCode 2 would otherwise ask its background service, which has none of these settings.
    const isolation = Number(/(\d+)\.\d/.exec(version ?? '')?.[1]) >= 2 ? '--standalone' : '--pure';
    const own = parsedJson<{ agent?: object }>(process.env.OPENCODE_CONFIG_CONTENT ?? '');
    // Read from a file, the prompt's own `{env:…}` and `{file:…}` stay text.
    const prompt = `{file:${saved(folder, 'instructions.md', system)}}`;
    const drift = { mode: 'primary', prompt, tools: { '*': false }, permission: { '*': 'deny' } };
    const config = { ...own, share: 'disabled', snapshot: false, autoupdate: false, agent: { ...own?.agent, drift } };
    return {
      args: ['run', isolation, '--agent', 'drift', '--title', 'Drift', '--format', 'json', ...modelFlag(model)],
      input: conversation,
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_PROJECT_CONFIG: '1',
        OPENCODE_PERMISSION: undefined,
      },
    };
  },
  read(stdout) {
    const events = eventsIn<{
      type?: string;
      part?: { text?: string };
      error?: { name?: string; data?: { message?: string } };
    }>(stdout);
    const error = events.findLast(({ type }) => type === 'error')?.error;
    return {
      text: events.findLast(({ type }) => type === 'text')?.part?.text ?? '',
      error: error?.data?.message ?? error?.name,
    };
  },
};

const copilot: ProgramCaller = {
  call: (prompt) => ({
    args: [
      ...'--silent --no-color --no-custom-instructions --disable-builtin-mcps --no-ask-user'.split(' '),
      // An empty list would leave every tool on.
      ...['--no-auto-update', '--no-remote-export', '--available-tools=none', ...modelFlag(prompt.model)],
    ],
    input: wholeText(prompt),
    env: { COPILOT_ALLOW_ALL: undefined },
  }),
  read: PLAIN.read,
};

export const CALLERS: Record<ModelAgentName, ProgramCaller> = { codex, pi, opencode, copilot };
