import { readdirSync, readFileSync, statSync } from 'node:fs';
import { plan } from '../../support/fake-server.ts';
import { homeWithModel } from '../../support/fixtures.ts';

test('a request is planned, run and recorded', async () => {
  const { home, server } = await homeWithModel(plan(`cat "Bob's notes.txt"`));
  home.sh(`echo hello > "Bob's notes.txt"`);
  const { code, stdout } = await home.drift(['--yes', 'show', "bob's", 'notes']);
  expect([code, stdout]).toEqual([0, 'hello\n']);
  expect(server.prompt).toContain("s notes.txt'");
  expect(server.chats[0]).toMatchObject({ stream: true, think: false, truncate: false, format: { type: 'object' } });
  expect(await home.history()).toMatchObject([
    { version: 1, query: "show bob's notes", executed: true, exit_code: 0, plan: { risk: 'low' } },
  ]);
  expect(statSync(home.store).mode & 0o777).toBe(0o700);
});

test('--print and --json run nothing, and the risk is not the word of the model', async () => {
  const whole = {
    summary: 's',
    risk: 'low',
    explanation: 'e',
    commands: ['cd sub', 'rm a; rm b'].map((command) => ({ command, description: 'd', dry_run: null })),
  };
  const { home } = await homeWithModel(JSON.stringify(whole));
  home.sh('mkdir sub; touch sub/a');
  expect((await home.drift(['--print', '--yes', '--force', 'tidy'])).stdout).toBe('cd sub && { rm a; rm b; }\n');
  expect(JSON.parse((await home.drift(['suggest', '--json', 'tidy'])).stdout)).toMatchObject({
    plan: { risk: 'high', summary: 's' },
    verdict: { risk: 'high', readOnly: false },
  });
  expect(home.list('sub')).toEqual(['a']);
});

test.each([
  [[], 'touch made', 3, []],
  [['--yes'], 'touch made', 0, ['made']],
  [['--yes', '--dry-run'], 'touch made', 0, []],
  [['--force'], 'touch made', 3, []],
  [['--yes'], 'touch made; rm -f gone', 3, []],
  [['--yes', '--force'], 'touch made; rm -f gone', 0, ['made']],
  [['find', '--yes', '--force'], 'touch made', 3, []],
])('without a terminal, %j and `%s` exit %i', async (flags, command, exitCode, files) => {
  const { home } = await homeWithModel(plan(command));
  const { code, stdout, stderr } = await home.drift([...flags, 'do', 'it'], { input: '\ny\n' });
  expect([code, home.list()]).toEqual([exitCode, files]);
  expect(stdout + stderr).toContain(command);
  expect(stdout + stderr).not.toContain('\x1b');
});

