import { execFileSync } from 'node:child_process';
import { lstatSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { VERBS } from '../../src/fronts/cli/verb-table.ts';
import { rcFiles } from '../../src/setup/shell/rc-file.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

const install = (home, flags = '--no-model') => home.sh(`sh '${ROOT}install.sh' ${flags} 2>&1`);
const drift = (home, args) => home.sh(`~/.local/bin/drift ${args} 2>&1`);

test('installed twice and uninstalled, a linked rc file has one block and then is as it was', () => {
  const home = scratchHome("printf 'caf\\351\\r\\nno final newline' > rc; ln -s work/rc ~/.bashrc", {
    SHELL: '/bin/bash',
  });
  const original = readFileSync(`${home.work}/rc`);
  install(home);
  home.sh('echo stale > ~/.drift/drift.bash');
  install(home);
  expect(home.read('rc').match(/>>> drift/g)).toHaveLength(1);
  expect(home.read('../.drift/drift.bash')).toContain('__drift_widget');
  drift(home, 'run --yes -- true');
  expect(drift(home, 'uninstall')).toContain('Its data stays');
  expect(readFileSync(`${home.work}/rc`)).toEqual(original);
  expect(lstatSync(`${home.path}/.bashrc`).isSymbolicLink()).toBe(true);
  expect(home.list('../.drift')).toEqual(['cache', 'history.jsonl', 'sequence']);
  install(home);
  drift(home, 'uninstall --yes');
  expect(home.list('..')).toEqual(['.bashrc', 'work']);
});

test("it installs for the user's own shell alone, in ZDOTDIR, and goes on without a model", () => {
  const home = scratchHome('mkdir -p ~/.config/fish; chmod 555 ~/.config/fish', { SHELL: '/bin/zsh' });
  home.env.ZDOTDIR = `${home.path}/zdot`;
  expect(install(home, '')).toMatch(/No model is set up yet.*3\.4 GB/s);
  expect([home.list('../zdot'), home.list('../.config/fish')]).toEqual([['.zshrc'], []]);
});

test("on macOS, bash's block belongs in the file that a login shell reads", async () => {
  expect((await rcFiles('bash', 'darwin'))[0]).toMatch(/\/\.(bash_profile|bash_login|profile)$/);
});

test('it outlives the Node that installed it, and an old one first on the PATH', () => {
  const home = scratchHome(
    `mkdir first old; cp '${process.execPath}' first/node; printf '#!/bin/sh\\nexit 1\\n' > old/node; chmod +x old/node`,
    { SHELL: '/bin/bash' },
  );
  home.sh(`first/node '${home.entry}' setup --no-model; mkdir -p ~/.nvm/versions/node/v20/bin`);
  const version =
    "PATH=$PWD/old:$PATH NODE_OPTIONS=--bogus ~/.local/bin/drift run --yes -- 'echo $NODE_OPTIONS' 2>/dev/null";
  expect(home.sh(version)).toBe('--bogus\n');
  expect(home.sh(`mv first/node ~/.nvm/versions/node/v20/bin/; ${version}`)).toBe('--bogus\n');
});

test("setup takes an upgrade from npm's copy, also where Drift's own link comes first on the PATH", () => {
  const copy = 'lib/node_modules/drift-cli/dist';
  const home = scratchHome(`mkdir -p ${dirname(copy)}; cp -R '${ROOT}dist' ${copy}`, { SHELL: '/bin/bash' });
  home.sh(`node ${copy}/drift.cjs setup --no-model; touch ${copy}/newer`);
  drift(home, 'guard on shell');
  drift(home, 'setup --no-model');
  expect(home.list('../.drift/app')).toContain('newer');

  home.sh('mv lib removed');
  expect(drift(home, 'setup --no-model')).toContain('Drift is installed');
  home.sh('mv removed lib');
  expect(drift(home, 'uninstall')).toContain('npm uninstall -g');

  home.sh(`node ${copy}/drift.cjs setup --no-model`);
  install(home);
  drift(home, 'setup --no-model');
  expect(home.list('../.drift/app')).not.toContain('newer');
});

needs('tmux', 'zsh')('drift init needs no install, and asks nothing', async () => {
  const { home } = await homeWithModel(plan('ls'));
  const terminal = new Terminal(home, { shell: ['zsh', '-f'] }).enter('eval "$(drift init zsh)"; echo lo""aded');
  await (await terminal.sees(/loaded\n\S+$/)).type('do it').press('C-Space').sees('$ ls');
  expect(home.list('..')).not.toContain('.zshrc');
});

for (const [shell, ...flags] of [
  ['zsh', '-f'],
  ['bash', '--norc'],
  ['fish', '--no-config'],
]) {
  needs(
    shell,
    'strace',
    'tmux',
  )(`in ${shell}, loading and ordinary prompts start no process`, async () => {
    const home = scratchHome('mkdir -p ~/.local/share/fish/generated_completions');
    await home.drift(['setup', shell, '--no-model']);
    const terminal = new Terminal(home, {
      shell: ['strace', '-o', 'calls', '-e', 'trace=fork,vfork,clone,clone3,open,openat', shell, ...flags],
    });
    const lines = [
      shell === 'fish' ? 'function fish_prompt; end; function fish_title; end' : ':',
      'true >/dev/zero',
      `source ~/.drift/drift.${shell}`,
      'true',
      'true',
      'true >/dev/full',
      'echo $DRIFT_HOOK-done',
    ];
    for (const line of lines) terminal.enter(line);
    await terminal.sees(`${shell}-done`);
    const between = /"\/dev\/zero"(.*)"\/dev\/full"/s.exec(home.read('calls'))[1];
    expect(
      between.split('\n').filter((call) => /^(v?fork|clone)/.test(call) && !call.includes('CLONE_THREAD')),
    ).toEqual([]);
  });
}

needs('man')('the man page is found, and has every verb and flag', async () => {
  const home = scratchHome();
  await home.drift(['setup', 'bash', '--no-model']);
  const page = home.sh('PATH=$PATH:~/.drift/bin MANWIDTH=200 LC_ALL=C man drift');
  for (const { name, flags } of VERBS.filter(({ hidden }) => !hidden))
    for (const word of [`drift ${name}`, ...flags.map((flag) => flag.flags)]) expect(page).toContain(word);
  expect(page).toContain('drift --host NAME');
});

// Only the second way installs the packages and builds anew, which takes long.
for (const [way, prepare, source] of [
  ['a tarball', `npm pack --silent '${ROOT}'`, './*.tgz'],
  [
    'a git URL',
    `mkdir clone; (cd '${ROOT}' && git ls-files -co --exclude-standard | tar cf - --ignore-failed-read -T -) | tar xf - -C clone
      (cd clone; git init -q; git add -A; git commit -qm x)`,
    '--install-links "git+file://$PWD/clone"',
  ],
]) {
  needs('git')(
    `installed from ${way}, it runs its main job outside the checkout`,
    async () => {
      const { home } = await homeWithModel(plan('touch made'));
      const cache = execFileSync('npm', ['config', 'get', 'cache'], { encoding: 'utf8' }).trim();
      Object.assign(home.env, {
        npm_config_cache: cache,
        npm_config_userconfig: `${process.env.HOME}/.npmrc`,
        npm_config_prefer_offline: 'true',
        NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
      });
      home.sh(`${prepare}; npm install --global --prefix ~/global ${source}; rm -rf clone *.tgz`);
      home.entry = `${home.path}/global/bin/drift`;
      expect([(await home.drift(['--yes', 'do it'])).code, home.list()]).toEqual([0, ['made']]);
      expect((await home.drift(['setup', 'zsh'])).stdout).toContain(`${dirname(home.work)}/.zshrc`);
    },
    600_000,
  );
}

test('the build has the licences of the libraries in its bundles, and of no other', () => {
  const licences = readFileSync(`${ROOT}dist/licences.txt`, 'utf8');
  for (const name of ['commander', 'execa', 'ws', 'highlight.js'])
    expect(licences).toMatch(new RegExp(`^== ${name} .*==\\n\\n[^=]*Copyright`, 'm'));
  expect(licences).not.toContain('== jest');
});

test("building leaves the user's home alone", () => {
  const home = scratchHome(`cp -R '${ROOT}dist' '${ROOT}scripts' .; node scripts/warm.mjs`);
  expect(home.list('..')).toEqual(['work']);
});

test('a block after a BOM, with blank lines in it, is found, and uninstalling with --yes leaves only what the user wrote', async () => {
  const home = scratchHome(
    String.raw`printf '\xef\xbb\xbf# >>> drift >>>\r\n\r\n\r\nold\r\n\r\n\r\n# <<< drift <<<\r\nmine\r\n' > ~/.bashrc`,
    { SHELL: '/bin/bash' },
  );
  await home.drift(['setup', '--no-model']);
  home.sh(`cd ~/.drift; mkdir -p programs skills/mine agents recipes chats
    touch config.json facts.md projects.json programs/a skills/mine/SKILL.md agents/a.md chats/a.json`);
  expect((await home.drift(['uninstall', '--yes'])).stdout).toContain(
    `stay in ${home.store}: agents, config.json, facts.md, programs, skills.`,
  );
  expect([home.read('../.bashrc'), home.list('../.drift/skills/mine')]).toEqual(['\ufeffmine\r\n', ['SKILL.md']]);
});
