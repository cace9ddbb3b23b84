import { execFileSync } from 'node:child_process';
import { analyse } from '../../src/effects/analyse.ts';
import { isChange } from '../../src/effects/effects.ts';
import { fishAsBash } from '../../src/effects/shell/fish.ts';
import { commandLine } from '../../src/effects/shell/quote.ts';
import { joinSteps } from '../../src/effects/shell/syntax.ts';
import { replayer } from '../../src/preview/replay.ts';
import { chance } from '../support/chance.ts';
import { scratchHome, WORLD } from '../support/fixtures.ts';

const changes = (command, world) =>
  analyse([command], world)
    .files.filter(isChange)
    .map(
      ({ action, path, glob }) =>
        `${action} ${path?.replace(`${world.cwd}/`, '').replace(world.cwd, '.')}${glob ? ` ${glob}` : ''}`,
    );

test('effects say whether they are complete, use the network or read secrets', () => {
  const flags = (command) =>
    ['complete', 'network', 'readsSecrets'].filter((flag) => analyse([command], WORLD)[flag]).join();
  expect(
    ['rm a', './x', 'rm "$x"', 'curl example.com', 'cat .env', 'ls ~/.ssh', 'false && cd x; rm a'].map(flags),
  ).toEqual(['complete', '', '', 'complete,network', 'complete,readsSecrets', 'complete', '']);
});

test.each([
  ['touch a &', true],
  ['cat > a <<E\nx\nE\nsleep 1 &', true],
  ['(touch a &); wait', true],
  ['touch a & wait; touch b &', true],
  ["sh -c 'touch a &'", true],
  ['setsid touch a; wait', true],
  ['touch a & touch b & wait $!', true],
  ['touch a & wait $!', false],
  ['touch a & touch b & wait', false],
  ['sh -c \'echo "a & b" > c\'', false],
  ['echo $((6 & 3)) > a 2>&1', false],
  ["ssh host 'job &' > log", false],
])('`%s` leaves a job: %s', (command, expected) => {
  expect(analyse([command], WORLD).leavesJobs).toBe(expected);
});

test('effects say whether a program stops to ask', () => {
  const asking = ['rm -ri a', 'mv --interactive a b', 'find . -ok rm {} \\;', 'ls | xargs -n1 -p rm'];
  const others = ['rm -- -i', 'rm -i -f a', 'rm --interactive=never a', 'sed -i s/a/b/ c', 'ls | xargs mkdir -p'];
  expect([...asking, ...others].filter((command) => analyse([command], WORLD).asks)).toEqual(asking);
});

test.each([
  ['for f in *.txt; do mv "$f" "${f%.txt}.md"; done', ['move a b.txt', 'write a b.md']],
  ["find . -name '*.log' -print0 | xargs -0 rm", ['delete sub/deep/x.log']],
  ['rm "$(ls | head -n 1)"', ['delete a b.txt']],
  ['cp "a b.txt" sub', ['write sub/a b.txt']],
  ['echo x > link', ['write a b.txt']],
  ['rm link', ['delete link']],
  ['touch new.txt; rm *.txt', ['create new.txt', 'delete . *.txt']],
  ['tar czf b-$(date +%F).tgz sub', ['write . b-*.tgz']],
])('with the real files, `%s` changes %j', (command, expected) => {
  const { work: cwd } = scratchHome('mkdir -p sub/deep; touch "a b.txt" sub/deep/x.log; ln -s "a b.txt" link');
  expect(changes(command, { ...WORLD, cwd, replay: replayer(cwd) })).toEqual(expected);
});

test('where zsh recurses and bash does not, each gets its own reading', () => {
  const { work: cwd } = scratchHome('mkdir -p a/b; touch a/1.log a/b/2.log');
  const under = (shell) => changes('rm **/*.log', { ...WORLD, cwd, shell, replay: replayer(cwd) });
  expect([under('bash'), under('zsh')]).toEqual([['delete a/1.log'], ['delete . **/*.log']]);
});

test('quoted words come back whole, from bash and from the analysis', () => {
  const { pick, below } = chance(4);
  const words = Array.from({ length: 300 }, () =>
    Array.from({ length: below(8) }, () => pick([...' \'"\\$`*?[]{},~#!;&|<>()=\n\ta-é'])).join(''),
  );
  const line = commandLine(['printf', '%s\\0', ...words]);
  expect(execFileSync('bash', ['-c', line], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
  expect(analyse([line], WORLD).programs[0].args.slice(1)).toEqual(words);
});

test('joined steps stop at the first failure, whatever each looks like', () => {
  const line = joinSteps(['echo 1 # note', 'cat <<E\n2\nE', 'false', 'echo 3; echo 4', 'false || echo 5']);
  expect(scratchHome().sh(`${line}\ntrue`)).toBe('1\n2\n');
});

test.each([
  ['echo (date) | uniq; and rm a; or not true', 'echo $(date) | uniq && rm a || ! true'],
  [
    "for f in *.log\n  if test -s $f; rm $f; else; echo 'end (x)' end; end\nend",
    "for f in *.log; do if test -s $f; then rm $f; else :; echo 'end (x)' end; fi\ndone",
  ],
])("fish's %j is read as bash", (line, bash) => {
  expect(fishAsBash(line)).toBe(bash);
});

test("find -execdir works in each match's folder", () => {
  const home = scratchHome('mkdir -p d/e; touch a d/c d/e/c');
  const world = { ...WORLD, cwd: home.work, home: home.path };
  const real = { ...world, replay: replayer(home.work) };
  expect(changes('find d -name c -execdir cp c ../a \\;', real).sort()).toEqual(['write a', 'write d/a']);
  expect(changes('find d -name c -execdir rm {} +', real).sort()).toEqual(['delete d/c', 'delete d/e/c']);
  // With two actions, the matches are not looked up.
  const unlisted = 'find d -name c -execdir true \\; -execdir sh -c "cp c ../a" \\;';
  expect(changes(unlisted, real)).toEqual(expect.arrayContaining(['edit d', 'edit a']));
  expect(analyse([unlisted], real).complete).toBe(false);
});

test('a program that Drift does not know is given with its folder and its words', () => {
  const { opaque } = analyse(['cd /srv && OUT=/data env IN=~/in tidy --to=x "$Y"'], WORLD);
  expect(opaque.map(({ program, folder, words }) => [program, folder, words.map(({ text }) => text)])).toEqual([
    ['tidy', '/srv', ['--to=x', '\0', '/data', '/home/sam/in']],
  ]);
});
