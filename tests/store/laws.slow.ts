// The laws of undo, on invented cases. `node bench/laws.mjs` tries many more.
import { commitSeed } from '../support/chance.ts';
import { needs } from '../support/fixtures.ts';
import { seedsFrom, tryCases } from './laws/try-cases.mjs';

const PROGRAMS = ['git', 'rsync', 'zip', 'unzip', 'setfacl', 'getfattr'];
/** Each commit also tries some cases of its own. A breach names its seed, which `bench/laws.mjs` repeats. */
const COMMIT_SEED = commitSeed();

async function expectNoBreach(way, seeds, options, marksWanted = []) {
  const findings = await tryCases(way, seeds, options);
  expect(findings.filter(({ breach }) => breach)).toEqual([]);
  // No law may hold just because Drift promised nothing.
  for (const mark of marksWanted)
    expect([mark, findings.filter(({ marks }) => marks.includes(mark)).length > seeds.length / 5]).toEqual([
      mark,
      true,
    ]);
}

const some = (first, count) => [...seedsFrom(first, count), ...seedsFrom(COMMIT_SEED + first, Math.ceil(count / 10))];
const onceFailed = (...seeds) => seeds.map((seed) => `=${seed}`);
const MARKS = ['changed something', 'promised', 'whole preview', 'undone'];

needs(...PROGRAMS)('the laws hold without rehearsal', () =>
  expectNoBreach(
    'preview',
    [
      ...some(0, 50),
      75,
      103,
      239,
      434,
      509,
      ...onceFailed(544, 555, 606, 608, 1495, 1875, 1883, 1944, 2867, 3045, 3332, 4010),
    ],
    {},
    MARKS,
  ),
);
needs(...PROGRAMS, 'overlay')('the laws hold with rehearsal', () =>
  expectNoBreach('preview', [...some(80, 40), 214, 877, 966, ...onceFailed(35, 2578, 4664)], { rehearses: true }, [
    ...MARKS,
    'rehearsed',
  ]),
);
needs(...PROGRAMS)("the laws hold for an agent's turns", () =>
  expectNoBreach(
    'hooks',
    [
      ...some(0, 40),
      76,
      78,
      440,
      582,
      646,
      745,
      840,
      976,
      1218,
      1378,
      1436,
      2021,
      2160,
      2330,
      2532,
      2581,
      3316,
      3379,
      3469,
      3716,
      3880,
      4649,
      4651,
      10352,
    ],
    {},
    ['changed something', 'no gap told'],
  ),
);
needs(
  ...PROGRAMS,
  'tmux',
  'zsh',
  'fish',
)('the laws hold for typed lines', () =>
  expectNoBreach('typed', [...some(0, 9), 92], {}, ['changed something', 'no gap told']),
);
