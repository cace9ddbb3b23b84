import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { needs } from '../support/fixtures.ts';
import { until } from '../support/home.ts';
import { expectRoundTrip, plainHome, REPO, undo } from './support.ts';

test.each([
  ['echo S=1 > .env; chmod 600 .env', 'rm .env'],
  ['', 'mv a.txt dest; mv b.txt dest'],
  ['', 'ln -sf a.txt b.txt'],
  ['ln a.txt twin', 'echo more >> a.txt'],
  ['echo rc > ~/.rc; ln -s ~/.rc conf', 'echo changed > conf'],
  ['mkfifo pipe; ln -s nowhere dangling', 'rm pipe dangling'],
  ['mkdir ~/other; echo keep > ~/other/main.js', 'rm -r src; ln -s ~/other src'],
  ['', 'rm a.txt; mkdir -p a.txt/x; touch a.txt/x/y'],
  ['chmod 555 src/lib; chmod 444 src/lib/*', 'chmod -R u+w src && rm -r src'],
  ['chmod 555 src', 'echo new > src/main.js'],
  ["echo x > $'bad\\xff\\nname'", 'rm bad*'],
  ['touch -t 196001010000 a.txt', 'rm a.txt'],
  ['head -c 3000000 /dev/urandom > big', 'echo x >> big'],
  ['', 'mkdir -p ~/new/deep && cp -R src ~/new/deep/'],
  ['', 'mkdir -p x/y/../../z'],
  ['echo "echo x >> ~/.profile; mkdir -p \\"\\$HOME/.config/t\\"" > setup.sh', 'sh setup.sh'],
  ['', 'tar czf ~/b-$(date +%s).tgz src'],
  ['echo old > ~/out', 'dd if=a.txt of=~/out'],
  ['gzip a.txt', 'gunzip a.txt'],
  ['', 'tar czf ../b.tgz --remove-files -C src lib -C .. a.txt'],
  ['', 'shopt -s nocaseglob; rm *.TXT'],
  ['mkdir ~/other; echo keep > ~/other/o', 'rm -r src && ln -s ../other src && echo x > src/o'],
  ['echo keep > ~/o; mkdir -p out/src; ln -s ~/o out/src/main.js', 'cp -R src out/'],
  ["echo x > $'caf\\xe9.txt'", "rm $'caf\\xe9.txt'; echo x > $'\\377'"],
  ['mkdir -p ~/ext/sub; echo x > ~/ext/sub/x; ln -s ../ext lnk', 'mv lnk l2 && rm -r l2/sub'],
  [
    'mkdir lnk ~/ext; echo 1 > lnk/x; tar cf t.tar lnk/x; rm -r lnk; echo 2 > ~/ext/x; ln -s ../ext lnk',
    'tar xf t.tar',
  ],
  ['mkdir lnk ~/ext; echo 1 > lnk/x; tar cf t.tar lnk; rm -r lnk; ln -s ../ext lnk', 'tar xf t.tar'],
  ['', 'sh -c "$(printf \'\\162m -r src\')"; exit 3'],
])('as an ordinary user, after `%s`, `%s` is undone and redone exactly', async (setup, command) => {
  expect(await expectRoundTrip(plainHome(setup).asOrdinaryUser(), command)).toBe(true);
});

needs('git')('git commands are undone exactly, also from a subfolder and in its own settings', async () => {
  const home = plainHome(`${REPO}; echo dirty >> a.txt`);
  for (const command of ['cd src && git stash -q', 'git commit -qam second', 'git config --global core.abbrev 9'])
    expect(await expectRoundTrip(home, command)).toBe(true);
});

test('later work is kept, a later edit is a conflict, and what --force overwrites comes back with redo', async () => {
  const home = plainHome();
  await home.run('echo run > a.txt; rm b.txt; mkdir out');
  home.sh('echo mine > a.txt; echo mine > out/new');
  expect(await undo(home)).toMatchObject({ code: 1, stderr: expect.stringMatching(/Conflict +a\.txt: changed since/) });
  expect(['a.txt', 'b.txt', 'out/new'].map((name) => home.read(name))).toEqual(['mine\n', 'two\n', 'mine\n']);
  expect((await undo(home, '--force')).code).toBe(0);
  expect(['a.txt', 'out/new'].map((name) => home.read(name))).toEqual(['one\n', 'mine\n']);
  await home.drift(['redo', '--yes']);
  expect(home.read('a.txt')).toBe('mine\n');
});

