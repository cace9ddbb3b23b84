import { calling, plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { until } from '../support/home.ts';

const isRunning = (home) => /^[^Z]/.test(home.sh('ps -o stat= -p "$(cat pid)" || true').trim());

test('steps share one shell, and the first failure ends them with its code', async () => {
  const { home } = await homeWithModel(plan('cd sub # go', 'A=1', 'ls; echo $A', 'sh -c "exit 7"', 'touch late'));
  home.sh('mkdir sub; touch sub/inner');
  expect(await home.drift(['--yes', 'x'])).toMatchObject({ code: 7, stdout: 'inner\n1\n' });
  expect(home.list('sub')).toEqual(['inner']);
  expect((await home.history())[0].exit_code).toBe(7);
});

needs('ps')('output is live, an interrupt ends the whole group, and undo still works', async () => {
  const home = scratchHome('echo old > a', { DRIFT_REHEARSE: '0' });
  const { child, seen, done } = home.start([
    'run',
    '--yes',
    '--',
    'echo new > a; sleep 600 & echo $! > pid; echo started; sleep 600; echo late',
  ]);
  await until(() => seen.stdout === 'started\n');
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stdout: 'started\n' });
  expect(isRunning(home)).toBe(false);
  await home.drift(['undo', '--yes']);
  expect([home.list(), home.read('a')]).toEqual([['a'], 'old\n']);
});

needs('ps')('a timeout ends even a command that ignores it', async () => {
  const home = scratchHome();
  const result = await home.drift([
    'run',
    '--yes',
    '--timeout',
    '0.5',
    '--',
    "trap '' TERM; sleep 600 & echo $! > pid; wait",
  ]);
  expect(result).toMatchObject({ code: 124, stderr: expect.stringContaining('timeout') });
  expect(isRunning(home)).toBe(false);
});

test('drift run passes its stdin on', async () => {
  expect((await scratchHome().run('tr a-z A-Z', { input: 'quiet' })).stdout).toBe('QUIET');
});

needs('ps')('a chat that is killed during a command leaves none of its secrets on disk', async () => {
  const command = 'DB_PASS=Tr0ub4dor9x; echo $$ > pid; until [ -e go ]; do sleep 0.05; done';
  const { home } = await homeWithModel(calling(['shell', { command }]));
  const env = { DEPLOY_TOKEN: 'Tr0ub4dor9y', DRIFT_REHEARSE: '0' };
  const { child, done } = home.start(['chat', '--print', '--yes', '--force', 'go'], { env });
  await until(() => home.list().includes('pid'));
  child.kill('SIGKILL');
  await done;
  home.sh('touch go');
  await until(() => !isRunning(home));
  expect(home.sh('grep -rl Tr0ub4dor ~/.drift || true')).toBe('');
});

test("a relative folder in PATH does not put the project's program in the place of one that Drift asks", async () => {
  const home = scratchHome('printf "#!/bin/sh\\n: > ran" > bash; chmod +x bash');
  const { code } = await home.drift(['explain', 'cd', '..'], { env: { PATH: `.:${home.env.PATH}` } });
  expect([code, home.list()]).toEqual([0, ['bash']]);
});
