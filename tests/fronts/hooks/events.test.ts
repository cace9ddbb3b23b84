// Each agent's record against payloads as its client sends them.
import { writeFileSync } from 'node:fs';
import { AGENTS } from '../../../src/coding-agents/registry.ts';
import { Agent } from '../../support/agent.ts';
import { needs, scratchHome } from '../../support/fixtures.ts';
import { treeState } from '../../support/home.ts';

const call = (tool_name, tool_input, more = {}) => ({
  hook_event_name: 'PreToolUse',
  cwd: '/p',
  tool_name,
  tool_input,
  ...more,
});
const notification = (body) => `<task-notification>\n<task-id>b1</task-id>\n${body}\n</task-notification>`;

describe('Claude Code', () => {
  const { parse } = AGENTS.claude;

  test('every tool that takes a command is read', () => {
    expect(parse(call('Monitor', { command: 'rm a' })).work()).toMatchObject({ command: 'rm a', isBackground: true });
    expect(parse(call('Monitor', { ws: { url: 'ws://localhost' } })).work()).toBeUndefined();
    expect(parse(call('PowerShell', { command: 'ri a' })).work()).toMatchObject({ command: "pwsh -Command 'ri a'" });
    expect(parse(call('constructor', { command: 'rm a' })).work()).toBeUndefined();
  });

  test('it is asked only in the modes that are sure to ask', () => {
    const modes = ['default', 'acceptEdits', 'plan', 'auto', 'bypassPermissions', 'dontAsk', 'future'];
    const asking = modes.filter((mode) => parse(call('Bash', {}, { permission_mode: mode })).canAsk);
    expect(asking).toEqual(['default', 'acceptEdits', 'plan']);
  });

  test("a notification is no prompt, and may be a background command's end", () => {
    const submit = (fields) => parse({ hook_event_name: 'UserPromptSubmit', ...fields });
    expect(submit({ prompt: 'tidy up', source: 'user' })).toMatchObject({ moment: 'turn starts', prompt: 'tidy up' });
    for (const fields of [
      { prompt: 'go on', source: 'system' },
      { prompt: notification('<tool-use-id>7</tool-use-id>') },
    ])
      expect(submit(fields)).toMatchObject({ moment: 'after', callId: undefined, prompt: undefined });
    const end =
      '<tool-use-id>7</tool-use-id>\n<status>failed</status>\n<summary>"make" failed with exit code 2</summary>';
    expect(submit({ prompt: notification(end) })).toMatchObject({ callId: '7', goesOn: false, exitCode: 2 });
  });

  test('a command that a time-out moved to the background is followed past the end of its turn', async () => {
    const home = scratchHome('touch a');
    const before = treeState(home.work);
    const agent = new Agent(home);
    const slow = { tool_name: 'Bash', tool_use_id: '1', tool_input: { command: './slow.sh' } };
    await agent.send('PreToolUse', slow);
    await agent.send('PostToolUse', { ...slow, tool_response: { backgroundTaskId: 'b1' } });
    await agent.endTurn();
    home.sh('rm a');
    expect((await home.drift(['undo', '--yes'])).code).toBe(0);
    expect(treeState(home.work)).toEqual(before);
  });

  test('what follows a notification is undone with the turn before it', async () => {
    const home = scratchHome('touch a b c');
    const agent = new Agent(home);
    await agent.run('rm a');
    const before = treeState(home.work);
    agent.turn = 'second';
    await agent.run('rm b');
    await agent.endTurn();
    agent.turn = 'notified';
    await agent.send('UserPromptSubmit', { prompt: notification('<status>completed</status>') });
    await agent.run('rm c');
    await home.drift(['undo', '--yes']);
    expect(treeState(home.work)).toEqual(before);
  });
});

test.each([
  ['claude', 'PostToolUse', 'Bash', { backgroundTaskId: 'b1' }, { stdout: 'backgroundTaskId' }],
  ['gemini', 'AfterTool', 'run_shell_command', { llmContent: 'Command moved to background (PID: 7).' }, {}],
  [
    'gemini',
    'AfterTool',
    'run_shell_command',
    { llmContent: 'Output: a\nBackground PIDs: 7' },
    { llmContent: 'Output: a' },
  ],
  ['codex', 'PostToolUse', 'Bash', 'Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n', 'done\n'],
])('%s tells that a command goes on (%#)', (agent, name, tool, running, ended) => {
  const goesOn = (response) =>
    AGENTS[agent].parse(call(tool, {}, { hook_event_name: name, tool_response: response })).goesOn;
  expect([goesOn(running), goesOn(ended)]).toEqual([true, false]);
});

