import { route } from '../../../src/fronts/cli/route.ts';
import { plan } from '../../support/fake-server.ts';
import { homeWithModel, scratchHome } from '../../support/fixtures.ts';

test.each([
  ['undo my last commit', 'suggest', 'undo my last commit'],
  ['uninstall docker', 'suggest', 'uninstall docker'],
  ['check disk space', 'suggest', 'check disk space'],
  ['run the tests', 'suggest', 'run the tests'],
  ['history of this file', 'suggest', 'history of this file'],
  ['diff a.txt b.txt', 'suggest', 'diff a.txt b.txt'],
  ['--print what does ls -la show --yes', 'suggest', 'what does ls -la show --yes'],
  ['--model x find --yes big files', 'find', 'big files'],
  ['undo --only a 1f2e3d4c --yes', 'undo', '1f2e3d4c'],
  ['run --timeout 5 -- ls -l', 'run', 'ls -l'],
  ['history --search undo', 'history', ''],
  ['history --since 1h', 'history', ''],
  ['history --sinse 1h', 'history', ''],
  ['history 1f2e3d4c', 'history', '1f2e3d4c'],
  ['models add --help', 'models', ''],
  ['restore --from 1f2e3d4c a.txt -y', 'restore', 'a.txt'],
  ['restore -- -odd', 'restore', '-odd'],
  ['restore a.txt src/b -y', 'restore', 'a.txt src/b'],
  ['restore gone too --help', 'restore', 'gone too'],
  ['restore -y gone too', 'restore', 'gone too'],
  ['restore app.db from dump.sql', 'suggest', 'restore app.db from dump.sql'],
  ['restore my old photos', 'suggest', 'restore my old photos'],
])('drift %s', (line, verb, operands) => {
  const found = route(line.split(' '));
  expect([found.verb.name, found.operands.join(' ')]).toEqual([verb, operands]);
});

test.each([
  ['--bogus x'],
  ['history --limit many'],
  ['run'],
  ['find'],
  ['run --timeout soon -- true'],
  ['--print --json x'],
])('drift %s is wrong usage', async (line) => {
  expect(await scratchHome().drift(line.split(' '))).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^drift: .*\n$/),
  });
});

test('an unknown flag after a verb is wrong usage, and names the nearest flag', async () => {
  const { code, stderr } = await scratchHome().drift(['history', '--sinse', '1h']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean --since?')]);
});

test('check gives a verdict and exits 0 whatever it is', async () => {
  const { code, stdout } = await scratchHome().drift(['check', '--json', '--', 'rm', '-rf', '/']);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { risk: 'blocked', readOnly: false }]);
});

test('after --, several arguments are an argument list', async () => {
  const home = scratchHome('touch a b "a b"');
  await home.drift(['run', '--yes', '--force', '--', 'rm', 'a b']);
  expect(home.list()).toEqual(['a', 'b']);
});

test('help and version are no requests', async () => {
  const home = scratchHome();
  expect((await home.drift(['help', 'undo'])).stdout).toMatch(/^Usage: drift undo /);
  expect((await home.drift(['version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  ['udno', 'drift undo'],
  ['check rm -r build', 'drift check -- rm -r build'],
  ['undo 7x', 'drift help undo'],
  ['config set model', 'drift help config'],
  ['undo my last commit', undefined],
  ['check disk space', undefined],
  ['run the tests', undefined],
  ['cat', undefined],
  ['what', undefined],
  ['help me find big files', undefined],
])('drift %s stays a request, with the hint %s', async (line, meant) => {
  const { home, server } = await homeWithModel(plan('ls'));
  const { stdout, stderr } = await home.drift(['--print', ...line.split(' ')]);
  expect([stdout, /as a request.*`(.*)`/.exec(stderr)?.[1]]).toEqual(['ls\n', meant]);
  expect(server.prompt).toContain(line);
});