test('undo never writes through a link that has taken the place of a folder', async () => {
  const home = plainHome('mkdir ~/elsewhere');
  await home.run('rm src/main.js');
  home.sh('mv src moved; ln -s ~/elsewhere src');
  expect((await undo(home, '--force')).code).toBe(1);
  expect(home.list('../elsewhere')).toEqual([]);
});

test('undo goes further back, by id and by path, and asks first', async () => {
  const home = plainHome();
  for (const command of ['rm a.txt b.txt', 'touch one', 'ls', 'touch two']) await home.run(command);
  expect([(await home.drift(['undo'])).code, (await undo(home, '--dry-run')).code]).toEqual([3, 0]);
  expect(home.list()).toEqual(['one', 'src', 'two']);
  await undo(home);
  await undo(home);
  const rows = await home.history();
  await undo(home, rows[3].id.slice(0, 8), '--only', 'b.txt');
  expect(home.list()).toEqual(['b.txt', 'src']);
  expect((await home.history()).map((row) => row.undo)).toEqual(['undone', '', 'undone', 'partly undone']);
});

test("a bare undo prefers this terminal's runs, and passes none over silently", async () => {
  const home = plainHome();
  const [here, there] = ['here', 'there'].map((DRIFT_TERMINAL) => ({ env: { DRIFT_TERMINAL } }));
  await home.run('rm a.txt', here);
  await home.run('rm b.txt', there);
  expect((await home.drift(['undo', '--yes'], here)).stderr).toMatch(
    /rm b\.txt.*another terminal.*rm a\.txt\s+just now, in ~\/work/s,
  );
  await home.drift(['run', '--yes', '--no-snapshot', '--', 'touch c'], there);
  expect(await home.drift(['undo', '--yes'], there)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot be undone'),
  });
  expect(home.list()).toEqual(['a.txt', 'c', 'src']);
});

test('with a stored object missing, nothing is touched', async () => {
  const home = plainHome();
  await home.run('rm a.txt; touch new');
  home.sh('rm ~/.drift/objects/* ~/.drift/snapshots/*/held/*');
  expect(await undo(home)).toMatchObject({ code: 1, stderr: expect.stringContaining('missing or damaged') });
  expect(home.list()).toEqual(['b.txt', 'new', 'src']);
});

test('the stat cache misses no edit, and trusts no object that is gone', async () => {
  const home = plainHome('for i in $(seq 300); do echo $i > f$i; done');
  const opaque = (command) => `sh -c "$(echo '${command}' | cat -u)"`;
  await home.run(opaque('true'));
  home.sh('echo ONE > a.txt; touch -t 202001020304 a.txt');
  await expectRoundTrip(home, opaque('rm a.txt f7'));
  home.sh('rm ~/.drift/objects/*');
  expect(await expectRoundTrip(home, opaque('rm f8'))).toBe(true);
});

test('what is over the budget or unreadable is said beforehand, and a large file that was only moved comes back', async () => {
  // Nothing can write into the locked file, so a link is enough to keep it.
  const home = plainHome(`head -c 2000000 /dev/zero > big; cp big large
    chmod 200 b.txt; echo three > locked; chmod 000 locked`).asOrdinaryUser();
  home.configure({ snapshot_max_mb: 1 });
  expect((await home.run('mv large moved')).code).toBe(0);
  expect((await undo(home)).code).toBe(0);
  expect(
    (await home.run('truncate -s 0 big; rm -f a.txt; gzip -qf b.txt locked; rm -f b.txt locked')).stderr,
  ).toContain('cannot take back big (too large to save); b.txt (unreadable).');
  expect(await undo(home)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('big: its content was not saved'),
  });
  expect(home.list()).toEqual(['a.txt', 'big', 'large', 'locked', 'src']);
  expect(home.sh('chmod u+r locked; cat locked')).toBe('three\n');
});

