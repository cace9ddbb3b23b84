import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

async function doctor(home, ...flags) {
  const { code, stdout } = await home.drift(['doctor', '--json', ...flags]);
  return { code, stdout, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check])) };
}

test('with no model or a broken config, it fails and names the mend', async () => {
  const home = scratchHome();
  home.configure('{"temperature": 9}');
  expect(await doctor(home)).toMatchObject({
    code: 1,
    settings: { status: 'fail', detail: expect.stringContaining('"temperature" in ~/.drift') },
    model: { status: 'fail', mend: expect.stringContaining('drift setup') },
  });
});

test('it finds a damaged store, mends what is safe, and shows no secret', async () => {
  const { home } = await homeWithModel('ls');
  Object.assign(home.env, { DRIFT_API_KEY: 'sesame-key', SHELL: '/bin/bash' });
  await home.drift(['setup']);
  await home.run('echo a > a');
  home.sh('rm ~/.drift/objects/*; chmod 755 ~/.drift; echo stale | tee ~/.drift/drift.bash ~/.drift/app/main.cjs');
  const before = await doctor(home);
  expect(before).toMatchObject({
    code: 0,
    model: { detail: expect.stringMatching(/fake:7b.*answered in/) },
    store: { status: 'warn' },
    permissions: { status: 'warn' },
    hook: { detail: expect.stringContaining('out of date') },
  });
  expect(before.stdout).not.toMatch(new RegExp(`sesame|${home.path}`));
  expect(await doctor(home, '--fix')).toMatchObject({
    permissions: { status: 'ok', fixed: true },
    hook: { detail: expect.stringContaining('this shell has not loaded it') },
  });
  // The new shell files must not start the Drift that wrote the old ones.
  expect(home.sh('~/.drift/bin/drift --version')).toMatch(/^\d/);
});

needs('tmux')('it sees whether the key arrives, and says when the user has it bound', async () => {
  const terminal = new Terminal(scratchHome(), { env: { DRIFT_HOOK: 'bash taken:\\C-@' } }).enter('drift doctor');
  await (await terminal.sees('Press ctrl-space')).press('C-Space').sees('ctrl-space arrives');
  expect(terminal.screen).toContain('You have bound ctrl-space yourself');
});

test('it names a recipe that has no tab', async () => {
  const home = scratchHome(
    "mkdir -p ~/.drift/recipes; printf '# mine\\rgo\\tls\\rstop    ls\\r' > ~/.drift/recipes/a.tsv",
  );
  expect((await home.drift(['doctor'])).stdout).toContain('at a.tsv:3 are');
});
