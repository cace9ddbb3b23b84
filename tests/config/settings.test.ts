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
