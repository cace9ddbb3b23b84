// How files are kept: by a move, by a hard link, or not at all.
import { copyFileSync, readdirSync, statSync } from 'node:fs';
import { needs } from '../support/fixtures.ts';
import { ROOT, treeState } from '../support/home.ts';
import { expectRoundTrip, plainHome, said, undo } from './support.ts';

function tightHome(setup = '') {
  const home = plainHome(`mkdir data; for i in 1 2 3; do head -c 900000 /dev/urandom > data/$i; done; ${setup}`);
  home.configure({ snapshot_max_mb: 1, store_max_mb: 1 });
  return home.asOrdinaryUser();
}

const statOf = (home, name) => statSync(`${home.work}/${name}`);
const states = async (home) => (await home.history()).map((row) => row.undo);

test('past the budget, what is deleted is held by a link, and the user hears how much, how long and how to free it', async () => {
  const home = tightHome();
  const [before, { ino }] = [treeState(home.path), statOf(home, 'data/1')];
  expect(said(await home.run('rm -r data'))).toMatch(
    /covers all of it.*2\.7 MB are held for undo\. `drift cleanup \w+` frees that space\. Otherwise they go with the next run/,
  );
  await undo(home);
  expect([treeState(home.path), statOf(home, 'data/1')]).toMatchObject([before, { ino, nlink: 1 }]);
});

test('a file that outlives the run loses its link at once', async () => {
  const home = tightHome();
  await home.run('rm a.txt; false && rm -r data');
  expect(statOf(home, 'data/1').nlink).toBe(1);
});

test('only the newest run may be over the cap, and an eviction is told', async () => {
  const home = tightHome();
  await home.run('rm -r data');
  expect(said(await home.run('rm a.txt'))).toMatch(/under 1(\.0)? MB, `rm -r data` \(\w+\) can no longer be undone/);
  expect(await states(home)).toEqual(['undoable', 'expired']);
});

test('gzip is not handed a linked file, and what is then not covered is said', async () => {
  const home = tightHome();
  const run = await home.run('gzip data/*');
  expect([run.code, home.list('data')]).toEqual([0, ['1.gz', '2.gz', '3.gz']]);
  expect(said(run)).toContain('too large to save');
  const result = await undo(home);
  expect([result.code, said(result).includes('Undone'), home.list('data').length]).toEqual([1, false, 4]);
});

test('an archive of a large folder is undone without loss, and its redo outlasts the cap', async () => {
  const home = tightHome();
  await home.run('tar czf data.tgz data && rm -r data');
  const [after, [{ id }]] = [treeState(home.work)['/data.tgz'], await home.history()];
  expect([(await undo(home)).code, home.list('data')]).toEqual([0, ['1', '2', '3']]);
  await home.run('rm a.txt');
  await home.drift(['redo', '--yes', id]);
  expect(treeState(home.work)['/data.tgz']).toBe(after);
});

test('a moved folder is one small record, and takes no space', async () => {
  const home = tightHome('(cd data; seq 500 | xargs touch)');
  expect(await expectRoundTrip(home, 'mv data other')).toBe(true);
  const [{ id }] = await home.history();
  expect(statSync(`${home.store}/snapshots/${id}/metadata.json`).size).toBeLessThan(3000);
  expect(home.sh('cat ~/.drift/objects/* 2>/dev/null | wc -c').trim()).toBe('0');
});

for (const command of ['mv a.txt moved', 'echo more >> a.txt', 'mv src/../a.txt src/ && chmod o+x src/a.txt'])
  needs('setfacl')(`the undo of \`${command}\` keeps the inode, its other names and its ACL`, async () => {
    const home = plainHome('ln a.txt ~/twin; setfacl -m u:1:rw,g::r a.txt').asOrdinaryUser();
    const facts = () => home.sh('getfacl a.txt; ls -i a.txt; cat ~/twin');
    const before = facts();
    await home.run(command);
    expect([(await undo(home)).code, facts()]).toEqual([0, before]);
  });

test('a `cd ..` goes back along the link that led into the folder', async () => {
  const home = plainHome('mkdir -p ~/real/proj; ln -s ../real/proj proj');
  const cwd = `${home.work}/proj`;
  expect(await expectRoundTrip(home, 'cd .. && rm a.txt', { cwd, env: { PWD: cwd } })).toBe(true);
});

needs('overlay')('a folder outside that a rehearsed script removes comes back with its files', async () => {
  const home = plainHome('mkdir -p ~/shared/photos; echo p > ~/shared/photos/p');
  home.sh(`echo 'rm -r "$(cat where)"' > s; echo ../shared/photos > where`);
  expect(await expectRoundTrip(home, 'sh s', { env: { DRIFT_REHEARSE: '1' } })).toBe(true);
});

test.each([
  ['readme.md', 'README.md'],
  ['caf\u00e9', 'cafe\u0301'],
  ['docs', 'Docs'],
])('on a volume that folds names, renaming %s to %s is undone to the old spelling', async (old, now) => {
  const home = plainHome(old === 'docs' ? 'mkdir docs; echo x > docs/x' : `echo x > ${old}`);
  copyFileSync(`${ROOT}tests/support/fold-names.cjs`, `${home.path}/fold.cjs`);
  const env = { NODE_OPTIONS: `--require ${home.path}/fold.cjs`, FOLD_ROOT: home.work };
  expect(await expectRoundTrip(home, `mv -T ${old} ${now}`, { env })).toBe(true);
  expect(await expectRoundTrip(home, `mv ${old} between; . /dev/null; mv between ${now}`, { env })).toBe(true);
  expect(readdirSync(home.work)).toContain(old);
});
