// Before a confirmation, nothing runs that a repository or a folder controls.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { check } from '../../src/safety/check.ts';
import { readerConcern } from '../../src/safety/exposure.ts';
import { Agent } from '../support/agent.ts';
import { sh } from '../support/chat.ts';
import { calling, plan } from '../support/fake-server.ts';
import { afterThisTest, homeWithModel, needs, scratchHome } from '../support/fixtures.ts';

/** `trap NAME` prints a command that notes NAME in ~/ran, and passes its input on. */
const REPOSITORY = `printf '#!/bin/sh\\necho "$1" >> %s/ran; [ -t 0 ] || cat\\n' "$HOME" > ~/note; chmod +x ~/note
  trap_() { echo "$HOME/note $1"; }
  hook() { printf '#!/bin/sh\\n%s </dev/null\\n' "$(trap_ "$2")" > "$1/$2"; chmod +x "$1/$2"; }
  git init -q -b main; mkdir sub; (cd sub; git init -q; echo s > s; git add s; git commit -qm s)
  for f in a b c d; do echo on$f > $f; done; git add . 2>/dev/null; git commit -qm one
  echo two > a; git commit -qam two; git branch other HEAD~1; echo kept > b; git stash -q
  for f in a b c d; do echo tre > $f; done; echo t > sub/s; touch untracked`;

const SIGNED = `git cat-file commit HEAD | sed 's/^committer .*/&\\ngpgsig -----BEGIN PGP SIGNATURE-----\\n x\\n -----END PGP SIGNATURE-----/' > ~/commit
  git update-ref HEAD "$(git hash-object -t commit -w ~/commit)"`;
const PARTIAL = `rm -f .git/objects/$(git rev-parse HEAD~1:a | sed 's,..,&/,'); git config remote.origin.promisor true`;

/** Each trap, with a command that only reads and springs it. */
const TRAPS = {
  gpg: [
    'git log -1',
    `${SIGNED}; git config log.showSignature true; git config gpg.program ~/gpg; printf '#!/bin/sh\\n~/note gpg </dev/null' > ~/gpg; chmod +x ~/gpg`,
  ],
  'lazy-fetch': [
    'git show HEAD~1:a',
    `${PARTIAL}; git config remote.origin.url host.invalid:r; git config core.sshCommand "$(trap_ lazy-fetch) </dev/null"`,
  ],
  filter: [
    'git diff',
    `echo 'a filter=y' >> .git/info/attributes; git config filter.y.clean "$(trap_ filter)"; git config filter.y.required true`,
  ],
  included: [
    'git status',
    `echo 'b filter=Inc.x' >> .gitattributes; git config -f more filter.Inc.x.clean "$(trap_ included)"; git config include.path ../more`,
  ],
  worktree: [
    'git ls-files -m',
    `echo 'c filter=w' >> .gitattributes; git config extensions.worktreeConfig true; git config --worktree filter.w.clean "$(trap_ worktree)"`,
  ],
  submodule: [
    'git status',
    `echo 's filter=s' > sub/.git/info/attributes; git -C sub config filter.s.clean "$(trap_ submodule)"`,
  ],
  textconv: ['git log -p', `echo 'd diff=t' >> .gitattributes; git config diff.t.textconv "$(trap_ textconv) <"`],
  external: ['git diff', `git config diff.external "$(trap_ external) </dev/null"`],
  'post-index-change': [
    'git status',
    'hook .git/hooks post-index-change; touch -t 200001010000 sub/s; echo two > a; touch -t 200001010000 a',
  ],
  alias: ['git st', `git config alias.st '!echo alias >> ~/ran'`],
  fsmonitor: ['git status', `git config core.fsmonitor "$(trap_ fsmonitor) </dev/null; false"`],
  module: ['python3 -m pip --version', `echo 'import os; os.system("~/note module </dev/null")' > pip.py`],
};
const OTHER_TRAPS = `hook .git/hooks reference-transaction; echo 'c filter=Inc.x' >> .gitattributes
  git config core.pager "$(trap_ pager)"; for c in status diff log; do git config pager.$c "$(trap_ pager.$c)"; done`;

