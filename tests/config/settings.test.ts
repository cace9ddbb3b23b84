import { readFileSync } from 'node:fs';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, scratchHome } from '../support/fixtures.ts';

test('a flag beats the environment, which beats the file; a .env counts for nothing', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  home.configure(
    '\ufeff{\r\n  // mine\r\n  "model": "file", "temperature": 0.3, "auto_snapshot": true, "max_history": 100,\r\n}\r\n',
  );
  home.sh('echo DRIFT_MODEL=dotenv > .env');
  await home.drift(['--print', 'x']);
  await home.drift(['--print', 'x'], { env: { DRIFT_MODEL: 'env' } });
  await home.drift(['--print', '--model', 'flag', 'x'], { env: { DRIFT_MODEL: 'env' } });
  expect(server.chats.map(({ model, options }) => `${model} ${options.temperature}`)).toEqual([
    'file 0.3',
    'env 0.3',
    'flag 0.3',
  ]);
});

test.each([
  ['{"temperature": "hot"}', /"temperature".*number from 0 to 2/],
  ['{\n"model": "a"\n"top_p": 1}', /comma expected on line 3/],
  ['[]', /one object/],
])('%j names its fault and is left alone', async (config, message) => {
  const home = scratchHome();
  home.configure(config);
  expect(await home.drift(['check', '--', 'ls'])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readFileSync(`${home.store}/config.json`, 'utf8')).toBe(config);
});

test('config sets, gets, lists and unsets, and keeps comments', async () => {
  const home = scratchHome();
  home.configure('{\n  // mine\n  "modle": "x",\n}');
  const config = (...args) => home.drift(['config', ...args], { env: { DRIFT_MODEL: 'from-env' } });
  expect((await config('set', 'instructions', 'prefer', 'rg')).stderr).toContain('Did you mean "model"?');
  await config('set', 'api_key', 'sesame-key');
  expect((await config('get', 'instructions')).stdout).toBe('prefer rg\n');
  expect((await config('list')).stdout).toMatch(
    /model +from-env +DRIFT_MODEL\napi_key +\[redacted\] +config\.json\n.*top_p +0\.9 +default/s,
  );
  expect(await config('set', 'top_p', '7')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('top_p must be'),
  });
  await config('unset', 'instructions');
  expect(readFileSync((await config('path')).stdout.trim(), 'utf8')).toMatch(/^(?!.*prefer).*\/\/ mine/s);
});

test('a broken config is never overwritten', async () => {
  const home = scratchHome();
  home.configure('{"model": ');
  expect((await home.drift(['config', 'set', 'model', 'x'])).code).toBe(1);
  expect(home.read('../.drift/config.json')).toBe('{"model": ');
});

test('models are listed, pulled, chosen and removed', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  server.routes['/api/pull'] = (response, _, { name }) => {
    server.models.push({ name });
    response.end('{"status":"success"}\n');
  };
  server.routes['/api/delete'] = (response) => response.end();
  expect((await home.drift(['models', 'use', 'other:8b'])).code).toBe(1);
  for (const action of ['pull', 'use']) await home.drift(['models', action, 'other:8b']);
  expect((await home.drift(['models'])).stdout).toMatch(
    /\* other:8b +ollama.*smollm2:1\.7b +embedded.*not downloaded/s,
  );
  expect([
    (await home.drift(['models', 'remove', 'fake:7b'])).code,
    (await home.drift(['models', 'remove', 'fake:7b', '--yes'])).code,
  ]).toEqual([3, 0]);
  expect(server.requests.filter(({ path }) => path === '/api/delete').map(({ body }) => body)).toEqual([
    { name: 'fake:7b' },
  ]);
});
