// A kill or a full disk at each write in turn, as an ordinary user.
import { copyFileSync } from 'node:fs';
import { scratchHome } from '../support/fixtures.ts';
import { ROOT, treeState } from '../support/home.ts';

const SETUP = 'mkdir -p d/e; echo 1 > d/e/f; echo 2 > g; echo 3 > h; ln h twin; ln -s g link; chmod 555 d/e';
const COMMAND = 'chmod u+w d/e; rm -r d link; echo flat > d; echo more >> h; mv g moved';

/** Calls `attempt` with each fault point in turn, until one is no longer reached. */
async function atEachPoint(fault, attempt) {
  let point = 1;
  for (let reached = true; reached; point++) {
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
  expect(point).toBeGreaterThan(2);
}

describe.each(['kill', 'full disk'])('%s', (fault) => {
  test('during snapshot and record', () => atEachPoint(fault, (home, faulty) => home.run(COMMAND, faulty)), 300_000);

  test(
    'during undo',
    () =>
      atEachPoint(fault, async (home, faulty) => {
        await home.run(COMMAND);
        return home.drift(['undo', '--yes'], faulty);
      }),
    300_000,
  );

  test(
    'during prune',
    () =>
      atEachPoint(fault, async (home, faulty) => {
        await home.run('echo x > ../other');
        const [{ id }] = await home.history();
        await home.run(COMMAND);
        return home.drift(['cleanup', id], faulty);
      }),
    300_000,
  );
});

test('a kill while the command runs is finished by the next call', async () => {
  const home = scratchHome(SETUP, { DRIFT_REHEARSE: '0' });
  const before = treeState(home.work);
  expect((await home.run(`${COMMAND}; kill -9 $PPID`)).signal).toBe('SIGKILL');
  expect((await home.drift(['undo', '--yes'])).stderr).toContain('interrupted');
  expect(treeState(home.work)).toEqual(before);
  expect(await home.history()).toMatchObject([{ executed: true, exit_code: null }]);
});