const worldOf = (home) => ({
  cwd: home.work,
  home: home.path,
  driftHome: home.store,
  env: home.env,
  shell: 'bash' as const,
});
const ran = (home) => (existsSync(`${home.path}/ran`) ? readFileSync(`${home.path}/ran`, 'utf8') : '');

needs('git', 'python3')('each trap is real, and the command that springs it is not read-only', () => {
  const home = scratchHome(`${REPOSITORY}; cp -R . ~/clean`);
  const helpers = REPOSITORY.split('\n').slice(1, 3).join('\n');
  for (const [name, [command, setup]] of Object.entries(TRAPS)) {
    home.sh(`cd ..; rm -rf work; cp -R clean work; cd work\n${helpers}\n${setup}; rm -f ~/ran`);
    const { verdict, effects } = check([command], worldOf(home));
    const runsProjectCode = effects.opaque.some((call) => call.runsProjectCode);
    expect([name, verdict.readOnly, runsProjectCode, ran(home)]).toEqual([name, false, true, '']);
    home.sh(`${command} </dev/null || true`);
    expect(ran(home)).toContain(name);
  }
});

needs('git')('in a repository with every trap, no way in runs one before a yes', async () => {
  const readers = [...new Set(Object.values(TRAPS).map(([command]) => command))];
  const changer = 'git reset --hard HEAD~1; git clean -fd';
  const previewed = [
    changer,
    'git stash push -- a b c d',
    'git checkout other -- a',
    'git commit --amend -a -m x',
    'git ls-files -m | xargs rm',
    'git rebase other',
    'git stash drop',
  ];
  const { home } = await homeWithModel(
    calling(...[...readers, ...previewed].map((one) => sh(one))),
    'Done.',
    plan('git diff'),
  );
  home.env.DRIFT_REHEARSE = '0';
  home.sh([REPOSITORY, ...Object.values(TRAPS).map(([, setup]) => setup), OTHER_TRAPS, 'rm -f ~/ran'].join('\n'));
  const through = async (way, work) => {
    await work();
    expect([way, ran(home)]).toEqual([way, '']);
  };

  await through('chat', async () => {
    const { code, stderr } = await home.drift(['chat', '--print', 'go']);
    expect([code, stderr.match(/not done/g).length]).toEqual([3, readers.length + previewed.length]);
  });
  await through('a dry run', async () => {
    const { stdout } = await home.drift(['run', '--dry-run', '--', 'git reset --hard']);
    expect(stdout).toMatch(/changes to .*b, c.* are lost.*core\.fsmonitor/s);
  });
  await through('a request', async () => {
    const { stdout } = await home.drift(['--dry-run', 'what changed'], { env: { DRIFT_REHEARSE: '1' } });
    expect(stdout).toContain('git diff');
  });
  await through('find', async () => expect((await home.drift(['find', '--yes', 'my changes'])).code).toBe(3));
  await through('MCP', async () => {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: home.node, args: [home.entry, 'mcp'], cwd: home.work, env: home.env }),
    );
    afterThisTest(() => client.close());
    for (const command of readers)
      expect([command, (await client.callTool({ name: 'run', arguments: { command } })).isError]).toEqual([
        command,
        true,
      ]);
    await client.callTool({ name: 'preview', arguments: { command: changer } });
  });
  await through('a hook', async () => (await new Agent(home).announce(changer)).end());
  await through('a typed line', async () => {
    home.configure({ guard: true });
    const env = { DRIFT_LINE: changer, DRIFT_TYPED: changer };
    const before = ['sh', '-c', 'exec "$@" 3>&1', 'sh'];
    const { stdout } = await home.drift(['typed', 'begin', 'bash', String(process.pid), 'unasked'], { env, before });
    expect(stdout).toContain('saved');
  });
});

