import { calling, plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, scratchHome } from '../support/fixtures.ts';

const onDisk = (home, secret) => home.sh(`grep -rl ${secret} ~ || true`);

test('a local model gets the text whole, the command runs whole, and no record keeps the secret', async () => {
  const { home, server } = await homeWithModel(plan('DB_PASS=swordfish printenv DB_PASS'));
  const env = { DRIFT_TRACE_DIR: `${home.path}/traces` };
  const input = '+token = lexer.next()\n+API_KEY=swordfish\n';
  expect((await home.drift(['--print', 'review'], { env, input })).code).toBe(0);
  expect(server.prompt).toContain(input.trim());

  const request = ['--yes', 'print the variable, set to swordfish'];
  for (const _ of [1, 2]) expect((await home.drift(request, { env })).stdout).toBe('swordfish\n');
  // The second was not answered from memory.
  expect(server.chats).toHaveLength(3);
  expect(await home.drift(['again', '--yes'])).toMatchObject({ code: 1, stderr: expect.stringContaining('secret') });
  expect((await home.history())[0].query).toBe('print the variable, set to [redacted]');
  expect(onDisk(home, 'swordfish')).toBe('');
});

test("the built Drift loads secretlint's rules for a word that may be a token", async () => {
  const home = scratchHome();
  await home.run(`echo shpat_${'ab12'.repeat(8)}`);
  expect((await home.history())[0].query).toBe('echo [redacted]');
});

test('a remote model gets placeholders, and its answer gets the secrets back', async () => {
  const proxy = await fakeServer(plan('docker login -u sam -p HIDDEN_1_'));
  const { stdout } = await scratchHome().drift(['--print', 'mend this, swordfish is right'], {
    env: { HTTP_PROXY: proxy.url, DRIFT_ENDPOINT: 'http://model.invalid' },
    input: '$ docker login -p swordfish\nMust provide --username\n',
  });
  expect([proxy.prompt.includes('swordfish'), stdout]).toEqual([false, 'docker login -u sam -p swordfish\n']);
});

test('a saved chat loses the secrets that were typed and read, and can go on', async () => {
  const { home, server } = await homeWithModel(calling(['read_file', { path: 'notes.txt' }]), 'It is swordfish.');
  home.sh('echo DB_PASS=swordfish > notes.txt');
  const { stdout } = await home.drift(['chat', '--print', 'is it mysql -popensesame?']);
  expect([stdout, server.prompt.includes('DB_PASS=swordfish')]).toEqual(['It is swordfish.\n', true]);
  expect(home.sh('grep -rlE "swordfish|opensesame" ~/.drift || true')).toBe('');
  await home.drift(['chat', '--continue', '--print', 'and now?']);
  expect(server.prompt).toMatch(/DB_PASS=\[redacted\].*Secrets were removed/s);
});
