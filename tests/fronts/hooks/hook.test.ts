import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent } from '../../support/agent.ts';
import { scratchHome } from '../../support/fixtures.ts';
import { treeState } from '../../support/home.ts';

const PROJECT = `git init -q; echo .env > .gitignore; echo KEY=1 > .env; echo a > a; mkdir sub ~/other; echo b > sub/b
echo o > ~/other/o; echo 'import os; os.remove(".env")' > clean.py`;
const CLIENTS = ['claude', 'codex', 'gemini', 'cursor'];

const undo = (home, ...flags) => home.drift(['undo', '--yes', ...flags]);
const decisionOf = (answer) => answer.hookSpecificOutput?.permissionDecision ?? answer.decision ?? answer.permission;

test.each(CLIENTS)('%s: undo takes back a turn, with what git ignores and what lies outside', async (client) => {
  const home = scratchHome(PROJECT);
  const agent = new Agent(home, client);
  await agent.run('echo earlier > a');
  await agent.endTurn();
  const before = treeState(home.path);
  agent.turn = 'second';
  for (const command of ['python3 clean.py', 'ls', 'rm ~/other/o', 'echo later > a; mv sub moved'])
    await agent.run(command);
  await agent.endTurn();
  const after = treeState(home.path);
  expect((await home.history()).map(({ by }) => by)).toEqual(Array(4).fill(client));
  expect(await undo(home)).toMatchObject({ code: 0, stderr: expect.stringContaining('a turn of 3 runs') });
  expect(treeState(home.path)).toEqual(before);
  await home.drift(['redo', '--yes']);
  expect(treeState(home.path)).toEqual(after);
});

test('with only the event, the tool, its input and the folder, each call is a turn', async () => {
  const home = scratchHome(PROJECT);
  for (const command of ['rm a', 'rm sub/b']) {
    const send = (name) => {
      const payload = { hook_event_name: name, tool_name: 'Bash', tool_input: { command }, cwd: home.work };
      return home.drift(['hook', 'claude'], { input: `\ufeff${JSON.stringify(payload)}\r\n` });
    };
    await send('PreToolUse');
    home.sh(command);
    await send('PostToolUse');
  }
  await undo(home);
  expect([home.list('sub'), existsSync(`${home.work}/a`)]).toEqual([['b'], false]);
});

