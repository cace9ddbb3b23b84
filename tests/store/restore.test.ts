import { scratchHome } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';
import { plainHome, REPO, said, undo } from './support.ts';

const restore = (home, ...words) => home.drift(['restore', '--yes', ...words]);
const listed = async (home, ...words) => JSON.parse((await home.drift(['restore', '--json', ...words])).stdout);

test('a file comes back from inside a deleted folder, and the folder without the loss of newer work', async () => {
  const home = plainHome();
  const before = treeState(home.work);
  await home.run('rm -r src');
  expect(await listed(home)).toMatchObject([{ path: `${home.work}/src`, change: 'deleted', size: null }]);
  const unasked = await home.drift(['restore', 'src/lib/util.js']);
  expect([unasked.code, said(unasked), home.list()]).toEqual([
    3,
    expect.stringContaining('+ src/lib/util.js'),
    ['a.txt', 'b.txt'],
  ]);
  await restore(home, 'src/lib/util.js');
  expect([home.list('src'), treeState(home.work)['/src/lib/util.js']]).toEqual([['lib'], before['/src/lib/util.js']]);

  home.sh('echo mine > src/new; echo edited > src/lib/util.js');
  const edited = treeState(home.work);
  await restore(home, 'src');
  expect(['new', 'main.js', 'lib/util.js'].map((name) => home.read(`src/${name}`))).toEqual([
    'mine\n',
    'main\n',
    'util\n',
  ]);
  await undo(home);
  expect({ ...treeState(home.work), '/src': '' }).toEqual({ ...edited, '/src': '' });
});

test('versions are followed across moves, and one that was never held is not made up', async () => {
  const home = plainHome('seq 500000 > b.txt');
  for (const command of ['echo second > a.txt', 'mv a.txt b.txt src', 'echo third > src/a.txt'])
    await home.run(command);
  const versions = await listed(home, '--list', 'src/a.txt');
  expect(versions).toMatchObject([
    { command: 'echo third > src/a.txt', size: 7 },
    { command: 'echo second > a.txt', size: 4, path: `${home.work}/a.txt` },
  ]);
  await restore(home, '--from', versions[1].id.slice(0, 8), 'src/a.txt');
  expect(home.read('src/a.txt')).toBe('one\n');
  await home.run('touch later');
  await undo(home, '--only', 'src/a.txt');
  expect([home.read('src/a.txt'), home.list()]).toEqual(['third\n', ['later', 'src']]);

  expect(await restore(home, 'never')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no earlier version'),
  });
  // The move of a large file makes no copy, so an edit by hand leaves nothing of what the file was.
  home.sh('echo edited > src/b.txt');
  expect([(await restore(home, 'b.txt')).code, home.list()]).toEqual([1, ['later', 'src']]);
});

test("a database does not come back beside a later time's journal", async () => {
  const home = scratchHome('echo old > app.db', { DRIFT_REHEARSE: '0' });
  await home.run('echo new > app.db');
  home.sh('echo log > app.db-wal');
  await restore(home, 'app.db');
  expect([home.list(), home.read('app.db')]).toEqual([['app.db'], 'old\n']);
  await undo(home);
  expect([home.read('app.db'), home.read('app.db-wal')]).toEqual(['new\n', 'log\n']);
});

test('several paths come back in one run, each from its own last run, or none does', async () => {
  const home = plainHome('echo x > Makefile; echo y > été');
  const before = treeState(home.work);
  await home.run('rm -r src Makefile');
  await home.run('rm été');
  const after = treeState(home.work);
  expect([(await restore(home, 'Makefile', 'never')).code, treeState(home.work)]).toEqual([1, after]);
  expect((await restore(home, 'makefile')).stderr).toContain('Did you mean Makefile?');
  const result = await home.drift(['restore', 'Makefile', 'été', 'src/main.js', 'src/lib', 'src/lib/util.js', '-y']);
  expect([result.code, treeState(home.work)]).toEqual([0, { ...before, '/src': expect.any(String) }]);
  await undo(home);
  expect(treeState(home.work)).toEqual(after);
});

