// The three laws of undo, on invented cases. `node bench/laws.mjs` tries many more.
import { needs } from '../support/fixtures.ts';
import { tryCases } from './laws/try-cases.mjs';

const PROGRAMS = ['git', 'rsync', 'zip', 'unzip'];
const CASES = 80;

async function expectNoBreach(first, rehearses, marksWanted) {
  const findings = await tryCases(first, first + CASES, rehearses);
  expect(findings.filter(({ breach }) => breach)).toEqual([]);
  // No law may hold just because Drift promised nothing.
  for (const mark of marksWanted)
    expect([mark, findings.filter(({ marks }) => marks.includes(mark)).length > CASES / 4]).toEqual([mark, true]);
}

const MARKS = ['changed something', 'promised', 'whole preview', 'undone'];

needs(...PROGRAMS)('the laws hold without rehearsal', () => expectNoBreach(0, false, MARKS));

needs(...PROGRAMS, 'overlay')('the laws hold with rehearsal', () =>
  expectNoBreach(CASES, true, [...MARKS, 'rehearsed']),
);

needs(...PROGRAMS)(
  'links that a program follows or replaces, and globs after a removal, keep to the laws',
  async () => {
    const seeds = [544, 555, 606, 608, 1495, 1875, 1883, 1944, 2867, 3045, 3332, 4010];
    const findings = await Promise.all(seeds.map((seed) => tryCases(seed, seed + 1, false)));
    expect(findings.flat().filter(({ breach }) => breach)).toEqual([]);
  },
);

needs(...PROGRAMS, 'overlay')(
  'a folder that is copied into itself gets no whole preview from a rehearsal',
  async () => {
    const findings = await Promise.all([35, 2578, 4664].map((seed) => tryCases(seed, seed + 1, true)));
    expect(findings.flat().filter(({ breach }) => breach)).toEqual([]);
  },
);
