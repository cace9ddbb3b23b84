import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { seatbeltProfile } from '../../src/sandbox/seatbelt.ts';
import { MENU, openShell } from '../shell/scenarios.ts';
import { afterThisTest, needs, scratchHome } from '../support/fixtures.ts';
import { treeState, until } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

const sandboxed = (home, command, flags = [], options = {}) =>
  home.drift(['run', '--sandbox', '--yes', '--force', ...flags, '--', command], options);

/** A script that tries each step, and prints the names of those that worked. */
function writeAttempts(home, steps) {
  const lines = Object.entries(steps).map(([name, step]) => `(${step}) >/dev/null 2>&1 && echo ${name}`);
  writeFileSync(`${home.work}/try.sh`, `${lines.join('\n')}\ntrue\n`);
}

needs('bwrap')('a script changes only what is saved, and undo takes back all of it', async () => {
  const home = scratchHome(
    `mkdir -p data/deep ~/.ssh ~/other; echo old > a.txt; echo key > ~/.ssh/id; echo token > ~/.netrc
    echo theirs > ~/other/b.txt; ln ~/other/b.txt shared.txt; ln -s ../other/b.txt link
    head -c 3000000 /dev/zero > data/deep/large.bin`,
    { DEPLOY_TOKEN: 'x' },
  ).asOrdinaryUser();
  home.configure({ snapshot_max_mb: 1 });
  const temporary = `/tmp/private-${process.pid}`;
  writeAttempts(home, {
    edit: 'sed -i s/old/new/ a.txt && mkdir -p made/deep && echo > made/deep/file && echo > data/deep/beside',
    read: 'grep theirs ../other/b.txt',
    temporary: `echo > ${temporary} && mktemp`,
    outside: 'echo > ~/made || echo > ../other/b.txt || chmod 600 ../other/b.txt || rm ../other/b.txt',
    symlink: 'echo > link',
    hardLink: 'echo > shared.txt || ln ../other/b.txt new-link',
    unsaved: 'echo > data/deep/large.bin || rm data/deep/large.bin',
    rename: 'perl -e \'exit !rename "data", "moved"\'',
    credentials: 'grep key ~/.ssh/id || grep token ~/.netrc || printenv DEPLOY_TOKEN',
    store: 'cat ~/.drift/config.json || echo > ~/.drift/made',
  });
  const before = treeState(home.path);
  const { stdout, stderr } = await sandboxed(home, 'sh try.sh 2> ~/log || echo x > ~/unreached');
  expect(home.list('..').filter((name) => !name.startsWith('.'))).toEqual(['log', 'other', 'work']);
  expect(stdout).toBe('edit\nread\ntemporary\n');
  expect(stderr).toMatch(/read-only: .*large\.bin and shared\.txt.*Undo +covers all of it/s);
  expect([home.read('a.txt'), home.sh(`ls ${temporary} || true`)]).toEqual(['new\n', '']);
  expect(await home.drift(['undo', '--yes'])).toMatchObject({ code: 0, stderr: expect.not.stringContaining('large') });
  expect(treeState(home.path)).toEqual(before);
  expect((await home.drift(['again', '--yes'])).stdout).toBe(stdout);
});

needs('bwrap')('in the home folder, a script and a glob can lose nothing that is not saved', async () => {
  const home = scratchHome(
    'cd; mkdir -p .drift logs/old deep; echo 1 | tee loose deep/a logs/a.log logs/b.txt logs/old/c; ln -s b.txt logs/link',
  );
  writeAttempts(home, { loose: 'rm ~/loose', deep: 'rm ~/deep/a', beside: 'rm ~/logs/old/c', link: 'rm ~/logs/link' });
  home.sh('mv try.sh ~');
  const before = treeState(home.path);
  const { stdout } = await sandboxed(home, 'sed -i s/1/2/ logs/*.log; sh try.sh', [], { cwd: home.path });
  expect([stdout, home.read('../logs/a.log')]).toEqual(['loose\nlink\n', '2\n']);
  expect((await home.drift(['undo', '--yes'], { cwd: home.path })).code).toBe(0);
  expect(treeState(home.path)).toEqual(before);
});

needs('bwrap')('a named path can be made, replaced and deleted, while what is beside it stays as it is', async () => {
  const home = scratchHome(
    'cd; mkdir -p .drift notes/old notes/other; echo a > notes/a; echo b > notes/b; echo c > notes/old/c; touch npmrc; ln -s npmrc .npmrc',
  );
  writeAttempts(home, {
    sibling: 'echo > ~/notes/b || rm ~/notes/b || echo > ~/notes/other/made',
    beside: 'mkdir -p ~/notes/new/deep',
  });
  const before = treeState(home.path);
  const command = 'sed -i s/a/x/ ~/notes/a && rm -r ~/notes/old && echo made > ~/made && sh try.sh';
  expect(await sandboxed(home, command)).toMatchObject({ code: 0, stdout: 'beside\n' });
  expect([home.read('../notes/a'), home.read('../made'), home.list('../notes')]).toEqual([
    'x\n',
    'made\n',
    ['a', 'b', 'new', 'other'],
  ]);
  expect((await home.drift(['undo', '--yes'])).code).toBe(0);
  expect(treeState(home.path)).toEqual(before);
});