test('a blocked plan is neither printed nor run', async () => {
  const { home } = await homeWithModel(plan('touch made'));
  home.configure({ rules: { block: ['touch'] } });
  expect(await home.drift(['--print', 'x'])).toMatchObject({ code: 3, stdout: '' });
  expect(await home.drift(['--yes', '--force', 'x'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('type it yourself'),
  });
  expect(home.list()).toEqual([]);
});

test('a question alone makes --print exit 1', async () => {
  const { home } = await homeWithModel(
    '{"commands": [], "clarification_needed": [{"question": "Which one?", "options": ["a", "b"]}]}',
  );
  expect(await home.drift(['--print', 'delete it'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Which one?'),
  });
});

test.each([
  ['prose', 'I am sorry, I cannot help with that.', 'prose'],
  ['an empty plan', plan(), 'no command'],
  ['an unclosed think tag', '<think>hm', 'thinking'],
  ['the token limit', { text: plan('rm -r ./build'), end: 'length' }, 'cut off'],
  ['no done', { text: plan('rm -r ./build'), end: null }, 'cut off'],
  ['bad syntax', plan("echo it's here"), 'syntax'],
  ['a stand-in path', plan('grep -r x /path/to/dir'), 'placeholder'],
  ['an angled name', plan('cat <filename>'), 'placeholder'],
])('%s gets one retry that names the fault, and is never offered', async (_, reply, fault) => {
  const { home, server } = await homeWithModel(reply, plan('ls'), reply);
  expect((await home.drift(['--print', 'x'])).stdout).toBe('ls\n');
  expect(server.chats[1].messages.at(-1).content).toContain(fault);
  expect(await home.drift(['--print', 'x'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(fault),
  });
  expect(server.chats).toHaveLength(4);
});

test('a command keeps its bytes in the output and the history, and cannot repaint the screen', async () => {
  const command = "printf 'a\\tb\\n'\necho '文件\x1b[2K\r\u202e' >/dev/null";
  const { home } = await homeWithModel(plan(command));
  expect(JSON.parse((await home.drift(['--json', 'x'])).stdout).plan.commands[0].command).toBe(command);
  const { stdout, stderr } = await home.drift(['--yes', 'x']);
  expect(stdout).toBe('a\tb\n');
  expect(stderr).toContain('文件\\x1b[2K\\r\\u202e');
  expect((await home.history())[0].plan.commands[0].command).toBe(command);
});

test('a small model answers in plain text, unless a setting says otherwise', async () => {
  const { home, server } = await homeWithModel('find . -exec ls -d {} \\;');
  server.models = [{ name: 'tiny', details: { parameter_size: '1.5B' } }];
  expect((await home.drift(['--print', 'x'])).stdout).toBe('find . -exec ls -d {} \\;\n');
  await home.drift(['--print', 'x'], { env: { DRIFT_REPLY_FORMAT: 'json' } });
  expect(server.chats.map(({ format }) => format?.type)).toEqual([undefined, undefined, 'object', 'object']);
});

test('a megabyte on stdin is trimmed, with a notice', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  const { stderr } = await home.drift(['--print', 'sum', 'up'], {
    input: `FIRST\n${'filler\n'.repeat(150_000)}LAST\n`,
  });
  expect(stderr).toContain('trimmed');
  expect(server.prompt).toMatch(/You turn a request.*FIRST.*LAST.*sum up/s);
  expect(server.prompt.length).toBeLessThan(6000);
});

test('a silent pipe is not waited on for ever', async () => {
  const { home } = await homeWithModel(plan('ls'));
  expect(await home.drift(['--print', 'x'], { input: null })).toMatchObject({
    code: 0,
    stdout: 'ls\n',
    stderr: expect.stringContaining('silent'),
  });
});

test('--verbose gives the usage, and traces hold no secret', async () => {
  const { home } = await homeWithModel(plan('ls'));
  const env = { DRIFT_TRACE_DIR: `${home.path}/traces`, DRIFT_API_KEY: 'plainkey' };
  const { stderr } = await home.drift(['--print', '--verbose', 'use plainkey and token=abc123def'], { env });
  expect(stderr).toContain('11 prompt tokens, 7 reply tokens');
  const trace = readFileSync(`${env.DRIFT_TRACE_DIR}/${readdirSync(env.DRIFT_TRACE_DIR)[0]}`, 'utf8');
  expect(JSON.parse(trace).reply.text).toBe(plan('ls'));
  expect(trace).not.toMatch(/plainkey|abc123def/);
});

test('a request for undo reaches undo, and no model', async () => {
  const { home, server } = await homeWithModel(plan('git reset HEAD~1'));
  for (const words of [['undo', 'that'], ['undo', 'last'], ['Undo the last command.']]) {
    await home.run('touch made');
    expect([(await home.drift(['--print', ...words])).stdout, home.list()]).toEqual(['drift undo\n', ['made']]);
    expect([(await home.drift(['--yes', ...words])).code, home.list()]).toEqual([0, []]);
  }
  expect(server.chats).toEqual([]);
  expect((await home.drift(['--print', 'undo', 'my', 'last', 'commit'])).stdout).toBe('git reset HEAD~1\n');
});

test('a cd says why the folder has not changed', async () => {
  const { home } = await homeWithModel(plan('cd ..'), plan('cd .. && pwd'));
  expect((await home.drift(['--yes', 'go up'])).stderr).toContain('cd ran in a shell of its own');
  expect((await home.drift(['--yes', 'name the folder above'])).stderr).not.toContain('shell of its own');
});
