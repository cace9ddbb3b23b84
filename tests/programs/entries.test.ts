import { analyse } from '../../src/effects/analyse.ts';
import { isChange, isReadOnly } from '../../src/effects/effects.ts';
import * as handlers from '../../src/effects/handlers/all.ts';
import { VERBS } from '../../src/fronts/cli/verb-table.ts';
import { reasonText } from '../../src/fronts/wording/reasons.ts';
import { readArguments } from '../../src/programs/arguments.ts';
import { entryFor } from '../../src/programs/facts.ts';
import { builtInNames } from '../../src/programs/format/built-in.ts';
import { validate } from '../../src/programs/format/validate.ts';
import { chance } from '../support/chance.ts';
import { WORLD } from '../support/fixtures.ts';

const NAMES = builtInNames();
const ENTRIES = NAMES.map(([name]) => entryFor(name));
const READERS = ENTRIES.flatMap((entry) => entry.examples.map((command) => ({ entry, command }))).filter(
  ({ command }) => isReadOnly(analyse([command], WORLD)),
);
const changed = (command, flavour) =>
  analyse([command], { ...WORLD, flavour })
    .files.filter(isChange)
    .map(({ path }) => path.replace(`${WORLD.cwd}/`, ''));

test('each program has one entry', () => {
  const names = NAMES.flat();
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test('each entry speaks only of what it declares, and every handler is in use', () => {
  for (const entry of ENTRIES) validate(entry, { text: '', place: entry.name });
  const called = ENTRIES.flatMap((entry) => [entry, ...entry.subcommands])
    .flatMap((part) => [...part.form('GNU').rules, ...part.form('BSD').rules])
    .flatMap(({ actions }) => actions)
    .flatMap(({ verb, words }) => (verb === 'code' ? words[0] : []));
  expect([...new Set(called)].sort()).toEqual(Object.keys(handlers).sort());
});

test('an option that the entry does not know is named, and nothing is proved', () => {
  // To echo and its like, such a word is text.
  const takesOptions = ({ entry }) => !['no-options', 'text-operands'].some((is) => entry.form('GNU').styles.has(is));
  const passed = READERS.filter(takesOptions).filter(({ command }) => {
    const { complete, unknowns } = analyse([command.replace(/^\S+/, '$& --frobnicate')], WORLD);
    return complete || !unknowns.map(reasonText).join().includes('--frobnicate');
  });
  expect(passed.map(({ command }) => command)).toEqual([]);
  expect(READERS.length).toBeGreaterThan(150);
});

test('a subcommand that the entry does not know is named, and nothing is proved', () => {
  const passed = ENTRIES.filter(({ subcommands }) => subcommands.length > 0).filter(({ name }) => {
    // yq's first word may be its expression, and Drift's a request.
    return name !== 'yq' && name !== 'drift' && analyse([`${name} frobnicate`], WORLD).complete;
  });
  expect(passed.map(({ name }) => name)).toEqual([]);
  expect(analyse(['git frobnicate'], WORLD).unknowns.map(reasonText)).toEqual([
    'git frobnicate is not a subcommand that Drift knows.',
  ]);
});

test('however options are spelled, bundled or placed, they are read alike', () => {
  const { pick, below } = chance(3);
  const read = (words) => {
    const reading = readArguments(entryFor('sort'), words, 'GNU');
    return [reading.has('-r'), reading.has('-u'), ...['KEYDEF', 'OUTPUT', 'FILE'].map((name) => reading.texts(name))];
  };
  for (let round = 0; round < 300; round++) {
    const output = pick(['out', '-r', '--', 'a=b']);
    const groups = [
      pick([['-ru'], ['-r', '--unique'], ['--rev', '-u']]),
      pick([['-k2'], ['-k', '2'], ['--key=2'], ['--key', '2'], ['-rk', '2']]),
      pick([[`-o${output}`], ['-o', output], [`--output=${output}`], ['--outp', output], [`-uo${output}`]]),
      ['in'],
    ];
    const words = [4, 3, 2, 1].flatMap((left) => groups.splice(below(left), 1).flat());
    expect([words, read(words)]).toEqual([words, [true, true, ['2'], [output], ['in']]]);
  }
});

test.each(['GNU', 'BSD'])("what either flavour writes is counted, on a machine with %s's tools", (flavour) => {
  expect(changed('sed -i -e s/a/b/ f', flavour)).toEqual(expect.arrayContaining(['f', 'f-e']));
  expect(changed('base64 -o out in', flavour)).toEqual(['out']);
  expect(changed("sed -i '' s/a/b/ f", flavour)).toEqual(['f']);
});

test('effects that are called complete name every file', () => {
  expect(changed('brotli -j a.txt', 'GNU')).toEqual(expect.arrayContaining(['a.txt', 'a.txt.br']));
  expect(changed('jpegoptim --dest=out a.jpg', 'GNU')).toEqual(['out']);
});

test("Drift's own entry knows each of its verbs and flags, and only those that show something are read-only", () => {
  const lines = VERBS.flatMap(({ name, flags }) => [
    `drift ${name}`,
    ...flags.map((flag) => `drift ${name} ${/--[\w-]+/.exec(flag.flags)[0]}${flag.flags.includes('<') ? ' x' : ''}`),
  ]);
  const changing = [
    'drift undo',
    'drift restore a --yes',
    'drift models test big',
    'drift run -- rm a',
    'drift tidy my files',
    'drift history of my downloads',
    'drift check my disk',
    'drift config set mcp_risk high',
    'drift history --forget abcd',
    'drift --host box history',
  ];
  const reading = ['drift history -l 5', 'drift check -- rm -r a', 'drift diff abcd', 'drift config get model'];
  const effectsOf = (line) => analyse([line], WORLD);
  // With no file and nothing unknown, a guard has nothing to save around it.
  const isSeenThrough = (line) => effectsOf(line).complete && effectsOf(line).files.length === 0;
  expect([...lines, ...changing, ...reading].filter((line) => !isSeenThrough(line))).toEqual([]);
  expect([...changing, ...reading].filter((line) => isReadOnly(effectsOf(line)))).toEqual(reading);
});
