// Several working trees share one repository, and people and agents work in them at the same time.
import { Agent } from '../support/agent.ts';
import { plainHome, REPO, said, undo } from './support.ts';

const LINKED = `${REPO}; mv ../work ../main; git -C ../main worktree add -qb topic ../work`;
const COMMIT = 'echo x > a.txt; git commit -qam second';

test("a script's commit in a linked working tree goes back, and a commit in another stays", async () => {
  const home = plainHome(LINKED);
  const tips = () => home.sh('git rev-parse topic; git status --short; git -C ../main log -1 --format=%s');
  const [agent, before] = [new Agent(home), tips()];
  await agent.run('./script', { really: COMMIT });
  expect([said(await undo(home)), tips()]).toEqual([expect.stringContaining('Undone'), before]);
  agent.turn = 'next';
  await agent.run('./script', { really: 'rm b.txt; git -C ../main commit -q --allow-empty -m theirs' });
  expect([(await undo(home)).code, tips()]).toEqual([0, before.replace('first', 'theirs')]);
});

test.each([
  ['during the call', 'echo mine > b.txt; git commit -qam mine', ':', 'mine\n'],
  ['after it', ':', 'echo mine > b.txt; git commit -qam mine', 'mine\n'],
  ['with its objects', ':', 'git checkout -q topic -- a.txt', 'first\nM  a.txt\n'],
])('work in another tree %s stays whole', async (_, during, after, wanted) => {
  const home = plainHome(LINKED);
  const { end } = await new Agent(home).announce(COMMIT);
  home.sh(`(cd ../main; ${during}); ${COMMIT}`);
  await end();
  home.sh(`cd ../main; ${after}`);
  expect([(await undo(home)).code, home.sh('git log --format=%s')]).toEqual([0, 'first\n']);
  expect(home.sh('cd ../main; git fsck --no-dangling && git log -1 --format=%s; git status --short')).toBe(wanted);
});

test("a submodule's commit stays once its parent names it", async () => {
  const home = plainHome(
    `${REPO}; git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib sub; git commit -qm sub`,
  );
  await new Agent(home).run(`cd sub && ${COMMIT}`);
  home.sh('git commit -qam bump');
  expect(said(await undo(home))).toContain('the repository has moved on');
  expect(home.sh('git -C sub log -1 --format=%s')).toBe('second\n');
});

test("in a working tree inside another, undo takes that tree's turn", async () => {
  const home = plainHome(`${REPO}; git worktree add -qb topic trees/w`);
  const [inner, outer] = [new Agent({ drift: home.drift.bind(home), work: `${home.work}/trees/w` }), new Agent(home)];
  const { end } = await inner.announce('rm a.txt');
  home.sh('rm trees/w/a.txt');
  await end();
  outer.turn = 'other';
  await outer.run('rm b.txt');
  expect(said(await home.drift(['undo', '--yes'], { cwd: `${home.work}/trees/w` }))).toContain('+ a.txt');
});
