// What others do meanwhile stays.
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { writersByLsof, writersOf } from '../../src/core/processes.ts';
import { afterThisTest, needs } from '../support/fixtures.ts';
import { until } from '../support/home.ts';
import { plainHome, said, undo } from './support.ts';

const WAIT = 'until [ -e ../go ]; do sleep 0.05; done';

function appender(home, name) {
  const child = spawn('sh', ['-c', `exec >> ${name}; while read -r line; do echo "$line"; done`], { cwd: home.work });
  afterThisTest(() => child.kill());
  return (line) => {
    child.stdin.write(`${line}\n`);
    return until(() => home.list().includes(name) && home.read(name).includes(line));
  };
}

test("a server's log is left alone and named, though it grew during a script", async () => {
  const home = plainHome(`echo 'touch built; ${WAIT}' > build.sh`);
  const log = appender(home, 'server.log');
  await log('before');
  const { done } = home.start(['run', '--yes', '--', 'sh build.sh']);
  await until(() => home.list().includes('built'));
  await log('during');
  home.sh('touch ../go');
  await done;
  expect(said(await undo(home))).toMatch(/server\.log \(sh \(pid \d+\) has it open for writing\).*Undone, except/);
  await log('after');
  expect([home.read('server.log'), home.list().includes('built')]).toEqual(['before\nduring\nafter\n', false]);
});

test('not even --force replaces a file that a process has opened for writing since', async () => {
  const home = plainHome();
  await home.run('echo run > a.txt');
  await appender(home, 'a.txt')('later');
  const result = await undo(home, '--force');
  expect([result.code, home.read('a.txt')]).toEqual([1, 'run\nlater\n']);
  expect(said(result)).toContain('has it open for writing');
});

needs('lsof')('lsof, which macOS uses, finds the same writers', () => {
  const home = plainHome();
  const paths = ['a.txt', 'b.txt', 'src/main.js'].map((name) => `${home.work}/${name}`);
  const files = [openSync(paths[0], 'a'), openSync(paths[1], 'r')];
  afterThisTest(() => files.map((file) => closeSync(file)));
  for (const found of [writersOf(paths), writersByLsof((path) => paths.includes(path))])
    expect([...found]).toEqual([[paths[0], { name: expect.stringContaining(`(pid ${process.pid})`), reads: false }]]);
});

test('the work of an overlapping run stays', async () => {
  const home = plainHome(`echo 'touch built; ${WAIT}' > build.sh`);
  const { done } = home.start(['run', '--yes', '--', 'sh build.sh']);
  await until(() => home.list().includes('built'));
  await home.run('rm a.txt; echo other > made');
  home.sh('touch ../go');
  await done;
  expect(said(await undo(home))).toMatch(/Left out a\.txt and made \(the run \w+ changed it\)/);
  expect(home.list()).toEqual(['b.txt', 'build.sh', 'made', 'src']);
  await undo(home);
  expect(home.list()).toEqual(['a.txt', 'b.txt', 'build.sh', 'src']);
});

test('a run stays open while its command outlives a killed Drift', async () => {
  const home = plainHome();
  const { child } = home.start(['run', '--yes', '--force', '--', `rm a.txt; ${WAIT}; rm b.txt`]);
  await until(() => !home.list().includes('a.txt'));
  await until(() => home.sh('cat ~/.drift/pending/runs/*.json').match(/"pid"/g).length > 1);
  child.kill('SIGKILL');
  await until(() => child.signalCode);
  expect(said(await undo(home))).toContain('it is still running');
  home.sh('touch ../go');
  await until(async () => (await undo(home)).code === 0);
  expect(home.list()).toEqual(['a.txt', 'b.txt', 'src']);
});

test('undo does not say "Undone" when what it should remove has been moved away', async () => {
  const home = plainHome();
  await home.run('cp src/main.js src/copy.js');
  home.sh('mv src lib');
  const result = await undo(home);
  expect([result.code, said(result).includes('Undone')]).toEqual([1, false]);
});
