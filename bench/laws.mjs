// Holds undo to its laws on invented cases. A breach is shrunk and printed.
// Usage: node bench/laws.mjs [CASES] [FIRST_SEED] [preview | run | hooks | typed] [--without | --with] [--dist=FOLDER]
// `preview`, the default, is the path of `drift run`, and is tried with rehearsal and without. A guard never rehearses.
// --dist names another build for the other three. DRIFT_TEST_BSD names a folder of BSD's tools, to use in place of GNU's.
import { availableParallelism } from 'node:os';
import { seedsFrom, tryCases } from '../tests/store/laws/try-cases.mjs';

const BATCH = 50;
const args = process.argv.slice(2);
const [count = 5000, first = 0] = args.filter((word) => /^\d+$/.test(word)).map(Number);
const way = args.find((word) => /^[a-z]+$/.test(word)) ?? 'preview';
const dist = args.find((word) => word.startsWith('--dist='))?.slice('--dist='.length);
const modes = [!args.includes('--with') && 'without', !args.includes('--without') && way === 'preview' && 'with'];

for (const mode of modes.filter(Boolean)) {
  const counts = { cases: 0, breaches: 0 };
  const left = seedsFrom(first, count);
  const work = async () => {
    while (left.length > 0)
      for (const { marks, command, breach } of await tryCases(way, left.splice(0, BATCH), {
        rehearses: mode === 'with',
        dist,
      })) {
        for (const mark of ['cases', ...marks, ...(breach ? ['breaches'] : [])]) counts[mark] = (counts[mark] ?? 0) + 1;
        if (breach) console.log(JSON.stringify({ command, ...breach, steps: undefined }));
      }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  console.log(`${way}, ${mode} rehearsal:`, JSON.stringify(counts));
  if (way !== 'preview') continue;
  const rate = (among) => `${((100 * counts[`promised${among}`]) / counts[`known programs${among}`]).toFixed(1)}%`;
  console.log(`Of the cases that use only known programs, ${rate('')} got the full promise.`);
  console.log(`Without those that have a budget of a few kilobytes, ${rate(', usual budgets')} did.`);
}
