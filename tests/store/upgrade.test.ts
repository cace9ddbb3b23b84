// What an earlier release stored still opens. Each store is written by that release itself.
import { Agent } from '../support/agent.ts';
import { needs, scratchHome } from '../support/fixtures.ts';
import { ROOT, treeState } from '../support/home.ts';
import { plainHome, REPO, undo } from './support.ts';

/** Has the home use that release, and returns the function that upgrades it. */
function useRelease(home, commit) {
  const release = scratchHome(`git -c safe.directory='*' -C '${ROOT}' archive ${commit} | tar xf -
    ln -s '${ROOT}node_modules' .; node scripts/build.mjs`);
  const ours = home.entry;
  home.entry = `${release.work}/dist/drift.cjs`;
  return () => Object.assign(home, { entry: ours });
}

async function expectStages(home, stages, steps) {
  for (const [verb, stage] of steps) {
    const { code, stderr } = await home.drift([verb, '--yes']);
    expect([verb, stage, code && stderr, treeState(home.work)]).toEqual([verb, stage, 0, stages[stage]]);
  }
}

async function fourRuns(home) {
  const stages = [treeState(home.work)];
  for (const command of [
    'mv src lib; mv big large',
    'echo x >> b.txt; rm link',
    'git add -A; git commit -qm next',
    'rm -r lib',
  ]) {
    await home.run(command);
    stages.push(treeState(home.work));
  }
  return stages;
}

const FILES = `head -c 600000 /dev/urandom > big; ln b.txt twin; ln -s a.txt link; ${REPO}`;
const each = (verb, ...stages) => stages.map((stage) => [verb, stage]);

needs('git')('a store of format 1 is undone and redone exactly', async () => {
  const home = plainHome(FILES);
  const upgrade = useRelease(home, '603f264');
  const stages = await fourRuns(home);
  await undo(home);
  upgrade();
  await expectStages(home, stages, [...each('undo', 2, 1, 0), ...each('redo', 1, 2, 3, 4)]);
});

needs('git')('so is one of format 2 with an open turn, whose pending secrets go', async () => {
  const home = plainHome(FILES);
  const upgrade = useRelease(home, '93e7cb8');
  const stages = await fourRuns(home);
  const agent = new Agent(home);
  await agent.run('rm a.txt');
  await agent.run('./job', { input: { run_in_background: true }, really: ':' });
  const { end } = await agent.announce('API_TOKEN=hunter2hunter2 rm large');
  await agent.announce('API_TOKEN=hunter2hunter2 ./never-ends');
  home.sh('rm large; echo late > b.txt');
  expect(home.sh('grep -rl hunter2 ~/.drift')).toContain('pending');
  upgrade();
  await end();
  expect(home.sh('grep -rl hunter2 ~/.drift || true')).toBe('');
  stages.push(treeState(home.work));
  await expectStages(home, stages, [...each('undo', 4, 3, 2, 1, 0), ...each('redo', 1, 2, 3, 4, 5)]);
});
