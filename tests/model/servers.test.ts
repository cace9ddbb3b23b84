import { adviceOn } from '../../src/model/selection/advice.ts';
import { parseEndpoint } from '../../src/model/transport/endpoint.ts';
import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, scratchHome } from '../support/fixtures.ts';
import { until } from '../support/home.ts';

const ASK = ['--print', 'list files'];
const refuse =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(body);

test.each([
  ['', 'http://127.0.0.1:11434'],
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [' "localhost" ', 'http://localhost:11434'],
  ['h:80', 'http://h'],
  [':1234', 'http://127.0.0.1:1234'],
  ['[::1]:9/', 'http://[::1]:9'],
  ['::', 'http://[::1]:11434'],
  ['ollama.com', 'https://ollama.com'],
  ['https://u:p@h/a/', 'https://h/a'],
])('the address %j is %s', (address, url) => {
  expect(parseEndpoint(address).url).toBe(url);
});

test.each(['11434', 'http://u:hunter2@h:99999', 'ftp://h'])('%s is refused without its password', (address) => {
  expect(() => parseEndpoint(address)).toThrow(/^(?!.*hunter2).*not a server address/);
});

test('the first choice is shown and remembered, and a loaded window is left as it is', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  expect((await home.drift(ASK, { env: { OLLAMA_HOST: `${server.url}/v1/` } })).stderr).toContain('fake:7b on Ollama');
  server.models.unshift({ name: 'qwen2.5-coder:1.5b' });
  server.loaded = [{ name: 'fake:7b', context_length: 32768 }];
  expect((await home.drift(ASK)).stderr).toBe('');
  expect(server.chats.map(({ model, options }) => [model, options.num_ctx])).toEqual([
    ['fake:7b', 4096],
    ['fake:7b', 32768],
  ]);
  await server.close();
  expect(await home.drift(ASK)).toMatchObject({ code: 1, stderr: expect.stringContaining('ollama serve') });
});

test('with no model, the default is pulled, but only with consent', async () => {
  const { home, server } = await homeWithModel('ls');
  server.models = [];
  server.routes['/api/pull'] = (response) =>
    response.end('{"status":"pulling","digest":"d","total":9000000}\n{"status":"success"}\n');
  expect(await home.drift(ASK)).toMatchObject({ code: 3, stderr: expect.stringContaining('986 MB') });
  expect(server.requests.map(({ path }) => path)).not.toContain('/api/pull');
  expect(await home.drift(['--yes', ...ASK])).toMatchObject({ code: 0, stdout: 'ls\n' });
});

test('with nothing running, the embedded engine is offered, with its size, before any download', async () => {
  expect(await scratchHome().drift(ASK)).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/embedded engine.*3\.4 GB.*--yes/),
  });
});

test('someone who has a model keeps it, and hears of the taught one once', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  const told = [await home.drift(ASK), await home.drift(ASK)].map(({ stderr }) => stderr.includes('pull drift:1.7b'));
  expect([told, server.chats.map(({ model }) => model)]).toEqual([
    [true, false],
    ['fake:7b', 'fake:7b'],
  ]);
});

test.each([
  ['commands', 1.7, 'apple', 16e9, ['stronger']],
  ['commands', 1.7, 'gpu', 16e9, ['stronger']],
  ['commands', 1.7, 'apple', 8e9, []],
  ['commands', 1.7, undefined, 64e9, []],
  ['chat', 1.7, undefined, 16e9, ['chat']],
  ['chat', 7, 'gpu', 16e9, []],
])(
  'for %s, a model of %d billion on %s with %d bytes is offered %j',
  (job, billions, accelerator, memoryBytes, topics) => {
    expect(
      adviceOn({ provider: 'ollama', billions, isTaught: true }, job, { accelerator, memoryBytes }).map(
        ([topic]) => topic,
      ),
    ).toEqual(topics);
  },
);

test('a cloud model on a local Ollama is said to be remote', async () => {
  const { home } = await homeWithModel(plan('ls'));
  expect((await home.drift(['--model', 'big:120b-cloud', ...ASK])).stderr).toMatch(/remote.*ollama\.com/);
});

