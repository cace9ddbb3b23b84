import { spawn } from 'node:child_process';
import { closeSync, constants, openSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { createServer } from 'node:net';
import { analyse } from '../../src/effects/analyse.ts';
import { rehearse } from '../../src/preview/rehearsal/rehearse.ts';
import { afterThisTest, fakeServer, homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

const TREE = 'mkdir -p logs/old; echo aaaa > a; echo bb > b; echo 1 > logs/1.log; echo 2 > logs/old/2.log';
const dryRun = async (home, command, options = {}) =>
  (await home.drift(['run', '--dry-run', '--', command], options)).stdout;
const withOverlay = needs('overlay');

for (const [kind, rehearses, check] of [
  ['reading the command', '0', test],
  ['a rehearsal', '1', withOverlay],
] as const) {
  for (const [command, expected] of [
    ["find . -name '*.log' -delete", /deletes 2 files \(4 B\).*- logs\/1\.log\s+- logs\/old\/2\.log/s],
    ['rm -r logs; echo x >> a; touch c', /deletes 2 files \(4 B\), changes 1, creates 1 /],
    ['mv a dest; mv b dest', /deletes 1 file \(5 B\), moves 1.*- a\s+> b → dest/s],
    ['mv a logs/1.log', /deletes 1 file \(2 B\), moves 1.*- logs\/1\.log \(overwritten\)\s+> a → logs\/1\.log/s],
    ['mv a logs/old/ && rm -rf logs', /deletes 3 files \(9 B\) .*- a\n/s],
    ['rm -f *a*a*a*a*a*a*b', /no file changes/],
    ['cp -R logs copy', /creates 2 files.*\+ copy\/old\/2\.log/s],
    ['for f in logs/*.log; do mv "$f" "${f%.log}.txt"; done', /> logs\/1\.log → logs\/1\.txt/],
    ['rm -f nothing', /no file changes/],
  ] as const) {
    check(`from ${kind}, as an ordinary user: ${command}`, async () => {
      const home = scratchHome(TREE, { DRIFT_REHEARSE: rehearses }).asOrdinaryUser();
      const before = treeState(home.path);
      const screen = await dryRun(home, command);
      expect(screen).toMatch(expected);
      expect(screen).toContain(kind === 'a rehearsal' ? '(rehearsed on' : `(from ${kind})`);
      expect(treeState(home.path)).toEqual(before);
    });
  }
}

test.each([
  ['ln -s logs/old lnk', 'rm -rf lnk/', /deletes 1 file .*- logs\/old\/2\.log\n +Risk/s],
  [
    'mkdir -p new/old; touch new/old/x',
    'mv logs/old new/; rm -rf logs/old',
    /- logs\/old\/2\.log.*mv will probably fail/s,
  ],
  ["mkdir '~'; touch '~/x'", "rm -r './~'", /- \.\/~\/x/],
])('after `%s`, reading `%s` tells what will really happen', async (setup, command, expected) => {
  expect(await dryRun(scratchHome(`${TREE}; ${setup}`, { DRIFT_REHEARSE: '0' }), command)).toMatch(expected);
});

test('a run from a folder that has been deleted says so', async () => {
  const before = ['sh', '-c', 'mkdir gone; cd gone; rmdir ../gone; exec "$@"', 'sh'];
  expect((await scratchHome().run('touch x', { before })).stderr).toContain('This folder has been deleted');
});

needs('tmux')('the diff is on a key, also without a rehearsal', async () => {
  const terminal = new Terminal(scratchHome(TREE, { DRIFT_REHEARSE: '0' })).enter(
    'drift run -- "sed -i.bak s/aa/X/ a"',
  );
  await (await terminal.sees('d diff')).press('d').sees('-aaaa\n+Xaa');
  expect(terminal.screen).toContain('+ a.bak');
});

test('what cannot be read from the command is incomplete, and other effects are named', async () => {
  const home = scratchHome('', { DRIFT_REHEARSE: '0' });
  expect(await dryRun(home, 'unheard-of')).toMatch(/Preview +incomplete.*outside this folder/s);
  expect(await dryRun(home, 'cp nothing there')).toMatch(/incomplete.*will probably fail/s);
  expect(await dryRun(home, '[ -f x ] && touch y')).toContain('depends on a test');
  expect(await dryRun(home, 'pkill nothing-has-this-name')).toContain('cannot take back changes to processes');
});

test('a preview takes nothing out of a FIFO', async () => {
  const home = scratchHome('mkfifo pipe', { DRIFT_REHEARSE: '0' });
  const pipe = openSync(`${home.work}/pipe`, constants.O_RDWR | constants.O_NONBLOCK);
  afterThisTest(() => closeSync(pipe));
  writeSync(pipe, 'data\n');
  await dryRun(home, 'head -n 1 pipe > a; head -n 1 < pipe > b');
  expect(readSync(pipe, Buffer.alloc(9))).toBe(5);
});

test("a model's dry_run and affected_files stay in the JSON, and nothing acts on them", async () => {
  const step = { command: 'rm a.txt', description: '', dry_run: 'cat ../other' };
  const { home } = await homeWithModel(JSON.stringify({ commands: [step], affected_files: ['../other'] }));
  writeFileSync(`${home.work}/a.txt`, 'a');
  writeFileSync(`${home.path}/other`, 'not for the screen');
  const options = { env: { DRIFT_REHEARSE: '0' } };
  expect((await home.drift(['--dry-run', 'x'], options)).stdout).not.toContain('not for the screen');
  expect(JSON.parse((await home.drift(['--json', 'x'], options)).stdout).plan).toMatchObject({
    commands: [step],
    affected_files: ['../other'],
  });
});

withOverlay('a rehearsal finds what an opaque program writes outside the folder, and undo restores it', async () => {
  const home = scratchHome('echo old > ~/.rc').asOrdinaryUser();
  const before = treeState(home.path);
  expect((await home.run(`node -e 'fs.appendFileSync(os.homedir() + "/.r" + "c", "new")'`)).stderr).toContain(
    '~ ~/.rc',
  );
  await home.drift(['undo', '--yes']);
  expect(treeState(home.path)).toEqual(before);
});

withOverlay('it works from / and from the home folder, and a failure is incomplete', async () => {
  const home = scratchHome(TREE);
  expect(await dryRun(home, `rm ${home.work}/a`, { cwd: '/' })).toMatch(/deletes 1 file.*rehearsed/);
  expect(await dryRun(home, 'rm work/a', { cwd: home.path })).toMatch(/deletes 1 file.*rehearsed/);
  expect(await dryRun(home, 'rm missing')).toMatch(/incomplete.*exit code 1.*missing/s);
});

describe('containment', () => {
  const trial = (home, command, timeMs = 20_000) => {
    const world = { cwd: home.work, home: home.path, driftHome: home.store, env: home.env, shell: 'bash' as const };
    return rehearse([command], analyse([command], world), world, timeMs);
  };

  withOverlay('no socket, FIFO or process of the test is reached', async () => {
    const home = scratchHome('mkfifo fifo ~/fifo');
    const outside = scratchHome('mkfifo fifo');
    const web = await fakeServer();
    let connections = 0;
    const socket = createServer(() => connections++).listen(`${outside.work}/socket`);
    const sleeper = spawn('sleep', ['600']);
    const fifos = [`${home.work}/fifo`, `${home.path}/fifo`, `${outside.work}/fifo`];
    const readers = fifos.map((path) => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
    afterThisTest(() => [socket.close(), sleeper.kill(), readers.map(closeSync)]);
    const { trial: ended } = await trial(
      home,
      `
      echo hi > /dev/tcp/${web.url.slice(7).replace(':', '/')}
      '${process.execPath}' -e 'net.connect("${outside.work}/socket").on("error", (error) => console.log(error.code))'
      for fifo in ${fifos.join(' ')}; do echo hi 1<> $fifo; done
      kill ${sleeper.pid}; echo hi > /dev/tty; echo done`,
    );
    expect(ended.stdout).toBe('ENETUNREACH\ndone\n');
    expect(ended.stderr).toMatch(/No such process.*\/dev\/tty/s);
    expect([
      connections,
      web.requests.length,
      sleeper.signalCode,
      ...readers.map((reader) => readSync(reader, Buffer.alloc(9))),
    ]).toEqual([0, 0, null, 0, 0, 0]);
  });

  withOverlay('credentials are masked', async () => {
    const home = scratchHome('mkdir ~/.ssh ~/.drift; echo PRIVATE | tee ~/.ssh/id ~/.netrc ~/.drift/config.json', {
      MY_TOKEN: 'PRIVATE',
    });
    const { trial: ended } = await trial(
      home,
      'cat ~/.ssh/id ~/.netrc ~/.drift/*; env; cat /proc/*/environ; echo done',
    );
    expect(ended.stdout).toContain('done');
    expect(ended.stdout).not.toContain('PRIVATE');
  });

  for (const [cap, command, timeMs] of [
    ['time', 'sleep 600', 300],
    ['processes', 'for i in $(seq 200); do sleep 600 & done; wait'],
    ['memory', `'${process.execPath}' -e 'a = Buffer.alloc(12e8, 1); setTimeout(() => a, 6e5)'`],
    ['No space', 'head -c 300000000 /dev/zero > big'],
  ] as const) {
    withOverlay(`the cap holds: ${cap}`, async () => {
      expect((await trial(scratchHome(), command, timeMs)).incomplete.flatMap(Object.values)).toContainEqual(
        expect.stringContaining(cap),
      );
    });
  }
});
