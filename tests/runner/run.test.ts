import { plan } from '../support/fake-server.ts';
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