test('only the records that bear on a path are read, and the index of them mends itself', async () => {
  const home = plainHome();
  for (const command of ['echo new > a.txt', 'mv a.txt src', 'mv src lib', 'rm b.txt']) await home.run(command);
  const commands = async (path) => (await listed(home, path)).map(({ command }) => command);
  const [{ id }] = await home.history();
  // Whoever opened this pipe would wait for ever.
  const record = `${home.store}/snapshots/${id}/metadata.json`;
  expect(await commands('a.txt')).toEqual(['mv a.txt src', 'echo new > a.txt']);
  home.sh(`mv ${record} ${record}.kept; mkfifo ${record}`);
  expect(await commands('lib/a.txt')).toEqual(['echo new > a.txt']);
  home.sh(`mv ${record}.kept ${record}; rm -r ~/.drift/cache/changed-paths`);
  expect(await commands('b.txt')).toEqual(['rm b.txt']);
  await home.drift(['history', '--forget', id]);
  expect(home.sh('grep -c b.txt ~/.drift/cache/changed-paths || true')).toBe('0\n');
  await restore(home, 'a.txt');
  expect(home.read('a.txt')).toBe('new\n');
});

test('what was added by hand stays, also in a folder that a run moved in, and under a name that a run once used', async () => {
  const home = plainHome('mkdir old; echo 1 > old/kept; echo 1 > old/edited');
  await home.run('mv old src; touch src/again');
  const [{ id }] = await home.history();
  await home.run('rm src/again; perl -pi -e s/1/2/ src/old/edited');
  home.sh('echo mine > src/old/mine; echo mine > src/again');
  await restore(home, '--from', id, 'src');
  expect([home.list('src'), home.list('src/old')]).toEqual([['again', 'lib', 'main.js', 'old'], ['mine']]);
});

test('a database in a restored folder goes back whole, and one that no run changed keeps its journal', async () => {
  const home = plainHome('echo old > src/app.db; echo other > src/other.db; mkdir src/app.db-journal');
  await home.run('echo new > src/app.db');
  home.sh('echo log > src/app.db-wal; echo log > src/other.db-wal');
  await restore(home, 'src');
  expect([home.list('src'), home.read('src/app.db')]).toEqual([
    ['app.db', 'app.db-journal', 'lib', 'main.js', 'other.db', 'other.db-wal'],
    'old\n',
  ]);
  await undo(home);
  expect([home.read('src/app.db'), home.read('src/app.db-wal')]).toEqual(['new\n', 'log\n']);
});

test('a database in a moved folder does not come back beside a journal that it got after the move', async () => {
  const home = plainHome('echo old > src/app.db');
  await home.run('mv src moved');
  await home.run('echo new > moved/app.db');
  home.sh('echo log > moved/app.db-wal');
  await restore(home, 'src');
  expect([home.list('src'), home.read('src/app.db')]).toEqual([['app.db', 'lib', 'main.js'], 'old\n']);
});

test('a database that is named twice comes back from one time', async () => {
  const home = plainHome('echo first > src/app.db; echo first > src/app.db-wal');
  await home.run('echo second > src/app.db; rm src/app.db-wal');
  await home.run('echo third > src/app.db');
  const before = treeState(home.work);
  const refused = await restore(home, 'src/app.db', 'src/app.db-wal');
  expect([refused.code, said(refused), treeState(home.work)]).toEqual([
    1,
    expect.stringContaining('are one database'),
    before,
  ]);
  await restore(home, 'src', 'src/app.db-wal');
  expect([home.read('src/app.db'), home.read('src/app.db-wal')]).toEqual(['first\n', 'first\n']);
});

test('a database that a run made leaves a restored folder together with its journal', async () => {
  const home = plainHome();
  await home.run('echo new > src/app.db; mkdir src/data; echo new > src/data/app.db');
  home.sh('echo log > src/app.db-wal; echo log > src/data/app.db-wal');
  await restore(home, 'src');
  expect(home.list('src')).toEqual(['lib', 'main.js']);
  await undo(home);
  expect([home.read('src/app.db-wal'), home.read('src/data/app.db-wal')]).toEqual(['log\n', 'log\n']);
});

