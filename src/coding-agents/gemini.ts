import { constants } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../config/home.ts';
import { canAccess } from '../core/files.ts';
import { findProgram } from '../runner/probe.ts';
import type { CodingAgent, GuardLimit, Moment } from './agent.ts';
import { type Fields, fieldsOf, text } from './fields.ts';
import { hookGroup, parseEvent, settingsFolder, TIMEOUT_SECONDS } from './protocol.ts';
import { type ClientTool, fileTool, resolvedIn, shellWork } from './tools.ts';

const MOMENTS: Record<string, Moment> = {
  BeforeTool: 'before',
  AfterTool: 'after',
  BeforeAgent: 'turn starts',
  AfterAgent: 'turn ends',
  SessionEnd: 'turn ends',
};

const TOOLS: Record<string, ClientTool> = {
  run_shell_command: (input, cwd) =>
    shellWork(input, resolvedIn(text(input.dir_path) ?? '.', cwd), {
      alwaysBash: true,
      isBackground: input.is_background === true,
    }),
  write_file: fileTool('write', 'file_path'),
  replace: fileTool('edit', 'file_path'),
};

const IN_BACKGROUND = /^(Command moved to background|Command is running in background|Background PIDs: )/m;

const SANDBOX: GuardLimit = {
  problem: "Gemini CLI's sandbox keeps Drift from saving files, so nothing that it does there can be undone.",
  mend: 'For undo, start it without `--sandbox`, GEMINI_SANDBOX or the setting tools.sandbox.',
};
const ANTIGRAVITY: GuardLimit = {
  problem: "Antigravity CLI (`agy`) is installed too. It does not run Gemini CLI's hooks, and Drift cannot guard it.",
  mend: 'Use `gemini` for work that you may want to undo.',
};

function usesSandbox({ tools }: Fields): boolean {
  const choice = process.env.GEMINI_SANDBOX?.trim().toLowerCase() || fieldsOf(tools).sandbox;
  if (typeof choice === 'object') return Boolean(fieldsOf(choice).enabled);
  return Boolean(choice) && choice !== '0' && choice !== 'false';
}

/** Gemini CLI sets SANDBOX in its sandbox. */
const isLockedOut = (): boolean => Boolean(process.env.SANDBOX) && !canAccess(driftPath(), constants.W_OK);

export const gemini: CodingAgent = {
  title: 'Gemini CLI',
  versions: { from: '0.26', before: '1' },
  install: () => ({
    file: join(settingsFolder('GEMINI_CLI_HOME', ''), '.gemini/settings.json'),
    toolEvents: ['BeforeTool', 'AfterTool'],
    tools: Object.keys(TOOLS),
    otherEvents: ['BeforeAgent', 'AfterAgent', 'SessionEnd'],
    entry: hookGroup(TIMEOUT_SECONDS * 1000),
  }),
  limits: (settings) => [...(usesSandbox(settings) ? [SANDBOX] : []), ...(findProgram('agy') ? [ANTIGRAVITY] : [])],
  // `canAsk` stays false: Gemini CLI would ask even where its user's policy refuses.
  parse(payload) {
    const event = parseEvent(payload, MOMENTS, TOOLS);
    if (!event) return undefined;
    const [input, response] = [fieldsOf(payload.tool_input), fieldsOf(payload.tool_response)];
    const result = text(response.llmContent) ?? '';
    const goesOn = payload.tool_name === 'run_shell_command' && IN_BACKGROUND.test(result);
    const exitCode = /^Exit Code: (\d+)$/m.exec(result)?.[1] ?? (response.error ? 1 : goesOn ? null : 0);
    return {
      ...event,
      input: JSON.stringify([input.command ?? input.file_path, input.dir_path]),
      goesOn,
      exitCode: exitCode === null ? null : Number(exitCode),
    };
  },
  answer: (objection, notice) => ({
    ...objection,
    systemMessage: notice && isLockedOut() ? `Drift: ${SANDBOX.problem} ${SANDBOX.mend}` : notice,
  }),
};
