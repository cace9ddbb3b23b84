import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

test('a request that went well comes back from history, in this folder, checked anew', async () => {
  const { home, server } = await homeWithModel(plan('touch made'), plan('pwd'));
  await home.drift(['--yes', 'Do it']);
  expect(await home.drift(['--print', 'do  it'])).toMatchObject({
    stdout: 'touch made\n',
    stderr: expect.stringContaining('your history'),
  });
  expect(server.chats).toHaveLength(1);
  expect((await home.drift(['--print', '--no-memory', 'do it'])).stdout).toBe('pwd\n');
  expect((await home.drift(['--print', 'do it'], { cwd: home.path })).stdout).toBe('pwd\n');
  home.configure({ rules: { block: ['touch'] } });
  expect((await home.drift(['--print', 'do it'])).code).toBe(3);
});

test.each([
  ['undone', 'touch made', {}, ['undo', '--yes']],
  ['given piped input', 'touch made', { input: 'data' }, []],
  ['about a process id', 'kill -0 99999999 || echo gone', {}, []],
  ['a failure', 'touch made; exit 1', {}, []],
])('a run that was %s is not recalled', async (_, command, options, after) => {
  const { home, server } = await homeWithModel(plan(command));
  await home.drift(['--yes', 'do it'], options);
  if (after.length > 0) await home.drift(after);
  server.replies = [plan('pwd')];
  expect((await home.drift(['--print', 'do it'])).stdout).toBe('pwd\n');
});

needs('tmux')("the user's edit is what comes back, and one key asks the model", async () => {
  const { home } = await homeWithModel(plan('echo one'), plan('echo fresh'));
  const terminal = new Terminal(home).enter('drift do it; drift do it');
  await (await terminal.sees(/esc cancel$/)).press('e').sees(/\$ echo one$/);
  await (await terminal.enter(' two').sees(/one two.*esc cancel$/s))
    .press('Enter')
    .sees(/one two\n\n +From +your own correction.*esc cancel$/s);
  await terminal.press('m').sees('$ echo fresh');
});

test('the last exchange is context for a request that points back, and instructions always are', async () => {
  const { home, server } = await homeWithModel(plan('echo first-answer'), plan('pwd'));
  home.configure({ instructions: 'prefer rg and fd' });
  await home.drift(['--yes', 'say something']);
  await home.drift(['--print', 'now count those']);
  expect(server.prompt).toMatch(/prefer rg and fd.*say something.*first-answer.*now count those/s);
  await home.drift(['--print', 'now count those'], { env: { DRIFT_TERMINAL: 'another' } });
  expect(server.prompt).not.toContain('first-answer');
});

test('a forgotten run leaves no trace', async () => {
  const { home } = await homeWithModel(plan('touch made'));
  await home.run('true');
  await home.drift(['--yes', 'embarrassing']);
  await home.drift(['history', '--forget', (await home.history())[0].id.slice(0, 8)]);
  expect([(await home.history()).length, home.sh('grep -rl embarrassing ~/.drift || true')]).toEqual([1, '']);
});

test('a remote model gets a stand-in for a secret, and the command gets the secret', async () => {
  const { home } = await homeWithModel(plan('ls'));
  const proxy = await fakeServer(plan('echo HIDDEN_1_'));
  const { stdout } = await home.drift(['--print', 'print TOKEN=s3cr3tvalue'], {
    env: { HTTP_PROXY: proxy.url, DRIFT_ENDPOINT: 'http://model.invalid' },
  });
  expect(stdout).toBe('echo s3cr3tvalue\n');
  expect(JSON.stringify(proxy.requests)).not.toContain('s3cr3tvalue');
});
