import { fstatSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, MALFORMED, UNREACHABLE } from '../core/errors.ts';
import { withFile } from '../core/files.ts';
import { physicalPath } from '../effects/files/locate.ts';
import { repositoryAt, treesOf } from '../effects/files/repository.ts';
import type { CodingAgent, ShellWork } from './agent.ts';
import { type Fields, fieldsOf, text } from './fields.ts';
import { answer, hookGroup, MOMENTS, parseEvent, settingsFolder, TIMEOUT_SECONDS } from './protocol.ts';
import { patchTool, resolvedIn, shellWork } from './tools.ts';
import { isOlder } from './versions.ts';

/** From this version on, a hook's `cwd` is the command's folder. In earlier ones it may be the session's, and only the transcript has more. */
const TELLS_FOLDER_FROM = '0.169';
const WINDOW_BYTES = 1 << 18;
/** In a script, such as `tools.exec_command({ cmd, workdir: "../other" })`. */
const WORKDIR = /workdir["']?\s*[:=]\s*(["'`])(.+?)\1/g;

/** The lines at one end of the transcript. The one that is cut is no JSON. */
function linesAt(end: 'start' | 'end', path: string | undefined): string[] {
  const read = (file: number): string[] => {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, WINDOW_BYTES));
    readSync(file, bytes, 0, bytes.length, end === 'start' ? 0 : size - bytes.length);
    return bytes.toString().split('\n');
  };
  return (path && attempt([...UNREACHABLE, 'EISDIR'], () => withFile(path, 'r', read))) || [];
}

const parsed = (json: unknown): Fields => fieldsOf(attempt(MALFORMED, () => JSON.parse(String(json))));
const itemOf = (line: string | undefined): Fields => fieldsOf(parsed(line).payload);

function otherWorktrees(folder: string): string[] {
  const { data, tree = folder } = repositoryAt(folder) ?? {};
  return data ? treesOf(data).filter((other) => other !== physicalPath(tree)) : [];
}

/** `session` is the transcript's first item. A session that an older version began may go on in a newer one. */
function commandOf(payload: Fields, session: Fields, input: Fields, cwd: string): ShellWork | undefined {
  if (!isOlder(text(session.cli_version) ?? '0', TELLS_FOLDER_FROM)) return shellWork(input, cwd);
  const calls = linesAt('end', text(payload.transcript_path))
    .filter((line) => line.includes('_call"'))
    .map(itemOf);
  const direct = calls.find(({ type, call_id: id }) => type === 'function_call' && id === payload.tool_use_id);
  if (direct) {
    const workdir = text(parsed(direct.arguments).workdir) ?? '.';
    const isTold = resolvedIn(workdir, text(session.cwd) ?? cwd) === cwd;
    return shellWork(input, isTold ? cwd : resolvedIn(workdir, cwd));
  }
  // A command that is nested in a script has an id of its own, and its folder may be computed.
  const script = text(calls.findLast(({ type, name }) => type === 'custom_tool_call' && name === 'exec')?.input) ?? '';
  const named = [...script.matchAll(WORKDIR)].map(([, , workdir = '']) => resolvedIn(workdir, cwd));
  const folders = [...new Set([...named, ...otherWorktrees(cwd)])].filter((folder) => folder !== cwd);
  return shellWork(input, undefined, { folders });
}

export const codex: CodingAgent = {
  title: 'Codex',
  versions: { from: '0.124', before: '1' },
  install: () => ({
    file: join(settingsFolder('CODEX_HOME', '.codex'), 'hooks.json'),
    toolEvents: ['PreToolUse', 'PostToolUse'],
    tools: ['Bash', 'apply_patch'],
    otherEvents: ['UserPromptSubmit', 'Stop'],
    entry: hookGroup(TIMEOUT_SECONDS),
  }),
  activation: "Trust Drift's hooks under /hooks.",
  parse(payload) {
    // A review runs nothing, and a remote target's paths are not this machine's.
    if (payload.review_only === true || payload.tool_target_is_remote === true) return undefined;
    const session =
      payload.hook_event_name === 'PreToolUse' ? itemOf(linesAt('start', text(payload.transcript_path))[0]) : {};
    const event = parseEvent(payload, MOMENTS, {
      Bash: (input, cwd) => commandOf(payload, session, input, cwd),
      apply_patch: patchTool('command'),
    });
    return (
      event && {
        ...event,
        turn: text(payload.turn_id),
        workspace: text(session.cwd),
        goesOn: /^Process running with session ID \d/m.test(text(payload.tool_response) ?? ''),
      }
    );
  },
  answer,
};