test('for an unknown script, source is saved first and what is skipped is named', async () => {
  const home = plainHome(
    'mkdir -p node_modules/x Dropbox; (cd node_modules/x; seq 100 | xargs touch); echo "rm -r src" > s',
  );
  home.configure({ snapshot_max_files: 50 });
  expect((await home.run('. ./s')).stderr).toMatch(/Dropbox \(cloud.*node_modules\/x \(too many.*outside this folder/);
  await undo(home);
  expect([home.read('src/lib/util.js'), home.list('node_modules/x').length]).toEqual(['util\n', 100]);
});

test('unexplained changes during a long run are possibly yours', async () => {
  const home = plainHome();
  home.configure({ long_run_seconds: 0 });
  const { done } = home.start([
    'run',
    '--yes',
    '--',
    'touch log; until [ -e b.txt.new ]; do sleep 0.05; done; . /dev/null',
  ]);
  await until(() => home.list().includes('log'));
  home.sh('echo mine > a.txt; touch b.txt.new');
  await done;
  expect((await undo(home)).stderr).toContain('a.txt: you may have changed it yourself');
  expect([home.read('a.txt'), home.list().includes('log')]).toEqual(['mine\n', false]);
});

needs('git')('a refreshed index is no conflict, but a later commit keeps the repository as it is', async () => {
  const home = plainHome(`${REPO}; echo new > a.txt`);
  await home.run('git add a.txt');
  home.sh('touch -t 202101020304 b.txt; git status');
  expect((await undo(home)).code).toBe(0);
  await home.run('git add a.txt');
  home.sh('git commit -qm later');
  expect((await undo(home)).stderr).toContain('moved on');
  await undo(home, '--force');
  expect(home.sh('git show HEAD:a.txt')).toBe('new\n');
});

test('a failed snapshot stops the run, unless the user says otherwise', async () => {
  const home = plainHome('mkdir ~/.drift; touch ~/.drift/objects');
  expect(await home.run('rm a.txt')).toMatchObject({ code: 1, stderr: expect.stringContaining('--no-snapshot') });
  await home.drift(['run', '--yes', '--force', '--no-snapshot', '--', 'rm b.txt']);
  expect(home.list()).toEqual(['a.txt', 'src']);
});

test('diff shows what a run changed, and the store is private and follows the contract', async () => {
  const home = plainHome();
  await home.run('echo uno > a.txt; chmod 600 b.txt');
  expect((await home.drift(['diff'])).stdout).toMatch(/--- a\.txt\n.*-one\n\+uno\n.*b\.txt: mode 644 → 600/s);
  const [{ snapshot_id: id }] = await home.history();
  const { files, version } = JSON.parse(readFileSync(`${home.store}/snapshots/${id}/metadata.json`, 'utf8'));
  expect([version, files[0].original, statSync(files[0].snapshot).mode & 0o777]).toEqual([
    3,
    `${home.work}/a.txt`,
    0o600,
  ]);
});

test('diff, undo and redo show a move as a move, and a copy or a new file as none', async () => {
  const home = plainHome();
  await home.run('mv a.txt src/z.txt; cp -p b.txt c.txt; rm src/main.js; echo main > new.js');
  const { stdout } = await home.drift(['diff']);
  expect(stdout).toMatch(/deletes 1 file \(5 B\), moves 1, creates 2\n.*a\.txt: moved to src\/z\.txt\n/s);
  expect(stdout).not.toContain('one');
  expect((await undo(home)).stderr).toMatch(
    /removes 2 files .*, moves back 1, brings back 1\n.*> src\/z\.txt → a\.txt/s,
  );
  expect((await home.drift(['redo', '--yes'])).stderr).toMatch(/moves 1, creates 2\n.*> a\.txt → src\/z\.txt/s);
});

test('twins that are moved are told apart', async () => {
  const home = plainHome('cp -p a.txt twin');
  await home.run('mv a.txt z; mv twin y');
  expect((await home.drift(['diff'])).stdout).toMatch(/a\.txt: moved to z\n.*twin: moved to y\n/s);
});

test.each(['a.txt', 'z.txt'])('--only %s takes both halves of a move, and nothing else', async (name) => {
  const home = plainHome();
  await home.run('mv a.txt z.txt; mv b.txt y.txt');
  await undo(home, '--only', name);
  expect(home.list()).toEqual(['a.txt', 'src', 'y.txt']);
});

test('a forced undo names what it overrules, and takes the folder that the conflict had kept', async () => {
  const home = plainHome();
  await home.run('cp -R src lib');
  home.sh('echo mine >> lib/main.js');
  expect(await undo(home)).toMatchObject({ code: 1, stderr: expect.stringContaining('An older run') });
  expect((await undo(home, '--force')).stderr).toMatch(/Forced +lib\/main\.js: changed since/);
  expect(home.list()).toEqual(['a.txt', 'b.txt', 'src']);
  expect((await undo(home, (await home.history())[0].id)).stderr).toContain('is undone already');
});

needs('git')('not even --force goes back past a later commit, and the git command that would is given', async () => {
  const home = plainHome(`${REPO}; echo uno > a.txt`);
  const first = home.sh('git rev-parse --short=10 HEAD').trim();
  await home.run('git commit -qam wip');
  home.sh('git commit -q --allow-empty -m later');
  const { stdout } = await home.drift(['undo', '--force', '--dry-run']);
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    `has moved on. To go back all the same, run \`git reset --keep ${first}\``,
  );
  expect(stdout).not.toContain('.git/');
  await home.run('echo true > .git/hooks/pre-commit');
  expect((await home.drift(['diff'])).stdout).toContain('+++ .git/hooks/pre-commit');
});

test('undo warns of changes that a script had time to share with the user', async () => {
  const home = plainHome('echo \'sleep 2.1; cp a.txt "$1"\' > slow.sh');
  await home.run('sh slow.sh b.txt; touch named');
  expect((await undo(home)).stderr).toMatch(/Caution .* you changed b\.txt while/);
});

test('a snapshot of the Python Drift restores, and can be redone', async () => {
  const home = plainHome();
  const id = '0b6c1a52-8c1d-4b0e-9a55-0f6c2f6f7a11';
  const folder = `${home.store}/snapshots/${id}`;
  mkdirSync(`${folder}/work`, { recursive: true });
  writeFileSync(`${folder}/work/a.txt`, 'from python\n');
  writeFileSync(
    `${folder}/metadata.json`,
    JSON.stringify({
      id,
      timestamp: '2025-03-04T05:06:07.123456',
      files: [{ original: `${home.work}/a.txt`, snapshot: `${folder}/work/a.txt`, size_bytes: 12 }],
    }),
  );
  expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'from python\n']);
  await home.drift(['redo', '--yes']);
  expect(home.read('a.txt')).toBe('one\n');
});

