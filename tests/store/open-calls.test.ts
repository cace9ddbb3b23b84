// Runs that are still open while others begin, or while something is undone: a call's second hook is late, or a job goes on.
import { existsSync } from 'node:fs';
import { Agent } from '../support/agent.ts';
import { treeState } from '../support/home.ts';
import { plainHome, said, undo } from './support.ts';

test('a second undo does not take the first for the work of a refused call', async () => {
  const home = plainHome();
  const [agent, before] = [new Agent(home), treeState(home.path)];
  await agent.run('rm -r src && mv a.txt c.txt');
  await agent.announce('./refused');
  expect((await undo(home)).code).toBe(0);
  await agent.endTurn();
  expect([(await undo(home)).code, treeState(home.path)]).toEqual([1, before]);
});

test('a call that never returns keeps its own changes, and none of the later calls', async () => {
  const home = plainHome();
  const [agent, before] = [new Agent(home), treeState(home.path)];
  await agent.announce('./script');
  home.sh('echo new > src/new; mv a.txt c.txt');
  await agent.run('rm -r src c.txt b.txt');
  await agent.endTurn();
  expect([(await undo(home)).code, treeState(home.path)]).toEqual([0, before]);
});

test('what an interrupted call deletes after the next one has moved it comes back', async () => {
  const home = plainHome();
  const agent = new Agent(home);
  await agent.announce('./script');
  await agent.run('mv a.txt c.txt');
  home.sh('rm c.txt');
  await undo(home, '--force');
  expect(home.read('a.txt')).toBe('one\n');
});

test("a call's temporary file does not come back through a call that ran beside it", async () => {
  const home = plainHome();
  const agent = new Agent(home);
  const first = await agent.announce('./build');
  home.sh('echo half > temporary');
  const second = await agent.announce('./test');
  home.sh('rm temporary; echo built > out');
  await second.end();
  await first.end();
  expect([(await undo(home)).code, existsSync(`${home.work}/temporary`)]).toEqual([0, false]);
});

const LARGE = 'head -c 400000 /dev/urandom | tee a.jpg > b.jpg';
const IN_BACKGROUND = { input: { run_in_background: true } };

test('large files come back, though their call outlasts its turn or an undo', async () => {
  const home = plainHome(LARGE);
  const [agent, before] = [new Agent(home), treeState(home.path)];
  const { end } = await agent.announce('rm a.jpg; sleep 20; rm b.jpg');
  home.sh('rm a.jpg');
  await undo(home);
  await agent.endTurn();
  home.sh('rm b.jpg');
  await end();
  expect([(await undo(home)).code, treeState(home.path)]).toEqual([0, before]);
});

test('a job is followed through a restore and through its own undo', async () => {
  const home = plainHome();
  const agent = new Agent(home);
  await agent.run('./job', { ...IN_BACKGROUND, really: 'rm a.txt' });
  await agent.endTurn();
  await home.drift(['restore', '--yes', 'a.txt']);
  await undo(home);
  await undo(home);
  home.sh('rm b.txt');
  await undo(home);
  expect([home.read('a.txt'), home.read('b.txt'), (await undo(home)).code]).toEqual(['one\n', 'two\n', 1]);
});

test("a job's move goes back, though a later call has deleted what it moved", async () => {
  const home = plainHome();
  const [agent, before] = [new Agent(home), treeState(home.path)];
  await agent.run('mv src new && sleep 9', { ...IN_BACKGROUND, really: ':' });
  home.sh('mv src new');
  await agent.run('rm -r new');
  expect([(await undo(home)).code, treeState(home.path)]).toEqual([0, before]);
});

test('what the person adds while a job is followed stays, in a restore and in an undo', async () => {
  const home = plainHome("echo 'echo x > src/main.js' > job");
  await home.run('sh job & wait');
  home.sh('echo mine > src/mine');
  await home.drift(['restore', '--yes', 'src']);
  expect(home.read('src/main.js')).toBe('main\n');
  await undo(home);
  await undo(home);
  expect([home.read('src/main.js'), home.read('src/mine')]).toEqual(['main\n', 'mine\n']);
});

test('a refused call stands in the way of no undo, no gzip and no cleanup', async () => {
  const home = plainHome(`${LARGE}; echo 'echo x > a.txt' > job; echo TOPSECRET > key`);
  const agent = new Agent(home);
  await agent.announce('./refused');
  await home.run('sh job');
  expect([(await undo(home)).code, home.read('a.txt')]).toEqual([0, 'one\n']);
  await agent.announce('rm a.jpg');
  await agent.run('gzip a.jpg');
  await home.drift(['cleanup', '--all', '--yes']);
  expect(home.sh(`grep -rl TOPSECRET ${home.store} || ls a.jpg*`)).toBe('a.jpg.gz\n');
});

test("a script's deletion is its own, though another run changed the file before", async () => {
  const home = plainHome();
  const { end } = await new Agent(home).announce('./clean');
  await home.run('echo more >> a.txt');
  home.sh('rm a.txt');
  await end();
  expect(said(await home.drift(['restore']))).toMatch(/a\.txt +\.\/clean/);
  await home.drift(['restore', '--yes', 'a.txt']);
  expect(home.read('a.txt')).toBe('one\nmore\n');
});
