import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

const RUNS = ['rm *.pdf', 'echo new > sub/notes; : draft', 'mv sub/old sub/kept'];

async function homeWithRuns() {
  const home = scratchHome('mkdir -p sub/old; touch Résumé.pdf sub/old/deep; echo before > sub/notes');
  for (const command of RUNS) await home.run(command);
  await home.run('touch inner', { cwd: `${home.work}/sub` });
  return home;
}

test('runs are found by words in any order, by changed files, by id and by folder', async () => {
  const home = await homeWithRuns();
  const found = async (flags, cwd = home.work) =>
    JSON.parse((await home.drift(['history', '--json', ...flags], { cwd })).stdout).map(({ query }) => query);
  expect(await found(['--search', 'RESUME rm '])).toEqual([RUNS[0]]);
  expect(await found(['--search', 'draft echo'])).toEqual([RUNS[1]]);
  expect(await found(['--search', 'work'])).toEqual([]);
  expect(await found(['--search', (await home.history())[0].id.slice(0, 8)])).toEqual(['touch inner']);
  expect(await found(['--file', 'sub/kept/deep'])).toEqual([RUNS[2]]);
  expect(await found(['--file', 'notes'], `${home.work}/sub`)).toEqual([RUNS[1]]);
  expect(await found(['--here'], `${home.work}/sub`)).toEqual(['touch inner']);
});

needs('tmux')('the picker shows the diff beside the list, and leads to undo and to again', async () => {
  const home = await homeWithRuns();
  const terminal = await new Terminal(home, { columns: 120 })
    .enter('drift history --pick')
    .sees(/> just now +touch inner/);
  await terminal.press('Down', 'Down').sees(/│ -before[^│]*│ \+new/);
  await (await terminal.press('u').sees('Undo it?')).press('y').sees(/Undone.*>$/s);
  expect(home.read('sub/notes')).toBe('before\n');
  await terminal.enter('drift history -i').sees('/ search');
  await (await terminal.type('/draft').sees(/Search: draft_\n> just now +echo new/)).press('Enter').sees('y run again');
  await terminal.press('y').sees(/\$ echo new.*esc cancel$/s);
});

needs('tmux')('a corrected command comes back for its request in any folder, until it is forgotten', async () => {
  const { home, server } = await homeWithModel(plan('echo one'));
  const terminal = await new Terminal(home).enter('drift say it').sees(/esc cancel$/);
  await (await (await terminal.press('e').sees(/\$ echo one$/)).enter(' two').sees(/one two.*esc cancel$/s))
    .press('y')
    .sees(/^one two\n>$/m);
  expect(await home.drift(['--yes', 'Say it'], { cwd: home.path })).toMatchObject({
    stdout: 'one two\n',
    stderr: expect.stringContaining('your own correction'),
  });
  const [row, ...others] = JSON.parse((await home.drift(['history', '--corrections', '--json'])).stdout);
  expect([row.corrected, others, server.chats.length]).toEqual(['echo one', [], 1]);
  expect((await home.drift(['history'])).stdout).toContain('say it (your correction)');
  await home.drift(['history', '--forget', row.id]);
  expect((await home.drift(['--print', 'say it'], { cwd: home.path })).stdout).toBe('echo one\n');
});