describe.each(['ollama', 'openai'])('%s', (provider) => {
  const connect = async (...replies) => {
    const server = await fakeServer(...replies);
    return {
      server,
      home: scratchHome('', {
        DRIFT_PROVIDER: provider,
        DRIFT_ENDPOINT: server.url,
        DRIFT_MODEL: 'fake',
        DRIFT_API_KEY: 'sesame-key',
      }),
    };
  };

  test('a character split across chunks is intact, and both kinds of credentials are sent', async () => {
    const { home, server } = await connect(plan('ls 文件'));
    expect((await home.drift(ASK)).stdout).toBe('ls 文件\n');
    expect(server.requests.at(-1).headers.authorization).toBe('Bearer sesame-key');
    await home.drift(ASK, { env: { DRIFT_ENDPOINT: server.url.replace('//', '//sam:p%40ss@') } });
    expect(server.requests.at(-1).headers.authorization).toBe(`Basic ${btoa('sam:p@ss')}`);
  });

  test.each([
    [404, '{"error":"model not found"}', /no such model.*DRIFT_MODEL/],
    [502, '<html><body>Bad Gateway</body></html>', /proxy.*502/],
    [401, '{"error":{"message":"bad key sesame-key"}}', /credentials.*DRIFT_API_KEY/],
    [429, '', /rate.*try again/],
  ])('HTTP %i is one line with a mend and no secret', async (status, body, line) => {
    const { home } = await connect(refuse(status, body, { 'retry-after': '0' }));
    const { code, stdout, stderr } = await home.drift(ASK);
    expect([code, stdout, stderr.split('\n').length]).toEqual([1, '', 2]);
    expect(stderr).toMatch(line);
    expect(stderr).not.toMatch(/sesame|<html/);
  });

  test('Retry-After is obeyed, unless it is too long', async () => {
    const { home, server } = await connect(
      refuse(429, '', { 'retry-after': '1' }),
      plan('ls'),
      refuse(429, '', { 'retry-after': '3600' }),
    );
    expect([(await home.drift(ASK)).code, (await home.drift(ASK)).code, server.chats.length]).toEqual([0, 1, 3]);
  });

  test('a reply that is cut off is never offered', async () => {
    const { home } = await connect({ text: plan('ls'), end: null }, { text: plan('ls'), end: 'length' });
    expect(await home.drift(ASK)).toMatchObject({ code: 1, stdout: '' });
  });

  test('Ctrl+C stops the wait for a model that is loading', async () => {
    const { home, server } = await connect(() => {});
    const { child, done } = home.start(ASK);
    await until(() => server.chats.length);
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
  });

  test('a proxy sees remote requests, and no local one', async () => {
    const { home } = await connect(plan('ls'));
    const proxy = await fakeServer(plan('pwd'));
    expect((await home.drift(ASK, { env: { HTTP_PROXY: proxy.url } })).stdout).toBe('ls\n');
    expect(proxy.requests).toEqual([]);
    const remote = await home.drift(ASK, { env: { HTTP_PROXY: proxy.url, DRIFT_ENDPOINT: 'http://model.invalid' } });
    expect(remote).toMatchObject({ stdout: 'pwd\n', stderr: expect.stringMatching(/remote.*model\.invalid/) });
  });
});

test('an endpoint that is not Ollama is spoken to as OpenAI, without the fields that it rejects', async () => {
  const server = await fakeServer(refuse(400, '{"error":{"message":"Unsupported parameter: max_tokens"}}'), plan('ls'));
  server.routes['/api/tags'] = refuse(404);
  expect((await scratchHome('', { DRIFT_ENDPOINT: `${server.url}/v1` }).drift(ASK)).stdout).toBe('ls\n');
  expect(server.chats[1]).toMatchObject({
    model: 'fake',
    max_completion_tokens: 3000,
    response_format: { type: 'json_schema' },
  });
});