test('a file that was edited after its folder was moved is not said to be as it was', async () => {
  const home = plainHome('touch -t 209901010000 src/lib/util.js');
  await home.run('mv src moved');
  home.sh('echo edited > moved/main.js');
  const result = await restore(home, 'src');
  expect([result.code, home.read('src/main.js'), home.read('src/lib/util.js')]).toEqual([1, 'edited\n', 'util\n']);
  expect(said(result).match(/\S+: it comes back with your later edits/g)).toEqual([expect.stringContaining('main.js')]);
});

test('a folder that has gone outside Drift is not said to be back', async () => {
  const home = plainHome('mkdir docs; echo guide > docs/guide; echo more > src/lib/more.js');
  await home.run('mv docs moved; echo new > src/lib/util.js');
  home.sh('mv moved elsewhere; rm -r src/lib');
  for (const folder of ['docs', 'src']) {
    const result = await restore(home, folder);
    expect([result.code, said(result)]).toEqual([1, expect.stringContaining('moved or deleted since')]);
  }
  expect([home.list(), home.list('src/lib'), home.read('src/lib/util.js')]).toEqual([
    ['a.txt', 'b.txt', 'elsewhere', 'src'],
    ['util.js'],
    'util\n',
  ]);
});

test.each([
  ['after the runs', '', 'git checkout -qb topic; git commit -q --allow-empty -m mine'],
  ['between the runs', 'git commit -q --allow-empty -m mine', ''],
  ['nowhere', '', ''],
])('a folder is restored without harm to its repository, with a commit by hand %s', async (_, between, after) => {
  const home = plainHome(REPO);
  await home.run('echo new > a.txt; git commit -qam second');
  const [{ id }] = await home.history();
  home.sh(between);
  await home.run('git tag v1; git commit -q --allow-empty -m third');
  home.sh(after);
  const log = (): string => home.sh('git fsck --no-dangling && git log --all --format=%s');
  const before = log();
  const { code } = await restore(home, '--from', id, '.');
  expect([code, log(), home.read('a.txt')]).toEqual(between || after ? [1, before, 'one\n'] : [0, 'first\n', 'one\n']);
  await undo(home);
  expect([log(), home.read('a.txt')]).toEqual([before, 'new\n']);
});

test.each([
  ['', 0, 'first\n'],
  ['git reflog expire --expire=now --all; git gc -q --prune=now', 1, 'none\n'],
])(
  'a repository that a run moved and rewrote comes back sound or not at all, after "%s"',
  async (byHand, code, log) => {
    const home = plainHome(`cd src; ${REPO}`);
    await home.run('mv src moved');
    await home.run('cd moved; echo new > main.js; git commit -q --amend -am second');
    home.sh(`cd moved; ${byHand}`);
    expect([(await restore(home, 'src')).code, home.read('src/main.js')]).toEqual([code, 'main\n']);
    expect(
      home.sh('cd src; if [ -e .git ]; then git fsck --no-dangling && git log --format=%s; else echo none; fi'),
    ).toBe(log);
  },
);

test('undo --only takes back the last change of each path, and advises no force beyond them', async () => {
  const home = plainHome();
  await home.run('echo 1 > a.txt; echo 1 > b.txt');
  await home.run('echo 2 > b.txt');
  const both = (): string[] => [home.read('a.txt'), home.read('b.txt')];
  expect([(await undo(home, '--only', 'b.txt', '--only', 'typo')).code, ...both()]).toEqual([1, '1\n', '2\n']);
  expect([(await undo(home, '--only', 'a.txt', '--only', 'b.txt')).code, ...both()]).toEqual([0, 'one\n', '1\n']);
  await home.drift(['redo', '--yes']);
  expect(both()).toEqual(['1\n', '2\n']);
  home.sh('echo mine > a.txt');
  expect(said(await undo(home, '--only', 'a.txt'))).toMatch(/`drift undo --force \w+ --only \S+\/a\.txt`/);
});

test('a link that was written through points to the file that has the versions', async () => {
  const home = plainHome('ln -s a.txt link');
  await home.run('echo new > link');
  expect((await restore(home, 'link')).stderr).toContain('Did you mean a.txt?');
});