test('the store keeps under its cap, oldest out first, and cleanup spares a run in progress', async () => {
  const home = plainHome('for i in 1 2 3; do head -c 400000 /dev/urandom > big$i; done');
  home.configure({ store_max_mb: 1 });
  for (const name of ['big1', 'big2', 'big3']) await home.run(`rm ${name}`);
  expect((await home.history()).map((row) => row.undo)).toEqual(['undoable', 'undoable', 'expired']);

  const { done } = home.start(['run', '--yes', '--force', '--', 'rm a.txt; until [ -e ../go ]; do sleep 0.05; done']);
  await until(() => !home.list().includes('a.txt'));
  expect((await home.drift(['cleanup', '--all'])).code).toBe(3);
  expect((await home.drift(['cleanup', '--all', '--yes'])).stdout).toContain('the undo of 2 runs');
  home.sh('touch ../go');
  await done;
  await undo(home);
  expect(home.read('a.txt')).toBe('one\n');
  await home.drift(['cleanup', '--all', '--yes']);
  expect(readdirSync(`${home.store}/objects`)).toEqual([]);
});

test('freeing much space says that it is held, and how to let it go', async () => {
  const home = plainHome('head -c 60000000 /dev/zero > big');
  const [, id] = /60 MB are held for undo\. `drift cleanup (\w+)`/.exec((await home.run('rm big')).stderr);
  expect((await home.drift(['cleanup', id])).stdout).toContain('freed 60 MB, and with that the undo of 1 run');
});
