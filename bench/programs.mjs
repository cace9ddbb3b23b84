// Runs every entry's examples, and every read-only example with each harmless option, in a sandbox.
// Usage: node bench/programs.mjs [PROGRAM...]   It fails if a program changed something that its entry did not predict.
import { load } from './load.mjs';

const { examples, Trials } = await load('../tests/programs/real');
const REJECTED = /(invalid|unrecogni[sz]ed|unknown|illegal|unexpected) (option|switch|argument|predicate|flag)/i;

const wanted = process.argv.slice(2);
const all = examples().filter(({ entry }) => wanted.length === 0 || wanted.includes(entry.name));
const missing = new Set(all.filter(({ program }) => !program).map(({ entry }) => entry.package ?? entry.name));
const trials = new Trials();
const [ran, withOptions, faults] = [[], [], []];

for (const example of all.filter(({ program }) => program)) {
  const { results, surprises } = trials.hold([example.command]);
  const [{ status, stderr }] = results;
  if (status === 0) ran.push(example.entry.name);
  else faults.push(`${example.command} failed with ${status}: ${stderr.trim().split('\n')[0]}`);
  if (surprises.length > 0) faults.push(`${example.command} changed ${surprises.join(', ')}`);
  const variants = trials.harmlessVariants(example);
  if (variants.length === 0) continue;
  const held = trials.holdReaders(variants);
  withOptions.push(...held.results);
  faults.push(...held.faults);
}
trials.home.remove();

const rejected = withOptions.filter(({ stderr }) => REJECTED.test(stderr));
console.log(`The programs of ${new Set(ran).size} entries ran ${ran.length} examples.`);
console.log(
  `Of ${withOptions.length} runs with a harmless option, ${withOptions.filter(({ status }) => status === 0).length} succeeded. In ${rejected.length}, this machine's version of the program lacks the option.`,
);
if (wanted.length > 0) for (const { command } of rejected) console.log(`    ${command}`);
if (missing.size > 0) console.log(`These are not installed: ${[...missing].join(' ')}`);
console.log([`${faults.length} faults`, ...faults].join('\n    '));
process.exitCode = faults.length > 0 ? 1 : 0;
