import { analyse } from '../../src/effects/analyse.ts';
import { isChange } from '../../src/effects/effects.ts';
import { reasonText } from '../../src/fronts/wording/reasons.ts';
import { replayer } from '../../src/preview/replay.ts';
import { isWatched } from '../../src/programs/guard/watched.ts';
import { gitAliases, readGitSettings } from '../../src/runner/git.ts';
import { check } from '../../src/safety/check.ts';
import { needs, scratchHome, WORLD } from '../support/fixtures.ts';

const REPOSITORY = 'git init -q -b main; mkdir src; echo 1 | tee a src/b; git add .; git commit -qm one; echo 2 > a';
const worldOf = (home) => ({ ...WORLD, cwd: home.work, home: home.path });
const concrete = (command, home) => analyse([command], { ...worldOf(home), replay: replayer(home.work) });
const changed = ({ files }, home) => files.filter(isChange).map(({ path }) => path?.replace(home.work, '.'));

needs('git')('an alias has the effects of what it stands for', () => {
  const home = scratchHome(`${REPOSITORY}
    git config --global alias.co checkout; git config alias.Drop 'co "--"'; git config --global alias.lg "log --format='%h %s'"
    git config --global alias.wipe '!f() { rm -r "$1"; }; f'; git config --global alias.loop loop; git config alias.bundle status`);
  const verdictOn = (command, rules = {}) => check([command], worldOf(home), rules).verdict;
  for (const command of ['git co -- a', 'git drop a', 'git -C src co -- b']) {
    expect(verdictOn(command)).toEqual(verdictOn('git checkout -- a'));
    expect(analyse([command], worldOf(home)).programs.some(isWatched)).toBe(true);
  }
  expect(concrete('git co -- a', home).gitSummary).toEqual(['The uncommitted changes to a are lost.']);
  expect(verdictOn('git lg -3').readOnly).toBe(true);
  // Shell text runs from the top of the repository.
  expect(changed(concrete('cd src && git wipe a', home), home)).toContain('./a');
  expect(verdictOn('git wipe ~').risk).toBe('blocked');
  expect(verdictOn('git co main', { block: ['git co'] }).risk).toBe('blocked');
  for (const command of ['git loop', 'git bundle', 'git -c alias.lg=gc lg'])
    expect([command, verdictOn(command)]).toMatchObject([command, { risk: 'medium' }]);
  const names = gitAliases(readGitSettings({ cwd: home.work, env: home.env })).keys();
  expect([...names].sort()).toEqual(['bundle', 'co', 'drop', 'lg', 'loop', 'wipe']);
});

needs('git')("a filter lowers the promise, and the user's own only where a file is given to it", () => {
  const home = scratchHome(`${REPOSITORY}; git config --global filter.big.clean 'tee ../blob'; touch x.bin`);
  expect(concrete('git add x.bin', home).unknowns).toEqual([]);
  home.sh("echo '*.bin filter=big' > .gitattributes");
  expect(concrete('git add x.bin', home).unknowns.map(reasonText)).toEqual(['git runs the filter big.']);
  expect(concrete('git branch topic', home).complete).toBe(true);
  home.sh('git config --global --remove-section filter.big; git config filter.big.smudge x');
  expect(concrete('git checkout .', home).complete).toBe(false);
});

needs('git')('the preview claims only what git will do', () => {
  const home = scratchHome(`${REPOSITORY}; git stash push -qm old; echo 3 > a; touch untracked.txt`);
  const summary = (command) => concrete(command, home).gitSummary.join(' ');
  expect(summary('git stash push -- a untracked.txt; git stash pop')).toMatch(
    /^git stash push will fail, because git does not track untracked\.txt\. No stash is made.*old/,
  );
  expect(() => home.sh('git stash push -- a untracked.txt')).toThrow();
  expect(home.sh('git stash list --format=%gs')).toBe('On main: old\n');
  expect(summary('git stash push -- a')).toBe('The uncommitted changes to a go into a new stash.');
  expect(summary('git commit -m x a untracked.txt')).toContain('will fail');
  expect(summary('git stash drop')).toContain('old');
  for (const command of ['git reset --soft HEAD~1', 'git reset HEAD a', 'git rm --cached a'])
    expect(changed(concrete(command, home), home)).toEqual(['./.git/objects', './.git']);
  for (const command of ['git reset --keep HEAD', 'git reset --soft $MODE', 'git restore --staged $X'])
    expect(changed(concrete(command, home), home)).toContain('.');
});

test('an amended commit is watched, and an ordinary one is not', () => {
  const calls = [
    ['commit', '--amend'],
    ['commit', '-m', 'x'],
  ].map((args) => ({ program: 'git', args }));
  expect(calls.map(isWatched)).toEqual([true, false]);
});

test('an operand that is known only at run time gets its worst reading', () => {
  const risks = (commands) => commands.map((command) => [command, check([command], WORLD).verdict.risk]);
  const worst = [
    'git checkout $(git diff --name-only)',
    'git diff --name-only | xargs git checkout',
    'git ls-files -m | while read f; do git checkout "$f"; done',
    'git checkout "$X"',
    'git checkout $(git rev-parse -- a)',
    'git reset $X',
    'git push origin "$X"',
    'apt remove $(cat list)',
    'dd if=a.iso of="$X"',
    'chmod -R $X .',
  ];
  const narrowed = [
    'git checkout "feature/$X"',
    'git checkout -b "$X"',
    'git checkout $(git describe --tags)',
    'git reset $(git merge-base main HEAD)',
    'git push -u origin $(git branch --show-current)',
    'git push origin "$(git rev-parse --abbrev-ref HEAD)"',
  ];
  expect(risks(worst)).toEqual(worst.map((command) => [command, 'high']));
  expect(risks(narrowed)).toEqual(narrowed.map((command) => [command, 'medium']));
});
