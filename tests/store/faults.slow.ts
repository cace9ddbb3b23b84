// A kill or a full disk at one write after another, as an ordinary user. DRIFT_TEST_EVERY_FAULT=1 leaves out no write.
import { copyFileSync } from 'node:fs';
import { commitSeed } from '../support/chance.ts';
import { scratchHome } from '../support/fixtures.ts';
import { ROOT, treeState } from '../support/home.ts';

const SETUP = 'mkdir -p d/e; echo 1 > d/e/f; echo 2 > g; echo 3 > h; ln h twin; ln -s g link; chmod 555 d/e';
const COMMAND = 'chmod u+w d/e; rm -r d link; echo flat > d; echo more >> h; mv g moved';

/** Calls `attempt` with one fault point in every `stride`, until one is no longer reached. The commit picks the first. */
async function atPoints(fault, stride, attempt) {
  const step = process.env.DRIFT_TEST_EVERY_FAULT ? 1 : stride;
  let tries = 0;
  for (let point = 1 + (commitSeed() % step), reached = true; reached; point += step, tries++) {
    const home = scratchHome(SETUP, { DRIFT_REHEARSE: '0' });
    copyFileSync(`${ROOT}tests/support/faults.cjs`, `${home.path}/faults.cjs`);
    home.asOrdinaryUser();
    const before = treeState(home.work);
    const faulty = {
      env: { NODE_OPTIONS: `--require ${home.path}/faults.cjs`, FAULT: fault, FAULT_AT: String(point) },
    };
    reached = (await attempt(home, faulty)).stderr.includes('FAULT');
    const { stderr } = await home.drift(['undo', '--yes']);
    expect({ point, stderr, tree: treeState(home.work) }).toEqual({ point, stderr, tree: before });
    expect((await home.history()).filter((row) => row.executed).length).toBeLessThan(3);
  }
  expect(tries).toBeGreaterThan(1);
}

describe.each(['kill', 'full disk'])('%s', (fault) => {
  test('during snapshot and record', () => atPoints(fault, 6, (home, faulty) => home.run(COMMAND, faulty)));

  test('during undo', () =>
    atPoints(fault, 6, async (home, faulty) => {
      await home.run(COMMAND);
      return home.drift(['undo', '--yes'], faulty);
    }));

  test('during prune', () =>
    atPoints(fault, 3, async (home, faulty) => {
      await home.run('echo x > ../other');
      const [{ id }] = await home.history();
      await home.run(COMMAND);
      return home.drift(['cleanup', id], faulty);
    }));
});

test('a kill while the command runs is finished by the next call', async () => {
  const home = scratchHome(SETUP, { DRIFT_REHEARSE: '0' });
  const before = treeState(home.work);
  expect((await home.run(`${COMMAND}; kill -9 $PPID`)).signal).toBe('SIGKILL');
  expect((await home.drift(['undo', '--yes'])).stderr).toContain('interrupted');
  expect(treeState(home.work)).toEqual(before);
  expect(await home.history()).toMatchObject([{ executed: true, exit_code: null }]);
});
