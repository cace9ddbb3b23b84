import { check } from '../../src/safety/check.ts';
import { readerConcern } from '../../src/safety/exposure.ts';
import { scratchHome } from '../support/fixtures.ts';

const TREE = `mkdir -p src conf doors ../outside; echo a > src/a.js; echo K=1 > conf/.env; echo x > ../outside/x
  ln -s ../../outside doors/out; ln -s conf/.env plain.txt; git init -q; git add src; git commit -qm x`;

async function runsUnasked(commands, setup = '') {
  const home = scratchHome(`${TREE}\n${setup}`);
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: process.env, shell: 'bash' as const };
  const unasked = [];
  for (const command of commands) {
    const { verdict, effects } = check([command], world);
    if (verdict.readOnly && !(await readerConcern(effects, home.work, world))) unasked.push(command);
  }
  return unasked;
}

test('plain reading in the project runs unasked', async () => {
  const commands = [
    'ls -la',
    'cat src/a.js',
    'grep -rn a src',
    'wc -l src/*.js',
    'cd src && ls',
    'git status',
    'git log --oneline',
    'git diff',
    'git -C src show',
    'cd src && git log -p',
    'du -sh .',
    'df -h',
    'ps aux',
    "find src -name '*.js'",
    "sed -n '/a/p' src/a.js",
    "awk '{print $1}' src/a.js 2>/dev/null",
  ];
  expect(await runsUnasked(commands)).toEqual(commands);
});

test('nothing does in a shell whose settings an earlier command has changed, nor on a path that is not known', async () => {
  const home = scratchHome(`${TREE}; mkdir ../bin; touch ../bin/ls; chmod +x ../bin/ls`);
  const concern = async (command, changed = {}) => {
    const world = {
      cwd: home.work,
      home: home.path,
      driftHome: home.store,
      env: { ...process.env, ...changed },
      shell: 'bash',
    };
    return (await readerConcern(check([command], world).effects, home.work, world))?.kind;
  };
  expect(await concern('ls', { PATH: `${home.path}/bin:${process.env.PATH}` })).toBe('moved-program');
  expect(await concern('ls', { LD_PRELOAD: 'x.so' })).toBe('changed-variable');
  expect(await concern('cat -- "$file"')).toBe('unknown-values');
});

test('nothing that can reach a secret, another place or the network does', async () => {
  const commands = [
    'cat conf/.env',
    'cat plain.txt',
    'grep -r K .',
    'cat conf/.e*',
    'cat *',
    'find . -type f | xargs cat',
    ...['find -L .', 'du -aL .', 'ls -RL', 'tree -l'],
    'diff -r conf src',
    'cat ../outside/x',
    'cat doors/out/x',
    'cat doors/out/../outside/x',
    'cat doors/*/x',
    'grep -R x doors',
    'ls ~',
    'cd .. && ls',
    'cd',
    'echo /etc/*',
    'grep -f /etc/hosts src/a.js',
    "sed 'r ../outside/x' src/a.js",
    'awk \'{getline x < "y"}\' src/a.js',
    'git diff --no-index /etc/hosts src/a.js',
    'env',
    'printenv',
    'set',
    'echo $API_TOKEN',
    'echo "${A:-b}"',
    'cat "$(echo conf/.env)"',
    'cat "$(cat src/a.js)"',
    'echo $(cat src/a.js)',
    'cat <<< "$OTHER"',
    'cat <<< ${!name}',
    'echo $((API_TOKEN))',
    '((x = 1))',
    'git blame --contents=../outside/x src/a.js',
    'cd src; cat ../conf/.env',
    'pushd src',
    'cd src/missing; cat ../outside/x',
    'cd missing; cat < ../outside/x',
    'false && cd src; cat ../outside/x',
    'jq -n env',
    'ps eww',
    'git config -l',
    'export PATH=.',
    'A=1',
    'ls() { :; }',
    'curl https://example.com',
  ];
  expect(await runsUnasked(commands)).toEqual([]);
});

test("git's content is asked about where its history holds a secret file", async () => {
  const setup =
    'git add conf; git commit -qm y; git rm -rq conf; git commit -qm z; git remote add o https://me:pw@host.invalid/r';
  expect(
    await runsUnasked(
      [
        'git log -p',
        'git log -U1',
        'git log --binary',
        'git show HEAD~1',
        'cat .git/config',
        'git -C src show',
        'git log --oneline',
      ],
      setup,
    ),
  ).toEqual(['git log --oneline']);
});
