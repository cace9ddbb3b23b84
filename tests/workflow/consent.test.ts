// Nothing runs, and nothing is lost unannounced, without the word that it needs.
import { existsSync } from 'node:fs';
import { loadSettings } from '../../src/config/settings.ts';
import { planOf } from '../../src/core/plan.ts';
import { requireConsent } from '../../src/workflow/front.ts';
import { lossesOf } from '../../src/workflow/losses.ts';
import { byConsent } from '../../src/workflow/policy.ts';
import { prepare, previewed } from '../../src/workflow/prepare.ts';
import { assess } from '../../src/workflow/proposal.ts';
import { openRun } from '../../src/workflow/run/open.ts';
import { unattended } from '../../src/workflow/unattended.ts';
import { undoOrRedo } from '../../src/workflow/undo/undo.ts';
import { scratchHome } from '../support/fixtures.ts';

function sessionIn(setup, settings = {}) {
  const home = scratchHome(setup, { DRIFT_REHEARSE: '0' });
  process.env.DRIFT_HOME = home.store;
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: home.env, shell: 'bash' };
  const session = unattended({ settings: { ...loadSettings(), rehearse: false, ...settings }, world }, () => {});
  const answering = (answer) => ({
    ...session,
    consent: { yes: false, force: false },
    front: { ...session.front, interactive: true, confirm: async () => answer },
  });
  return { home, session, answering, propose: (command) => assess('test', planOf(command), session) };
}

test('--yes does not run a change that is doubted, a command that failed its trial, or one with an open question', async () => {
  const { session, propose } = sessionIn('');
  const doubts = [{ kind: 'too-wide' }];
  const outcome = (proposal, force = false) =>
    prepare({ proposal }, session, byConsent({ ...session, consent: { yes: true, force } })).then(
      ({ decision }) => decision.action,
      ({ message }) => message,
    );
  expect(await outcome({ ...propose('ls'), notes: { doubts } })).toBe('run');
  expect(await outcome({ ...propose('touch a'), notes: { doubts } })).toContain('has a doubt');
  expect(await outcome({ ...propose('touch a'), notes: { doubts } }, true)).toBe('run');
  expect(await outcome({ ...propose('ls'), notes: { doubts, hasFailed: true } })).toContain('failed');
  const asking = propose('touch a');
  asking.plan.clarification_needed = [{ question: 'Where?' }];
  expect(await outcome(asking, true)).toContain('Where?');
});

test('a yes that was given in a list covers only the files that it was shown', async () => {
  const { home, session, propose } = sessionIn('touch a.log');
  const policy = { forbids: () => undefined, isWatched: () => false, rule: () => 'ask' };
  const asked = [];
  const asking = {
    ...session,
    front: { ...session.front, decide: async (offer) => asked.push(offer) && { action: 'run' } },
  };
  await prepare({ proposal: propose('rm *.log') }, asking, policy);
  await prepare({ proposal: propose('rm *.log'), agreed: asked[0] }, asking, policy);
  expect(asked).toHaveLength(1);
  home.sh('touch b.log');
  await prepare({ proposal: propose('rm *.log'), agreed: asked[0] }, asking, policy);
  expect(asked).toHaveLength(2);
});

test('a no is a no: to a question, to a run whose files cannot be saved, and to undoing an older run', async () => {
  const { home, session, answering, propose } = sessionIn('echo a > a');
  await expect(requireConsent(answering(false), 'Go on?', 'Nothing was touched')).rejects.toThrow(
    'Nothing was touched',
  );

  home.sh('mkdir -p ~/.drift; touch ~/.drift/snapshots');
  const approval = { ...(await previewed(propose('rm a'), session, false)), decision: { action: 'run' } };
  await expect(openRun(approval, answering(false), { kind: 'drift' })).rejects.toThrow('nothing was run');
  expect((await openRun(approval, answering(true), { kind: 'drift' })).baseline).toBeUndefined();

  home.sh('rm ~/.drift/snapshots; touch b');
  await home.run('rm a');
  await home.drift(['run', '--yes', '--force', '--no-snapshot', '--', 'rm b']);
  const undo = (answer) => undoOrRedo({ direction: 'undo', id: undefined, only: [] }, answering(answer), () => {});
  await expect(undo(false)).rejects.toThrow('Nothing was touched');
  expect(existsSync(`${home.work}/a`)).toBe(false);
  await undo(true);
  expect(home.list()).toEqual(['a']);
});

test('a loss that undo cannot cover is told from the files that a command really reaches', async () => {
  const setup =
    'mkdir -p data new other; head -c 2000000 /dev/zero > data/big.bin; touch data/small.txt new/big.bin other/x';
  const { session, propose } = sessionIn(setup, { snapshot_max_mb: 1 });
  const loses = async (command) => {
    const offer = await previewed(propose(command), session, false);
    offer.impact.coverage.survey.gaps = [{ path: `${session.world.cwd}/data/big.bin`, why: 'too-large' }];
    return lossesOf(offer) !== undefined;
  };
  const losing = ['rm -r data', 'rm data/*.bin', 'rm data/"$name"', 'cp -r new/. data', 'echo > data/big.bin'];
  const keeping = ['rm data/*.txt', 'cp -r other/. data', 'mv data elsewhere', 'echo >> data/big.bin', 'rmdir data'];
  const found = [];
  for (const command of [...losing, ...keeping]) if (await loses(command)) found.push(command);
  expect(found).toEqual(losing);
});
