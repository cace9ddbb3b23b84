// A repository goes back whole or not at all, and is spoken of in git's terms.
import { needs } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';
import { expectRoundTrip, plainHome, said, undo } from './support.ts';

const HISTORY = `git init -qb main; git add -A; git commit -qm first
git checkout -qb side; echo side > a.txt; git commit -qam 'on side'; git checkout -q main
echo main > a.txt; git commit -qam second`;
const SUBMODULE = 'git clone -q . ~/lib; git -c protocol.file.allow=always submodule add -q ~/lib sub';

for (const [setup, folder, command] of [
  ['git clone -q --bare . ~/bare.git', 'bare.git', 'git gc -q'],
  ['git worktree add -q ~/linked side', 'linked', 'git reset -q --hard HEAD~1'],
  [SUBMODULE, 'work/sub', 'git reset -q --hard HEAD~1'],
  ['git rebase side || true', 'work', 'git rebase --abort'],
])
  needs('git')(`after \`${setup}\`, \`${command}\` is undone exactly`, async () => {
    const home = plainHome(`${HISTORY}; ${setup}`).asOrdinaryUser();
    expect(await expectRoundTrip(home, command, { cwd: `${home.path}/${folder}` })).toBe(true);
  });

needs('git')('a rebase that was finished by hand is not half undone, even by force', async () => {
  const home = plainHome(HISTORY);
  const start = home.sh('git rev-parse --short=10 HEAD').trim();
  await home.run('git rebase side');
  home.sh('echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue');
  const finished = treeState(home.path);
  for (const flags of [[], ['--force']]) {
    const result = await undo(home, ...flags);
    expect([result.code, treeState(home.path)]).toEqual([1, finished]);
    expect(said(result)).toContain(`git reset --keep ${start}`);
  }
});

needs('git')(
  'an untouched node_modules is no reason for a warning, and one that is cleaned away comes back',
  async () => {
    const home = plainHome(`echo node_modules > .gitignore; ${HISTORY}; echo x > b.txt; echo x > loose
mkdir -p node_modules/m; (cd node_modules/m; seq 400 | xargs touch)`);
    home.configure({ snapshot_max_files: 300 });
    for (const command of ['git clean -fd', 'git commit -am next', 'git rebase side', 'git add -A && git commit -m x'])
      expect([command, said(await home.drift(['run', '--dry-run', '--', command]))]).toEqual([
        command,
        expect.stringContaining('covers all of it'),
      ]);
    home.configure({});
    expect(await expectRoundTrip(home, 'git clean -fdx')).toBe(true);
  },
);

for (const rehearses of ['0', '1'])
  needs('git', 'overlay')(
    `a preview speaks of commits, branches and stashes, with DRIFT_REHEARSE=${rehearses}`,
    async () => {
      const home = plainHome(
        `${HISTORY}; echo x > b.txt; git stash push -qm idea; echo dirty > b.txt; touch src/main.js`,
      );
      const before = treeState(home.path);
      for (const [command, words] of [
        ['git reset --hard HEAD~1', 'main loses 1 commit: "second". The uncommitted changes to b.txt are lost.'],
        ['git branch -D side', 'The branch side is deleted, with 1 commit that no other branch has: "on side".'],
        ['git stash drop', 'It drops 1 stash: "On main: idea".'],
      ])
        expect(
          said(await home.drift(['run', '--dry-run', '--', command], { env: { DRIFT_REHEARSE: rehearses } })),
        ).toContain(words);
      expect(treeState(home.path)).toEqual(before);
    },
  );