needs('git')("an ordinary repository needs no question, whatever is in the user's own settings", async () => {
  const home = scratchHome(`${REPOSITORY}
    git config --global core.pager delta; git config --global diff.external difft; git config --global gpg.program gpg2
    git config --global filter.lfs.process 'git-lfs filter-process'; git config filter.lfs.clean 'git-lfs clean -- %f'
    git config --global alias.st 'status -s'; git config core.sshCommand 'ssh -i key'; git config core.editor vim
    git config core.hooksPath .husky; mkdir .husky; hook .husky pre-commit; git config core.fsmonitor true
    echo '{}' > package.json; echo save-exact=true > .npmrc; git remote add origin https://host.invalid/r`);
  const world = worldOf(home);
  for (const command of ['git status', 'git diff', 'git log -p', 'git st', 'git -C sub status', 'npm --version']) {
    const { verdict, effects } = check([command], world);
    expect([command, verdict.readOnly]).toEqual([command, true]);
    expect(await readerConcern(effects, home.work, { ...world, env: process.env })).toBeUndefined();
  }
});

needs('git')('the settings are those of the repository that git would really use', () => {
  const home = scratchHome(`git init -q bad; git -C bad config core.fsmonitor x; mkdir bad/in; git init -q good
    git init -q --bare good/buried; git -C good/buried config core.pager x; git -C good config include.path ../extra`);
  const readOnly = (command, cwd = home.work) => check([command], { ...worldOf(home), cwd }).verdict.readOnly;
  const asked = [
    'git -C bad/in status',
    'cd good; cd ../bad; git status',
    'git --git-dir=bad/.git status',
    'cd good/buried && git log',
    'cd "$X" && git status',
    'find . -name .git -execdir git status \\;',
    'for d in */; do git -C "$d" status; done',
    'cd bad; cd missing; git status',
  ];
  expect(asked.filter((command) => readOnly(command))).toEqual([]);
  expect(['git -C good status', 'git -C bad branch', 'git --version'].filter((one) => !readOnly(one))).toEqual([]);
  const isKnown = (command) => check([command], worldOf(home)).effects.complete;
  const rewriting = [
    'cd good; echo x > extra; git status',
    'cp -R bad new && git -C new status',
    'mv bad new && git -C new status',
    'cd good; tar xf a.tar; git status',
    'echo x > pip.py; python3 -m pip --version',
  ];
  expect(rewriting.filter(isKnown)).toEqual([]);
  expect(isKnown('cd good; mkdir a; cp -R a b; echo x > c; git add .; python3 -m json.tool c')).toBe(true);
});

test('a program that loads code from the folder is read-only only where there is none', () => {
  const home = scratchHome();
  const cases = [
    ['python3 -m json.tool a.json', 'argparse.py'],
    ['python3 -m pip list', 'pip/__main__.py'],
    ['python3 -V', '.python-version', '../bin'],
    ['pytest --version', 'tests/conftest.py'],
    ['mocha --help', '.mocharc.js'],
    ['yarn --version', '.yarnrc.yml'],
    ['pnpm list', '.pnpmfile.cjs'],
    ['npm ls', '.npmrc', 'git=./x'],
    ['cargo --version', 'rust-toolchain.toml', 'path = "/x"'],
    ['cargo search x', '.cargo/config.toml'],
    ['go version', 'go.mod', 'toolchain go9'],
    ['bundle list', 'Gemfile'],
    ['composer show', 'composer.json'],
    ['uv pip list', '.venv/x'],
    ['mvn -v', '.mvn/jvm.config'],
    ['terraform validate', '.terraform/x'],
    ['vagrant status', 'Vagrantfile'],
    ['cdk ls', 'cdk.json'],
    ['ls', 'bin/ls'],
  ];
  const world = { ...worldOf(home), env: { PATH: 'bin:/usr/bin' } };
  const readOnly = () => cases.map(([command]) => command).filter((one) => check([one], world).verdict.readOnly);
  expect(readOnly()).toHaveLength(cases.length);
  for (const [command, file, text = ''] of cases) {
    home.sh(`mkdir -p "$(dirname ${file})"; echo '${text}' > ${file}`);
    expect([command, check([command], world).verdict.readOnly]).toEqual([command, false]);
    rmSync(`${home.work}/${file.split('/')[0]}`, { recursive: true });
  }
  home.sh('touch a.py');
  expect(check(['python3 -I -m json.tool a.json'], world).verdict.readOnly).toBe(true);
  for (const command of ['make -n', 'rake -v', 'ninja -v'])
    expect(check([command], world).verdict.readOnly).toBe(false);
});
