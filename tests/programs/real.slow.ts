import { chance } from '../support/chance.ts';
import { afterThisTest, needs } from '../support/fixtures.ts';
import { examples, Trials } from './real.ts';

const withSandbox = needs('bwrap', 'git', 'zip', 'sqlite3', 'pnmtojpeg');
const installed = examples().filter(({ program }) => program);

function furnished() {
  const trials = new Trials();
  afterThisTest(() => trials.home.remove());
  return trials;
}

withSandbox('every example runs, and changes only what its entry predicts', () => {
  const trials = furnished();
  const faults = installed.flatMap(({ command }) => {
    const { results, surprises, effects } = trials.hold([command]);
    const [{ status, stderr }] = results;
    return status === 0 && surprises.length === 0 && effects.complete ? [] : { command, status, stderr, surprises };
  });
  expect(faults).toEqual([]);
  expect(new Set(installed.map(({ entry }) => entry)).size).toBeGreaterThanOrEqual(150);
});

withSandbox('a sample of the options that are called harmless changes nothing', () => {
  const trials = furnished();
  const { pick } = chance(1);
  const variants = installed
    .map((example) => trials.harmlessVariants(example))
    .filter((commands) => commands.length > 0);
  const held = variants.map((commands) => trials.holdReaders([pick(commands), pick(commands), pick(commands)]));
  expect(held.flatMap(({ faults }) => faults)).toEqual([]);
  const succeeded = held.flatMap(({ results }) => results).filter(({ status }) => status === 0);
  expect(succeeded.length).toBeGreaterThan(variants.length * 1.5);
});

withSandbox('a change that was not predicted is noticed, and traced to its command', () => {
  const { faults } = furnished().holdReaders(['ls', `perl -e 'truncate "b.txt", 0'`, 'pwd']);
  expect(faults).toEqual([expect.stringMatching(/^perl .* changed \/work\/b\.txt$/)]);
});
