import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fakeServer, homeWithModel, scratchHome } from '../../support/fixtures.ts';
import { startWeb } from '../../support/web.ts';

test('the token works once, and every route and the socket need its cookie, the Host and the Origin', async () => {
  const web = await startWeb(scratchHome());
  expect(web.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\//);
  expect((await web.call(`/${web.search}`, { host: 'other.example' })).status).toBe(403);
  const own = await web.signIn();
  for (const path of [`/${web.search}`, '/', '/page.js', '/api/history', '/api/settings', '/nowhere'])
    expect((await web.call(path, { cookie: `${own.cookie}0` })).status).toBe(401);
  const foreign = [
    { origin: 'http://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { host: 'other.example' },
  ];
  for (const headers of foreign) expect((await web.call('/api/history', { ...own, ...headers })).status).toBe(403);
  expect((await web.call('/api/settings', { cookie: own.cookie }, { tools: { shell: 'auto' } })).status).toBe(403);
  for (const headers of [
    { origin: own.origin },
    { cookie: own.cookie },
    ...foreign.map((other) => ({ ...own, ...other })),
  ])
    expect((await once(web.socket(headers), 'error'))[0].message).toMatch(/40[13]/);
  const page = await web.call('/', own);
  expect([page.status, page.headers['content-security-policy']]).toEqual([
    200,
    expect.stringContaining("default-src 'none'"),
  ]);
});

test('no path leads out of the project or to a secret, and bad input is named', async () => {
  const web = await startWeb(
    scratchHome(
      'echo PRIVATE | tee ../far .env ../work2 >/dev/null; ln -s .. up; ln -s ../far link; mkfifo pipe; echo ok > a',
    ),
  );
  const own = await web.signIn();
  const get = (route, path) => web.call(`/api/${route}?path=${encodeURIComponent(path)}`, own);
  for (const path of ['../far', '../work2', 'up/far', 'link', '/etc/hosts', '.env'])
    expect((await get('file', path)).status).toBe(403);
  const statuses = [
    await get('folder', 'up'),
    await get('file', 'pipe'),
    await get('file', 'a\0'),
    await get('file', 'a'),
    await web.call('/api/settings', own, { tools: { shell: 'x' } }),
  ];
  expect(statuses.map(({ status }) => status)).toEqual([403, 409, 400, 200, 400]);
});

test('a model never changes the engine, and a server that is left keeps its address', async () => {
  const [{ home }, other] = [await homeWithModel(), await fakeServer()];
  const served = { provider: 'openai', endpoint: `${other.url}/v1` };
  home.configure(served);
  const web = await startWeb(home);
  const own = await web.signIn();
  const saved = async (changes) => [
    (await web.call('/api/settings', own, changes)).status,
    JSON.parse(readFileSync(`${home.store}/config.json`, 'utf8')),
  ];
  expect(await saved({ model: 'fake:7b' })).toEqual([200, { ...served, model: 'fake:7b' }]);
  const local = { ...served, provider: 'ollama', endpoint_provider: 'openai', model: 'fake:7b' };
  expect(await saved({ provider: 'ollama', model: 'fake:7b' })).toEqual([200, local]);
  expect(await saved({ provider: 'embedded', model: 'fake:7b' })).toEqual([409, local]);
  expect(other.requests.filter(({ path }) => path.includes('/api/'))).toEqual([]);
});

test('it exits when idle, and names a port that is taken', async () => {
  const home = scratchHome();
  const { origin } = await startWeb(home);
  expect(await home.drift(['web', '--no-open', '--port', new URL(origin).port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('in use'),
  });
  home.configure({ web_idle_minutes: 0.01 });
  expect(await (await startWeb(home)).done).toMatchObject({ code: 0, stderr: expect.stringContaining('idle') });
});
