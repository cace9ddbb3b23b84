// Calls of an agent whose second hook comes late or never.
import { existsSync } from 'node:fs';
import { Agent } from '../support/agent.ts';
import { treeState } from '../support/home.ts';
import { plainHome, REPO, said, undo } from './support.ts';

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

test("a script's commit in a linked working tree goes back, and a commit in another stays", async () => {
  const home = plainHome(`${REPO}; mv ../work ../main; git -C ../main worktree add -qb topic ../work`);
  const tips = () => home.sh('git rev-parse topic; git status --short; git -C ../main log -1 --format=%s');
  const [agent, before] = [new Agent(home), tips()];
  await agent.run('./script', { really: 'echo x > a.txt; git commit -qam second' });
  expect([said(await undo(home)), tips()]).toEqual([expect.stringContaining('Undone'), before]);
  agent.turn = 'next';
  await agent.run('./script', { really: 'rm b.txt; git -C ../main commit -q --allow-empty -m theirs' });
  expect([(await undo(home)).code, tips()]).toEqual([0, before.replace('first', 'theirs')]);
});
