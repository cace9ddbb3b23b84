// Holds undo to its three laws on invented cases, each with rehearsal and without. A breach is shrunk and printed.
// Usage: node bench/laws.mjs [CASES] [FIRST_SEED] [--without | --with]
// DRIFT_TEST_BSD names a folder of BSD's tools, which are then used in place of GNU's.
import { availableParallelism } from 'node:os';
import { tryCases } from '../tests/store/laws/try-cases.mjs';

const BATCH = 50;

const args = process.argv.slice(2);
const [count = 5000, first = 0] = args.filter((word) => /^\d+$/.test(word)).map(Number);

for (const [rehearses, skip] of [
  [false, '--with'],
  [true, '--without'],
]) {
  if (args.includes(skip)) continue;
  const counts = { cases: 0, breaches: 0 };
  let next = first;
  const work = async () => {
    while (next < first + count) {
      const start = next;
      next = Math.min(next + BATCH, first + count);
      for (const { marks, command, breach } of await tryCases(start, next, rehearses)) {
        for (const mark of ['cases', ...marks, ...(breach ? ['breaches'] : [])]) counts[mark] = (counts[mark] ?? 0) + 1;
        if (breach) console.log(JSON.stringify({ command, ...breach, steps: undefined }));
      }
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(`${rehearses ? 'With' : 'Without'} rehearsal:`, JSON.stringify(counts));
  const rate = (among) => `${((100 * counts[`promised${among}`]) / counts[`known programs${among}`]).toFixed(1)}%`;
  console.log(`Of the cases that use only known programs, ${rate('')} got the full promise.`);
  console.log(`Without those that have a budget of a few kilobytes, ${rate(', usual budgets')} did.`);
}
