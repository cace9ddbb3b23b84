// One `prepare` serves any policy.
import { writeFileSync } from 'node:fs';
import { loadSettings } from '../../src/config/settings.ts';
import { DriftError } from '../../src/core/errors.ts';
import { planOf } from '../../src/core/plan.ts';
import { prepare } from '../../src/workflow/prepare.ts';
import { assess } from '../../src/workflow/proposal.ts';
import { unattended } from '../../src/workflow/unattended.ts';
import { scratchHome } from '../support/fixtures.ts';

function setting(command, decide = () => ({ action: 'run' })) {
  const home = scratchHome('touch a.log');
  process.env.DRIFT_HOME = home.store;
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: home.env, shell: 'bash' };
  const [notices, asked] = [[], []];
  const quiet = unattended({ settings: { ...loadSettings(), rehearse: false }, world }, (text) => notices.push(text));
  const session = {
    ...quiet,
    front: { ...quiet.front, decide: async (offer) => asked.push(offer) && decide(home, asked.length) },
  };
  const proposal = assess('test', planOf(command), session);
  const under = (rule) => prepare({ proposal }, session, { forbids: () => undefined, isWatched: () => false, rule });
  return { home, proposal, notices, asked, under };
}

test('a policy can ask only where undo falls short, and the reading that it was given is the one that is run', async () => {
  const rule = ({ impact }) => (impact?.coverage.full === false ? 'ask' : 'run');
  const [covered, blind] = [setting('rm a.log'), setting('./unknown.sh')];
  expect((await covered.under(rule)).proposal).toBe(covered.proposal);
  await blind.under(rule);
  expect([covered.asked.length, blind.asked.length]).toEqual([0, 1]);
});

test("a policy's refusal is thrown and recorded, and what is only shown is not", async () => {
  const { home, under } = setting('rm a.log');
  expect(await under(() => 'show')).toBeUndefined();
  await expect(under(() => new DriftError('No.'))).rejects.toThrow('No.');
  expect(await home.history()).toMatchObject([{ executed: false }]);
});

test('a folder that keeps filling is asked about once more, and the snapshot is of what is there last', async () => {
  const fill = (home, round) => writeFileSync(`${home.work}/${round}.log`, '') ?? { action: 'run' };
  const { home, under, asked, notices } = setting('rm *.log', fill);
  const { impact } = await under(() => 'ask');
  expect([asked.length, notices]).toEqual([2, [expect.stringContaining('changed since you were asked')]]);
  expect(impact.concrete.effects.files.map(({ path }) => path)).toContain(`${home.work}/2.log`);
});
