// Invented turns whose calls overlap, and whose second hooks may never come.
import { Agent } from '../../support/agent.ts';
import { chance } from '../../support/chance.ts';
import { scratchHome } from '../../support/fixtures.ts';
import { treeState } from '../../support/home.ts';

const NAMES = ['a', 'b', 'c', 'd/e', 'd/f'];
const SEEDS = Array.from({ length: Number(process.env.DRIFT_TEST_TURNS ?? 8) }, (_, index) => index + 1);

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
  const before = treeState(home.work);
  const agent = new Agent(home, dice.pick(['claude', 'codex', 'gemini']));
  await agent.send(agent.client === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit');
  let serial = 0;
  const calls = Array.from({ length: 3 }, (_, index) => {
    const steps = [inventStep(dice, serial++), inventStep(dice, serial++)];
    let end = async () => {};
    const announce = async () => {
      ({ end } = await agent.announce(dice.pick([steps.join('; '), `./script${index}`])));
    };
    return [
      announce,
      ...steps.map((step) => () => home.sh(`${step} || true`)),
      ...dice.pick([[() => end()], [() => end()], []]),
    ];
  });
  for (let left = calls; left.length > 0; left = left.filter((call) => call.length > 0))
    await dice.pick(left).shift()();
  if (dice.pick([true, false])) await agent.endTurn();
  const after = treeState(home.work);
  const undone = await home.drift(['undo', '--yes']);
  expect([undone.stderr, treeState(home.work)]).toEqual([expect.not.stringContaining('Conflict'), before]);
  await home.drift(['redo', '--yes']);
  expect(treeState(home.work)).toEqual(after);
});
