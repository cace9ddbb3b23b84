// The store checks itself.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { needs } from '../support/fixtures.ts';
import { clockOffBy, expectRoundTrip, plainHome, said, undo } from './support.ts';

const states = async (home) => (await home.history()).map((row) => row.undo);

test('emptied copies are not trusted for a new snapshot, and doctor names them', async () => {
  const home = plainHome('mkdir p; for i in $(seq 300); do echo $i > p/$i; done');
  await home.run('rm -r p');
  await undo(home);
  await home.run('chmod -R g+w p; rm a.txt');
  home.sh('for object in ~/.drift/objects/*; do : > $object; done');
  expect(await expectRoundTrip(home, 'rm -r p')).toBe(true);
  await home.run('rm b.txt');
  home.sh('for object in ~/.drift/objects/*; do : > $object; done');
  const doctor = await home.drift(['doctor']);
  expect([doctor.code, said(doctor)]).toEqual([1, expect.stringMatching(/damaged/)]);
});

test('one bad record breaks neither history nor the undo of another run', async () => {
  const home = plainHome();
  await home.run('rm a.txt');
  await home.run('rm b.txt');
  const [{ id }, older] = await home.history();
  const path = `${home.store}/snapshots/${id}/metadata.json`;
  writeFileSync(path, readFileSync(path, 'utf8').replace('"files":[', '"files":[null,'));
  expect(await states(home)).toEqual(['damaged', 'undoable']);
  expect(said(await home.drift(['doctor']))).toContain(id.slice(0, 8));
  expect([(await undo(home, older.id)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
});

test('a run whose list of files was cut is damaged, and not running for good', async () => {
  const home = plainHome();
  const cut = 'for f in ~/.dri?t/snapshots/*/before.manifest; do echo > $f; done';
  home.sh(`echo '${cut}' | base64 > cut`);
  expect(said(await home.run('rm a.txt; base64 -d < cut | sh'))).toContain('cannot be undone');
  expect(await states(home)).toEqual(['damaged']);
});

needs('overlay')('a command that fills the disk can still be undone', async () => {
  const home = plainHome();
  const drift = `'${home.node}' '${home.entry}'`;
  const script = `mount -t tmpfs -o size=2m t ~/small; export HOME=~/small; mkdir ~/w; cd ~/w; echo one > a
${drift} run --yes --force -- 'rm a; cat /dev/zero > filler'; ${drift} undo --yes; ls; cat a`;
  home.sh('mkdir ~/small');
  const output = execFileSync('unshare', ['-Urm', 'bash', '--norc', '-c', script], { env: home.env, stdio: 'pipe' });
  expect(`${output}`).toMatch(/Undone.*\na\none\n$/);
});

test('a bare undo takes the last run, though the clock was set back', async () => {
  const home = plainHome();
  await home.run('rm a.txt');
  const options = { env: clockOffBy(home, -0.05) };
  await home.run('rm b.txt', options);
  await home.drift(['undo', '--yes'], options);
  expect(home.list()).toEqual(['b.txt', 'src']);
});

test("a run that another user made is not called expired, and the user's cleanup spares its copies", async () => {
  const home = plainHome().asOrdinaryUser();
  await home.run('rm a.txt');
  const [{ id }] = await home.history();
  home.sh(`chmod 000 ~/.drift/snapshots/${id}`);
  expect(await states(home)).toEqual(["another user's"]);
  await home.drift(['cleanup', '--all', '--yes']);
  home.sh(`chmod 700 ~/.drift/snapshots/${id}`);
  expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
});
