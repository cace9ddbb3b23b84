// Invented turns whose calls overlap, and whose second hooks may never come.
import { Agent } from '../../support/agent.ts';
import { chance } from '../../support/chance.ts';
import { scratchHome } from '../../support/fixtures.ts';
import { treeState } from '../../support/home.ts';

const NAMES = ['a', 'b', 'c', 'd/e', 'd/f'];
const SEEDS = Array.from({ length: Number(process.env.DRIFT_TEST_TURNS ?? 8) }, (_, index) => index + 1);

const filesIn = (home) => Object.fromEntries(Object.entries(treeState(home.work)).filter(([name]) => name !== '/d'));

function inventStep({ pick }, serial) {
  const [one, other] = [pick(NAMES), pick(NAMES)];
  return pick([
    `echo ${serial} > ${one}`,
    `echo ${serial} >> ${one}`,
    `rm -f ${one}`,
    `mv ${one} ${other}`,
    `cp ${one} ${other}`,
    `chmod 600 ${one}`,
  ]);
}

test.each(SEEDS)('turn %i is undone and redone exactly', async (seed) => {
  const dice = chance(seed);
  const home = scratchHome('mkdir d; for f in a b d/e; do echo $f > $f; done');
  const before = filesIn(home);
  const agent = new Agent(home, dice.pick(['claude', 'codex', 'gemini']));
  await agent.send(agent.client === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit');
  let serial = 0;
  const seenByHooks = new Set<string>();
  const calls = Array.from({ length: 3 }, (_, index) => {
    const steps = [inventStep(dice, serial++), inventStep(dice, serial++)];
    let end = async () => {};
    const announce = async () => {
      for (const name of Object.keys(filesIn(home))) seenByHooks.add(name);
      ({ end } = await agent.announce(dice.pick([steps.join('; '), `./script${index}`])));
    };
    return [
      announce,
      ...steps.map((step) => () => home.sh(`${step} || true`)),
      ...dice.pick([[() => end()], [() => end()], []]),
    ];
  });
  // A file that one call made and removed while another began can come back.
  const passing = new Set();
  for (let left = calls; left.length > 0; left = left.filter((call) => call.length > 0)) {
    await dice.pick(left).shift()();
    for (const name of seenByHooks) if (!(name in before || name in filesIn(home))) passing.add(name);
  }
  if (dice.pick([true, false])) await agent.endTurn();
  const after = filesIn(home);
  const undone = await home.drift(['undo', '--yes']);
  const restored = Object.fromEntries(Object.entries(filesIn(home)).filter(([name]) => !passing.has(name)));
  expect([undone.stderr, restored]).toEqual([expect.not.stringContaining('Conflict'), before]);
  await home.drift(['redo', '--yes']);
  expect(filesIn(home)).toEqual(after);
});
