// Globs and braces against the real shells, in several locales: undo's scope holds every name that a shell would give.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { defaultSettings } from '../../src/config/settings.ts';
import { planOf } from '../../src/core/plan.ts';
import { surveyed } from '../../src/store/snapshot/survey.ts';
import { impactNow } from '../../src/workflow/impact.ts';
import { assess } from '../../src/workflow/proposal.ts';
import { needs, scratchHome } from '../support/fixtures.ts';

const NAMES = [
  ...[
    'a',
    'b',
    'c',
    'B',
    'Z',
    't',
    'é',
    'É',
    'ß',
    '日',
    'e\u0301',
    '1',
    '2',
    '3',
    '01',
    '02',
    '_',
    '-',
    '^',
    '!',
    ']',
    '?',
    '*',
  ],
  ...[
    'ab',
    'aB',
    'a1',
    'aé',
    'éa',
    'été',
    'a.b',
    '.a',
    '.é',
    '[ab]',
    '[a]',
    '{1..3}',
    '{a..c..2}',
    '{a}',
    'a?',
    'd/a',
    'd/é',
    'd/.a',
  ],
];
const PIECES = [
  ...[
    'a',
    'é',
    '.',
    'd/',
    '*',
    '*',
    '?',
    '?',
    '[ab]',
    '[a]',
    '[a-c]',
    '[A-Z]',
    '[a-Z]',
    '[!a]',
    '[^a-c]',
    '[!0-9]',
    '[0-9]',
    '[é]',
    '[à-ü]',
  ],
  ...[
    '[]a]',
    '[a-]',
    '[[:alpha:]]',
    '[[:upper:]]',
    '[![:lower:]]',
    '[[:punct:]]',
    '[[:graph:]]',
    '[[=e=]]',
    '[[.a.]]',
    '[\\]]',
    '\\*',
    "'?'",
  ],
  ...[
    '{a,b}',
    '{a,}',
    '{a}',
    '{1..3}',
    '{01..02}',
    '{1..3..2}',
    '{a..c}',
    '{a..c..2}',
    '{Z..a}',
    '{é..ë}',
    '{a,{b,?}}',
    '{1..a}',
  ],
];
const LOCALES = ['C', 'C.UTF-8', 'en_US.UTF-8'];
/** Each prints a line for each name, and a word that it refuses prints none. Without that option, bash matches as 3.2 did. */
const SHELLS = [
  ['bash', 'bash', ''],
  ['bash', 'bash', 'shopt -u globasciiranges'],
  ['zsh', 'zsh', ''],
  ['fish', 'fish', ''],
  ['fish', 'fish4', ''],
] as const;

needs(
  'zsh',
  'fish',
  'fish4',
  'localedef',
)('what any shell takes a pattern for is saved', () => {
  const home = scratchHome('mkdir d ~/locales; localedef -i en_US -f UTF-8 ~/locales/en_US.UTF-8');
  for (const name of NAMES) writeFileSync(`${home.work}/${name}`, name);
  const several = fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 3 }).map((pieces) => pieces.join(''));
  const words = [
    ...new Set([...PIECES, ...fc.sample(several, { seed: 1, numRuns: Number(process.env.DRIFT_TEST_GLOBS ?? 150) })]),
  ];
  const settings = defaultSettings();
  const savedBy = (shell, word) => {
    const session = {
      settings,
      world: { cwd: home.work, home: home.path, driftHome: home.store, env: {}, shell },
    };
    const { survey } = impactNow(assess('', planOf(`rm -- ./${word}`), session), undefined, session).coverage;
    return new Set([...(survey ? surveyed(survey) : [])].map(({ path }) => path.slice(home.work.length + 1)));
  };
  const [missed, savedIn] = [[], {}];
  let compared = 0;
  for (const [shell, program, start] of SHELLS) {
    savedIn[shell] ??= words.map((word) => savedBy(shell, word));
    const saved = savedIn[shell];
    const lines = words.map(
      (word) => `echo @@; eval 'printf "%s\\n" ./${word.replaceAll("'", shell === 'fish' ? "\\'" : "'\\''")}'`,
    );
    for (const locale of LOCALES) {
      const env = { ...home.env, LC_ALL: locale, LOCPATH: `${home.path}/locales:/usr/lib/locale` };
      const { stdout } = spawnSync(program, ['-c', [start, ...lines].join('\n')], {
        cwd: home.work,
        env,
        encoding: 'utf8',
      });
      const answers = stdout.split('@@\n').slice(1);
      expect(answers).toHaveLength(words.length);
      for (const [index, answer] of answers.entries())
        for (const name of answer
          .split('\n')
          .map((line) => line.slice(2))
          .filter((name) => NAMES.includes(name))) {
          compared++;
          if (!saved[index].has(name)) missed.push(`${program} ${locale}: ${words[index]} gives ${name}`);
        }
    }
  }
  expect(missed).toEqual([]);
  expect(compared).toBeGreaterThan(2000);
});
