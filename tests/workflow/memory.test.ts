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
    .press('y')
    .sees(/one two\n +From +your own correction.*esc cancel$/s);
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

needs('tmux')('a correction is an example for a local model, and what was objected to is not recalled', async () => {
  const { home, server } = await homeWithModel(plan('cut -d, -f4 a.csv'));
  home.sh('echo 1,2,3,4,5,6 > a.csv');
  const request = 'count rows per Level in a.csv';
  const source = async (words) => /From: your (\w+)/.exec((await home.drift(['--print', words])).stderr)?.[1];
  await home.drift(['--yes', request]);
  expect(await source(request)).toBe('history');

  // The model answers the objection with the same command, and the user runs it all the same.
  const terminal = new Terminal(home).enter(`drift ${request}; echo ended`);
  await (await terminal.sees(/esc cancel$/)).press('r').sees(/different\?$/);
  await (await terminal.enter('wrong column').sees(/wrong column.*esc cancel$/s)).press('y').sees(/^ended/m);
  expect(await source(request)).toBeUndefined();

  await terminal.enter(`drift ${request}; echo over`).sees(/echo over.*esc cancel$/s);
  server.replies = [plan('cut -d, -f6 a.csv')];
  await terminal.press('r').sees(/different\?$/);
  await (await terminal.enter('the sixth').sees(/-f6.*esc cancel$/s)).press('y').sees(/^over/m);
  const reworded = 'how many entries of each level does a.csv have';
  await home.drift(['--print', reworded]);
  expect(server.prompt).toMatch(/per Level in a.csv.*-f6 a.csv.*each level/s);
  await home.drift(['--print', 'delete the old logs']);
  expect(server.prompt).not.toContain('-f6');
  const remote = await fakeServer(plan('ls'));
  await home.drift(['--print', reworded], { env: { HTTP_PROXY: remote.url, DRIFT_ENDPOINT: 'http://model.invalid' } });
  expect([remote.chats.length > 0, remote.prompt.includes('-f6')]).toEqual([true, false]);
});

test('"no" in the next request is an objection too', async () => {
  const { home, server } = await homeWithModel(plan('echo first'), plan('echo second'));
  await home.drift(['--yes', 'say it']);
  await home.drift(['--print', "no, that's the wrong word"]);
  expect(server.prompt).toContain('echo first');
  expect((await home.drift(['--print', 'say it'])).stdout).toBe('echo second\n');
});
