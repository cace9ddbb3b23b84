import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

const ASK = ['--print', 'list files'];
const ADD = ['models', 'add', 'strong', '--endpoint', 'http://model.invalid/v1', '--model', 'big'];

/** A local Ollama, and a remote server that is reached through a proxy on loopback. */
async function twoServers() {
  const { home, server: local } = await homeWithModel(plan('echo local'));
  const remote = await fakeServer(plan('echo remote'));
  Object.assign(home.env, { HTTP_PROXY: remote.url, STRONG_KEY: 'strong-key' });
  const keysAt = (server) => [...new Set(server.requests.map(({ headers }) => headers.authorization))];
  const answer = async (...flags) => (await home.drift([...flags, ...ASK])).stdout.trim();
  return { home, local, remote, keysAt, answer };
}

test('a profile is chosen by one word, and each key goes only to its own server', async () => {
  const { home, local, remote, keysAt, answer } = await twoServers();
  home.configure({ api_key: 'local-key' });
  expect((await home.drift([...ADD, '--key-env', 'STRONG_KEY'])).stdout).toContain('big on model.invalid');
  expect([await answer(), await answer('--model', 'strong')]).toEqual(['echo local', 'echo remote']);
  await home.drift(['models', 'use', 'strong']);
  expect((await home.drift(['models'])).stdout.match(/^\*.*/gm)).toEqual([
    expect.stringMatching(/strong +profile +big on model.invalid/),
  ]);
  expect([await answer(), await answer('--model', 'fake:7b')]).toEqual(['echo remote', 'echo local']);
  await home.drift(['models', 'remove', 'strong']);
  expect([await answer(), keysAt(local), keysAt(remote)]).toEqual([
    'echo local',
    ['Bearer local-key'],
    ['Bearer strong-key'],
  ]);
});

test('a key can come from a command, and a missing one is named', async () => {
  const { home, remote, keysAt, answer } = await twoServers();
  await home.drift([...ADD, '--key-command', 'cat ~/key']);
  expect((await home.drift(['--model', 'strong', ...ASK])).stderr).toContain('`cat ~/key`, which gave none');
  home.sh("printf 'from-command\\r\\nlogin: me\\n' > ~/key");
  expect([await answer('--model', 'strong'), keysAt(remote)]).toEqual(['echo remote', ['Bearer from-command']]);
});

test("a template is no profile until it is added, and no profile takes a local model's name", async () => {
  const { home, local, remote } = await twoServers();
  await home.drift(['--model', 'groq', ...ASK]);
  expect((await home.drift(['models', 'add', 'groq', '--model', 'm'])).stdout).toMatch(/api\.groq\.com.*GROQ_API_KEY/);
  await home.drift(ADD);
  local.models.push({ name: 'mistral:latest' }, { name: 'strong:latest' });
  for (const name of ['mistral', 'drift:1.7b', 'default'])
    expect([name, (await home.drift(['models', 'add', name, 'openai', '--model', 'm'])).code]).toEqual([name, 2]);
  expect((await home.drift(['--model', 'strong', ...ASK])).stderr).toContain('both a profile and a model');
  expect(remote.requests).toEqual([]);
});

test('local_only refuses a profile, an endpoint and a cloud model before anything is sent', async () => {
  const { home, local, remote, answer } = await twoServers();
  await home.drift([...ADD, '--key-command', 'touch ~/work/asked']);
  await home.drift(['config', 'set', 'local_only', 'true']);
  for (const flags of [
    ['--model', 'strong'],
    ['--endpoint', 'http://model.invalid'],
    ['--model', 'big:120b-cloud'],
  ])
    expect((await home.drift([...flags, ...ASK])).stderr).toContain('local_only');
  expect([remote.requests, local.chats, home.list(), await answer()]).toEqual([
    [],
    expect.any(Array),
    [],
    'echo local',
  ]);
  expect(local.chats).toHaveLength(1);
});

test("a hosted server's address and key do not follow another engine or address", async () => {
  const { home, local, remote, keysAt, answer } = await twoServers();
  home.configure({ provider: 'openai', endpoint: 'http://model.invalid/v1', api_key: 'hosted-key', model: 'big' });
  expect((await home.drift(['models'])).stdout).toMatch(/^\* big +openai +on model.invalid/m);
  expect([await answer('--provider', 'ollama'), await answer('--endpoint', local.url)]).toEqual([
    'echo local',
    'echo local',
  ]);
  await home.drift(['models', 'use', 'fake:7b']);
  expect([await answer(), keysAt(local), remote.requests]).toEqual(['echo local', [undefined], []]);
  await home.drift(['models', 'use', 'big']);
  expect([await answer(), keysAt(remote)]).toEqual(['echo remote', ['Bearer hosted-key']]);
});

test('the first run says why it picked that model', async () => {
  const { home, local } = await twoServers();
  local.models.push({ name: 'tiny', details: { parameter_size: '1B' } });
  expect((await home.drift(ASK)).stderr).toMatch(/fake:7b.*because of your 2 models it is the largest/);
});

needs('tmux')(
  'one key asks the stronger profile, whose host stands beside it, and a failure there loses nothing',
  async () => {
    const { home, remote } = await twoServers();
    remote.replies.unshift((response) => response.writeHead(400).end());
    await home.drift(ADD);
    const terminal = await new Terminal(home)
      .enter('drift say it')
      .sees(/echo local.*a ask strong \(model.invalid\).*cancel$/s);
    expect(remote.requests).toEqual([]);
    await terminal.press('a').sees(/HTTP 400.*echo local.*cancel$/s);
    await (await terminal.press('a').sees(/echo remote.*cancel$/s)).press('y').sees(/^remote$/m);
  },
);