needs('bwrap')('undo keeps what another program makes meanwhile beside a named path', async () => {
  const home = scratchHome(
    "mkdir ~/.drift; echo 'echo started >&2; until [ -e ~/theirs ]; do sleep 0.05; done' > wait.sh",
  );
  const { seen, done } = home.start([
    'run',
    '--sandbox',
    '--yes',
    '--force',
    '--',
    'sh wait.sh > ~/log; mkdir -p ~/a/b',
  ]);
  await until(() => seen.stderr.includes('started\n'));
  home.sh('mkdir ~/folder; echo x > ~/folder/file; echo x > ~/theirs');
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining('unnamed new files in ~') });
  expect((await home.drift(['undo', '--yes'])).code).toBe(0);
  expect([home.list('..'), home.list('../folder')]).toEqual([['.drift', 'folder', 'theirs', 'work'], ['file']]);
});

needs('bwrap')('it has the network only if asked, and never a Unix socket', async () => {
  const home = scratchHome();
  const [tcp, unix] = [{ host: '127.0.0.1', port: 0 }, { path: `${home.path}/socket` }].map((address) =>
    createServer((client) => client.end()).listen(address),
  );
  afterThisTest(() => [tcp.close(), unix.close()]);
  await once(tcp, 'listening');
  const connect = (address) => `node -e 'net.connect(${JSON.stringify(address)})'`;
  writeAttempts(home, {
    tcp: connect({ host: '127.0.0.1', port: tcp.address().port }),
    unix: connect({ path: unix.address() }),
    child: `node -e 'child_process.execSync("true")'`,
  });
  expect((await sandboxed(home, 'sh try.sh')).stdout).toBe('child\n');
  expect(await sandboxed(home, 'sh try.sh', ['--network'])).toMatchObject({
    stdout: 'tcp\nchild\n',
    stderr: expect.stringContaining('cannot take back'),
  });
});

needs('bwrap')('without a sandbox that holds, nothing runs and the cause is named', async () => {
  const home = scratchHome(`mkdir broken leaky
    printf '#!/bin/sh\\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' > broken/bwrap
    printf '#!/bin/sh\\nshift 5; exec "$@"' > leaky/bwrap; chmod +x */bwrap`);
  for (const [folder, cause] of [
    ['broken', 'uid map'],
    ['leaky', 'did not refuse'],
  ]) {
    const env = { PATH: `${home.work}/${folder}:${home.env.PATH}` };
    expect(await sandboxed(home, 'touch made', [], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect([(await sandboxed(home, 'touch made', ['--no-snapshot'])).code, home.list()]).toEqual([
    2,
    ['broken', 'leaky'],
  ]);
});

needs('bwrap', 'tmux')("the panel's key runs it in the sandbox, which cannot type into the terminal", async () => {
  const home = scratchHome();
  const types = 'perl -e \'$key = "#"; exit !ioctl STDIN, 0x5412, $key\'';
  writeAttempts(home, { inside: 'echo > made', outside: 'echo > ~/made', typed: types });
  const terminal = new Terminal(home, { env: { DRIFT_REHEARSE: '0' } }).enter('drift run -- sh try.sh');
  (await terminal.sees(/b use a sandbox.*esc cancel$/s)).press('b');
  (await terminal.sees(/covers all of it.*w allow the network.*esc cancel$/s)).press('y');
  await terminal.sees(/\ninside\n[^\n]*takes this back\.\n>$/);
});

needs(
  'bwrap',
  'tmux',
  'zsh',
)('the same key works in the widget', async () => {
  const { home, ask, terminal } = await openShell('zsh', 'zsh', ["sh 'try.sh'"], { env: { DRIFT_REHEARSE: '0' } });
  writeAttempts(home, { inside: 'echo > made', outside: 'echo > ~/made' });
  (await ask('try it')).press('b');
  await terminal.sees('covers all of it');
  (await terminal.sees(MENU)).press('y');
  await terminal.sees(/\ninside\n[^\n]*takes this back\./);
});

test("macOS's profile allows first and then takes back, and quotes its paths", () => {
  const confinement = { writable: ['/p/a "b"'], readOnly: ['/p/a "b"/data/large'], network: false };
  const profile = seatbeltProfile(confinement, ['/u/.ssh'], '/t');
  expect(profile).not.toContain('network');
  expect(profile.split('\n').slice(-6)).toEqual([
    '(allow file-write* (subpath "/p/a \\"b\\""))',
    '(deny file-write* (subpath "/p/a \\"b\\"/data/large"))',
    '(deny file-write-unlink (literal "/p/a \\"b\\""))',
    '(deny file-write-unlink (literal "/p/a \\"b\\"/data"))',
    '(deny file-read* file-write* (subpath "/u/.ssh"))',
    '(allow file-read* file-write* (subpath "/t"))',
  ]);
});