describe('Codex', () => {
  function workOf(home, { version, item, cwd = home.work }) {
    const items = [{ cli_version: version, cwd: home.work }, item];
    writeFileSync(`${home.path}/rollout`, items.map((payload) => `${JSON.stringify({ payload })}\n`).join(''));
    const more = { cwd, tool_use_id: 'x', transcript_path: `${home.path}/rollout` };
    return AGENTS.codex.parse(call('Bash', { command: 'rm a' }, more)).work();
  }

  test("a command's folder is taken from the version's own source, and never applied twice", () => {
    const home = scratchHome();
    const item = { type: 'function_call', call_id: 'x', arguments: '{"workdir": "sub"}' };
    const sub = `${home.work}/sub`;
    for (const [version, cwd] of [
      ['0.153.0', home.work],
      ['0.177.4', sub],
      ['0.153.0', sub],
    ])
      expect(workOf(home, { version, item, cwd }).folder).toBe(sub);
  });

  test("an older version's nested command may run in a folder of its script, or in another worktree", () => {
    const home = scratchHome(
      'git init -q; git commit -q --allow-empty -m a; git worktree add -q ../twin; mkdir ../twin/sub',
    );
    const item = {
      type: 'custom_tool_call',
      name: 'exec',
      input: "await tools.exec_command({ cmd, workdir: '/srv/x' })",
    };
    expect(workOf(home, { version: '0.153.0', item })).toMatchObject({
      folder: undefined,
      folders: ['/srv/x', `${home.path}/twin`],
    });
    expect(workOf(home, { version: '0.153.0', item: {}, cwd: `${home.path}/twin/sub` }).folders).toEqual([home.work]);
  });

  test('what a command of no known folder removes in another worktree comes back', async () => {
    const home = scratchHome(
      'git init -q; git commit -q --allow-empty -m a; git worktree add -q ../twin; touch ../twin/notes',
    );
    await new Agent(home, 'codex').run('rm notes', { really: 'rm ../twin/notes' });
    await home.drift(['undo', '--yes']);
    expect(home.list('../twin')).toEqual(['.git', 'notes']);
  });

  test('a review and a remote target are not saved', () => {
    const parse = (more) => AGENTS.codex.parse(call('apply_patch', { command: '*** Delete File: a' }, more));
    expect([parse({ review_only: true }), parse({ tool_target_is_remote: true })]).toEqual([undefined, undefined]);
    expect(parse({ tool_target_is_remote: false }).work().files).toEqual([{ path: '/p/a', deletes: true }]);
  });
});

test("Cursor's command runs in the folder of its input, or else in one of the workspace's", () => {
  const workOf = (fields) => AGENTS.cursor.parse({ workspace_roots: ['/p', '/q'], ...fields }).work();
  const shell = { hook_event_name: 'preToolUse', tool_name: 'Shell' };
  expect(workOf({ ...shell, tool_input: { command: 'rm a', cwd: '/q/sub' } }).folder).toBe('/q/sub');
  expect(workOf({ hook_event_name: 'beforeShellExecution', command: 'rm a', cwd: '' })).toMatchObject({
    folder: undefined,
    folders: ['/q'],
  });
});

needs('bwrap')("in Gemini CLI's sandbox, Drift says that nothing is saved, and still denies", async () => {
  const home = scratchHome('touch a');
  home.configure({ rules: { block: ['touch forbidden'] } });
  const answerTo = async (command) => {
    const payload = call('run_shell_command', { command }, { hook_event_name: 'BeforeTool', cwd: home.work });
    const { stdout } = await home.drift(['hook', 'gemini'], {
      input: JSON.stringify(payload),
      env: { SANDBOX: 'sandbox-exec' },
      before: ['bwrap', '--dev-bind', '/', '/', '--ro-bind', home.store, home.store],
    });
    return JSON.parse(stdout);
  };
  expect(await answerTo('rm a')).toEqual({ systemMessage: expect.stringContaining("Gemini CLI's sandbox") });
  expect(await answerTo('touch forbidden')).toMatchObject({ decision: 'deny' });
});
