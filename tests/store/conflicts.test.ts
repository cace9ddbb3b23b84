// Undo meets work that was done after the run. It never takes that work away, unless forced, and then redo has it.
import { readFileSync, writeFileSync } from 'node:fs';
import { Agent } from '../support/agent.ts';
import { treeState } from '../support/home.ts';
import { plainHome, REPO, said, undo } from './support.ts';

const contents = (home) =>
  Object.fromEntries(Object.entries(treeState(home.work)).map(([path, state]) => [path, state.replace(/ \d+$/, '')]));

test.each([
  ['a new file has the old name of a moved one', 'mv a.txt c.txt', 'echo mine > a.txt'],
  ['a new folder has the old name of a moved one', 'mv src lib', 'mkdir src; echo mine > src/main.js'],
  ['a file has the name of a moved folder', 'mv src lib', 'rm -r lib; echo mine > lib'],
  ['a link has the name of a deleted file', 'rm a.txt', 'ln -s b.txt a.txt'],
])('%s', async (_, command, later) => {
  const home = plainHome();
  await home.run(command);
  home.sh(later);
  const mine = contents(home);
  expect([(await undo(home)).code, contents(home)]).toEqual([1, mine]);
  await undo(home, '--force');
  await home.drift(['redo', '--yes', '--force']);
  expect(contents(home)).toEqual(mine);
});

test('a new folder that has been filled since stays, with all in it', async () => {
  const home = plainHome();
  await home.run('mkdir out');
  home.sh('echo mine > out/a');
  await undo(home);
  expect(home.read('out/a')).toBe('mine\n');
});

test('a file inside a moved folder goes back with the move, and nothing else does', async () => {
  const home = plainHome();
  await home.run('mv src lib && echo new > lib/main.js && rm a.txt');
  expect((await undo(home, '--only', 'lib/main.js')).code).toBe(0);
  expect([home.list(), home.read('src/main.js'), home.read('src/lib/util.js')]).toEqual([
    ['b.txt', 'src'],
    'main\n',
    'util\n',
  ]);
});

test("a part of git's data is never taken back alone, and a later commit keeps its objects", async () => {
  const home = plainHome(`${REPO}; echo changed > a.txt`);
  await home.run('git commit -qam second');
  const committed = contents(home);
  await undo(home, '--only', '.git/objects');
  expect(contents(home)).toEqual(committed);
  home.sh('echo later > b.txt; git commit -qam third; git tag kept');
  await undo(home, '--force');
  expect(home.sh('git fsck --full >/dev/null; git show kept:a.txt kept:b.txt')).toBe('changed\nlater\n');
});

test('going back past a run that cannot be undone takes --force', async () => {
  const home = plainHome();
  await home.run('rm a.txt');
  const [{ id }] = await home.history();
  await home.drift(['run', '--yes', '--force', '--no-snapshot', '--', 'rm b.txt']);
  expect([said(await undo(home, '--to', id)), home.list()]).toEqual([
    expect.stringContaining('nothing was touched'),
    ['src'],
  ]);
  await undo(home, '--to', id, '--force');
  expect(home.list()).toEqual(['a.txt', 'src']);
});

test('a record of a later format is left alone', async () => {
  const home = plainHome();
  await home.run('rm a.txt');
  const [{ snapshot_id: id }] = await home.history();
  const path = `${home.store}/snapshots/${id}/metadata.json`;
  const later = JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), version: 99 });
  writeFileSync(path, later);
  expect(said(await undo(home))).toContain('newer Drift');
  expect([home.list(), readFileSync(path, 'utf8')]).toEqual([['b.txt', 'src'], later]);
});

test.each(['~/photos/*.jpg', '~/photos/"$(cat name)"'])(
  'a script that is given %s has that folder saved',
  async (word) => {
    const home = plainHome('mkdir ~/photos; echo photo > ~/photos/a.jpg; echo a.jpg > name');
    await new Agent(home).run(`unheard-of ${word}`, { really: 'rm ~/photos/a.jpg' });
    expect([(await undo(home)).code, home.read('../photos/a.jpg')]).toEqual([0, 'photo\n']);
  },
);
