// What the guard makes of a line, once the shell has handed it over.
import { loadSettings } from '../../src/config/settings.ts';
import { analyse } from '../../src/effects/analyse.ts';
import { isChange } from '../../src/effects/effects.ts';
import { forShell } from '../../src/effects/shell/dialect.ts';
import { takeShellReport } from '../../src/fronts/widget/shell-report.ts';
import { readTypedLine } from '../../src/fronts/widget/typed/line.ts';
import { isWatched } from '../../src/programs/guard/watched.ts';
import { unattended } from '../../src/workflow/unattended.ts';
import { scratchHome, WORLD } from '../support/fixtures.ts';

const changed = (line, shell) =>
  analyse([line], { ...WORLD, shell })
    .files.filter(isChange)
    .map(({ path }) => path);

test("a word that the shell expands by a rule of its own is not read as bash's", () => {
  const words = [
    '$f:h',
    '"$f:r.txt"',
    '$f:gs/a/b/',
    '$f[1,5]',
    '"$f[1]"',
    '$~f',
    '$=f',
    '$^f',
    '$#f',
    '=f',
    '~o/a',
    '~2/a',
  ];
  for (const word of words) expect([word, changed(`f=a.md; rm ${word}`, 'zsh')]).toEqual([word, [undefined]]);
  expect(changed('set f a; rm $f[1]', 'fish')).toEqual([undefined]);
  expect(changed('set f a; rm $f', 'fish')).toEqual([`${WORLD.cwd}/a`]);
  const names = ['$f:h', '$f:h', 'a:h', 'a:1'].map((name) => `${WORLD.cwd}/${name}`);
  expect(changed(`f=a; rm '$f:h' "\\$f:h" $f\\:h $f:1`, 'zsh')).toEqual(names);
  expect(changed('f=a; rm $f:h', 'bash')).toEqual([`${WORLD.cwd}/a:h`]);
  expect(changed('cd project other && rm a', 'zsh')).toEqual(['/home/sam/other/a']);
  expect(changed('cd -2 && rm a', 'zsh')).toEqual([undefined]);
  expect(forShell('echo $f:h', { ...WORLD, shell: 'zsh' })).toBe("bash -c 'echo $f:h'");
});

test('a line that runs unseen code is saved, and a slip is not', () => {
  const home = scratchHome();
  home.sh('git init -q; touch a');
  const read = (line) => {
    const report = { ...takeShellReport('zsh'), line, builtins: ['r', 'fc'] };
    const world = { ...WORLD, cwd: home.work, home: home.path, shell: 'zsh', shellOptions: report.shellOptions };
    return readTypedLine(
      report,
      unattended({ settings: loadSettings(), world }, () => {}),
    );
  };
  const saves = (line) => {
    const { folders, skipsUnknownCode } = read(line)?.proposal.origin ?? {};
    return [line, skipsUnknownCode ? [] : folders];
  };
  for (const line of ['tidy-slip', 'git commit -m x', 'watch ls', 'sed -n 1p words', 'export PATH=bin', 'LC_ALL=C ls'])
    expect(saves(line)[1] ?? []).toEqual([]);
  home.sh('touch .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit');
  const lines = ['PATH=bin tidy-slip', 'export PATH=bin; tidy-slip', 'r a=b', 'fc -e -', 'git commit', 'watch ./x'];
  lines.push(
    'PATH=bin ls',
    'sed "$script" a',
    'awk "$program" a',
    'f() { :; }; f; rm "$1"',
    'rsync $(cat options) a b',
  );
  for (const line of lines) expect(saves(line)).toEqual([line, [home.work]]);
  expect(read('r a=b').tells.unseen).toBe(true);
  expect(read("sed 'p;w a' b").tells.overwritten).toBe(true);
});

test.each([
  ['sed --in-pl s/a/b/ f', true],
  ['sed --i s/a/b/ f', true],
  ['sort --out=f f', true],
  ['sed --qui p f', false],
  ['sort --rev f', false],
])('a shortened option counts as the whole one does: %s', (line, expected) => {
  expect(analyse([line], WORLD).programs.some(isWatched)).toBe(expected);
});