test.each([
  ['claude', 'Write', { file_path: 'new/deep/file' }, 'mkdir -p new/deep; echo x > new/deep/file'],
  ['claude', 'NotebookEdit', { notebook_path: '~/other/o' }, 'echo x > ~/other/next; mv ~/other/next ~/other/o'],
  ['gemini', 'replace', { file_path: '.env' }, 'echo KEY=2 > .env'],
  [
    'codex',
    'apply_patch',
    { command: '*** Update File: a\n*** Move to: c\n*** Delete File: sub/b\n' },
    'rm a sub/b; echo c > c',
  ],
])("%s's %s can be undone", async (client, tool, input, really) => {
  const home = scratchHome(PROJECT);
  const before = treeState(home.path);
  await new Agent(home, client).run(undefined, { tool, input, really });
  expect((await home.history())[0].plan.commands[0].command).toMatch(/^# (write|edit|patch) /);
  await undo(home);
  expect(treeState(home.path)).toEqual(before);
});

test("Cursor's edits are saved, and a command that arrives twice is one run", async () => {
  const home = scratchHome(PROJECT);
  const before = treeState(home.path);
  const agent = new Agent(home, 'cursor');
  const edit = { tool_name: 'Delete', tool_use_id: '1', tool_input: { file_path: `${home.work}/a` } };
  await agent.send('preToolUse', edit);
  home.sh('rm a');
  await agent.send('postToolUse', edit);
  const echo = { tool_name: 'Shell', tool_use_id: '2', tool_input: { command: 'rm .env' }, cwd: home.work };
  await agent.send('preToolUse', echo);
  await agent.run('rm .env');
  await agent.send('postToolUse', echo);
  expect(await home.history()).toHaveLength(2);
  await undo(home);
  expect(treeState(home.path)).toEqual(before);
});

test.each(CLIENTS)(
  '%s: a blocked command is denied, a loss is asked about or denied, and all else passes',
  async (client) => {
    const home = scratchHome('mkdir data; for i in $(seq 30); do touch data/$i; done; head -c 2000000 /dev/zero > big');
    home.configure({ snapshot_max_files: 20, snapshot_max_mb: 1 });
    const agent = new Agent(home, client);
    const answerTo = async (command) => (await agent.announce(command)).answer;
    const blocked = await answerTo('rm -rf "$HOME"');
    expect([decisionOf(blocked), JSON.stringify(blocked)]).toEqual(['deny', expect.stringContaining('home folder')]);
    const asks = client === 'claude';
    for (const command of ['rm -r data', 'echo > big', 'rm -r ~/.drift']) {
      const answer = await answerTo(command);
      expect([command, decisionOf(answer)]).toEqual([command, asks ? 'ask' : 'deny']);
      expect(JSON.stringify(answer)).toMatch(asks ? /cannot bring back/ : /cannot bring back.*ask the user/);
    }
    for (const command of ['rm ~/work/data/1', 'pkill -0 nothing', 'mv ~/work/data ~/work/other', 'ls', 'drift undo'])
      expect([command, await answerTo(command)]).toEqual([command, {}]);
    if (client !== 'cursor')
      expect(await answerTo('./unknown.sh')).toEqual({
        systemMessage: 'Drift: Undo does not cover data (too many files to save).',
      });
  },
);

test('a command that changes nothing leaves no snapshot, and stops undo only if Drift could not see what it did', async () => {
  const home = scratchHome(PROJECT);
  const agent = new Agent(home);
  await agent.run('rm a');
  agent.turn = 'second';
  await agent.run('rm -f nothing');
  await agent.run('cd sub && export A=1');
  await agent.announce('rm .env');
  expect((await home.history()).map((row) => row.undo)).toEqual(['no changes', 'undoable']);
  expect((await undo(home)).code).toBe(0);
  expect(home.read('a')).toBe('a\n');
  await agent.run('rm .env');
  agent.turn = 'third';
  await agent.run('./unseen', { really: 'rm ~/other/o' });
  expect(await undo(home)).toMatchObject({ code: 1, stderr: expect.stringContaining('Undo stops at `./unseen`') });
  expect(existsSync(`${home.work}/.env`)).toBe(false);
});

test.each(['its turn', 'the next turn', 'undo'])('a run without its second hook ends with %s', async (ending) => {
  const home = scratchHome(PROJECT);
  const before = treeState(home.path);
  const agent = new Agent(home);
  await agent.announce('python3 clean.py');
  home.sh('python3 clean.py');
  if (ending === 'its turn') await agent.endTurn();
  if (ending === 'the next turn') await agent.send('UserPromptSubmit');
  if (ending !== 'undo') home.sh('echo mine > ~/work/sub/b');
  await undo(home);
  if (ending === 'undo') expect(treeState(home.path)).toEqual(before);
  else expect([home.read('.env'), home.read('sub/b')]).toEqual(['KEY=1\n', 'mine\n']);
});

test.each(['its turn', 'undo'])('a hook that comes after %s compares again', async (ending) => {
  const home = scratchHome(PROJECT);
  const agent = new Agent(home);
  const { end } = await agent.announce('./slow.sh');
  home.sh('echo half > a');
  await (ending === 'undo' ? undo(home) : agent.endTurn());
  home.sh('rm .env');
  await end();
  expect((await undo(home)).code).toBe(0);
  expect([home.read('a'), home.read('.env')]).toEqual(['a\n', 'KEY=1\n']);
  await home.drift(['redo', '--yes', (await home.history()).at(-1).id]);
  expect(home.read('a')).toBe('half\n');
});

test('what a background command does after its second hook is undone too', async () => {
  const home = scratchHome(PROJECT);
  const before = treeState(home.path);
  await new Agent(home).run('python3 clean.py', { input: { run_in_background: true }, really: ':' });
  home.sh('python3 clean.py');
  await undo(home);
  expect(treeState(home.path)).toEqual(before);
});

test("Codex's command may run in any folder of the project, or where its transcript says", async () => {
  const home = scratchHome(`${PROJECT}; head -c 2000000 /dev/zero > sub/big`);
  const before = treeState(home.path);
  const agent = new Agent(home, 'codex');
  await agent.run('rm b', { really: 'rm sub/b' });
  const call = { type: 'function_call', call_id: 'x', arguments: JSON.stringify({ workdir: `${home.path}/other` }) };
  writeFileSync(`${home.store}/rollout`, `${JSON.stringify({ payload: call })}\n`);
  const told = {
    tool_name: 'Bash',
    tool_use_id: 'x',
    tool_input: { command: 'rm o' },
    transcript_path: `${home.store}/rollout`,
  };
  await agent.send('PreToolUse', told);
  home.sh('rm ~/other/o');
  await agent.send('PostToolUse', told);
  await undo(home);
  expect(treeState(home.path)).toEqual(before);
  home.configure({ snapshot_max_mb: 1 });
  await agent.run('rm big', { really: 'rm sub/big' });
  await undo(home);
  expect(treeState(home.path)).toEqual(before);
});

test('a script in another project is saved there, and an agent in one project is not undone from another', async () => {
  const home = scratchHome(PROJECT);
  const agent = new Agent(home);
  await agent.run('cd ~/other && python3 -c "import os; os.remove(\'o\')"');
  await undo(home);
  expect(home.list('../other')).toEqual(['o']);
  await home.run('rm o', { cwd: `${home.path}/other` });
  await agent.run('rm a');
  await home.drift(['undo', '--yes'], { cwd: `${home.path}/other` });
  expect([home.list('../other'), existsSync(`${home.work}/a`)]).toEqual([['o'], false]);
});

test('a conflict in a turn leaves that file alone, and the rest comes back', async () => {
  const home = scratchHome(PROJECT);
  const agent = new Agent(home);
  for (const command of ['rm .env', 'echo theirs > a']) await agent.run(command);
  home.sh('echo mine > a');
  expect(await undo(home)).toMatchObject({ code: 1, stderr: expect.stringContaining('`drift undo --force --turn ') });
  expect([home.read('.env'), home.read('a')]).toEqual(['KEY=1\n', 'mine\n']);
  await undo(home, '--force');
  expect(home.read('a')).toBe('a\n');
});

test('secrets stay out of the record, and such a command is not run again', async () => {
  const home = scratchHome(PROJECT);
  await new Agent(home).run('API_TOKEN=hunter2hunter2 rm a', { input: { description: 'Use password=hunter2hunter2' } });
  expect(home.sh('grep -rl hunter2 ~/.drift || true')).toBe('');
  expect((await home.drift(['again', '--yes', (await home.history())[0].id])).stderr).toContain('secret was left out');
});

test('bad input and faults never stop the agent', async () => {
  const home = scratchHome(PROJECT);
  const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'rm a' }, cwd: home.work };
  const odd = [
    { tool_input: 7 },
    { tool_input: { command: ['rm'] } },
    { cwd: null },
    { hook_event_name: 'New' },
    { session_id: '../../x' },
  ];
  for (const input of ['', '{', 'null', '[]', '\0', ...odd.map((fields) => JSON.stringify({ ...call, ...fields }))])
    expect([input, await home.drift(['hook', 'claude'], { input })]).toMatchObject([
      input,
      { code: 0, stdout: '{}\n' },
    ]);
  expect(await home.drift(['hook', 'other'], { input: '{}' })).toMatchObject({ code: 0, stdout: '{}\n' });
  for (const breakage of ['rm -r ~/.drift/snapshots; touch ~/.drift/snapshots', 'echo { > ~/.drift/config.json']) {
    home.sh(breakage);
    const { answer } = await new Agent(home).announce('rm a');
    expect(answer).toEqual({ systemMessage: expect.stringContaining('not saved for undo') });
  }
  expect(readFileSync(`${home.work}/a`, 'utf8')).toBe('a\n');
});
