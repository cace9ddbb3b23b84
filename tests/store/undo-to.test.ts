import { needs, scratchHome } from '../support/fixtures.ts';
// `undo --to`
import { treeState } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';
import { plainHome, REPO, said, undo } from './support.ts';

async function afterRuns(home, commands) {
  for (const command of commands) await home.run(command);
  return (await home.history())[commands.length - 1].id.slice(0, 8);
}

needs('git')(
  "it takes back that run and the project's later ones after one preview, and one redo returns",
  async () => {
    const home = plainHome(`${REPO}; mkdir ~/elsewhere`);
    await home.run('rm b.txt');
    const before = treeState(home.work);
    const steps = ['mv src lib', 'echo x >> lib/main.js', 'git add -A; git commit -qm next', 'rm -r lib; mkdir src'];
    const first = await afterRuns(home, steps);
    await home.run('touch kept', { cwd: `${home.path}/elsewhere` });
    const after = treeState(home.work);
    const preview = said(await undo(home, '--to', first, '--dry-run'));
    expect([steps.filter((step) => preview.includes(step)), preview.includes('Conflict')]).toEqual([steps, false]);
    expect([(await undo(home, '--to', first)).code, treeState(home.work)]).toEqual([0, before]);
    expect(home.list('../elsewhere')).toEqual(['kept']);
    expect([(await home.drift(['redo', '--yes'])).code, treeState(home.work)]).toEqual([0, after]);
  },
);

test('it touches nothing if one of the runs cannot go back whole', async () => {
  const home = plainHome();
  const first = await afterRuns(home, ['echo run > a.txt', 'rm b.txt']);
  home.sh('echo mine > a.txt');
  const before = treeState(home.work);
  expect([(await undo(home, '--to', first)).code, treeState(home.work)]).toEqual([1, before]);
  expect([(await undo(home, '--to', first, '--force')).code, home.read('a.txt')]).toEqual([0, 'one\n']);
});

needs('tmux')("unasked, a redo does not reach into another terminal's project", async () => {
  const home = scratchHome('mkdir ../other; touch a');
  await new Terminal(home).enter('drift run -yf -- rm a; drift undo -y').sees('Undone.');
  const redo = (cwd) => home.drift(['redo', '--yes'], { cwd });
  expect([(await redo(`${home.path}/other`)).stderr, home.list()]).toEqual([
    expect.stringContaining('another terminal'),
    ['a'],
  ]);
  expect([(await redo(home.work)).code, home.list()]).toEqual([0, []]);
});
