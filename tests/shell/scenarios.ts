// One suite for every shell, driven through tmux.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProgram } from '../../src/runner/probe.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs } from '../support/fixtures.ts';
import { until } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

export const MENU = /esc cancel$/;

const RC = {
  zsh: {
    file: '.zshrc',
    base: "PS1=$'top\\n> '; bindkey -e",
    vi: 'bindkey -v',
    strict: 'setopt nounset',
    own: "own() { BUFFER='own key' }; zle -N own; bindkey '^@' own",
  },
  bash: {
    file: '.bashrc',
    base: "PS1='top\\n> '",
    vi: 'set -o vi',
    strict: 'set -u',
    own: 'bind \'"\\C-@": "own key"\'',
  },
  fish: {
    file: '.config/fish/config.fish',
    base: "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; printf 'top\\n> '; end; function fish_mode_prompt; end",
    vi: 'fish_vi_key_bindings',
    strict: '',
    own: "bind (string match -q '3.*' $version; and printf '%s\\n' -k nul; or echo ctrl-space) 'commandline \"own key\"'",
  },
};

/** Installs Drift in a scratch home, with rc lines before and after its block, and opens the shell. */
export async function openShell(
  shell,
  program,
  replies,
  { before = '', after = '', setup = '', env = {}, flags = [] } = {},
) {
  const { home, server } = await homeWithModel(
    ...replies.map((reply) => (typeof reply === 'string' ? plan(reply) : reply)),
  );
  const rcFile = `${home.path}/${RC[shell].file}`;
  mkdirSync(dirname(rcFile), { recursive: true });
  // With this folder in place, fish does not start reading every man page.
  for (const folder of ['.local/share', '.cache'])
    mkdirSync(`${home.path}/${folder}/fish/generated_completions`, { recursive: true });
  writeFileSync(rcFile, `${RC[shell].base}\n${before}\n`);
  home.sh(setup);
  await home.drift(['setup', shell, ...flags]);
  appendFileSync(rcFile, `${after}\n`);
  const terminal = await new Terminal(home, { shell: [findProgram(program), '-i'], env }).sees(/[>❯]$/);
  const recorded = (amount) =>
    until(
      async () => {
        const rows = (await home.history()).filter((row) => row.executed);
        return rows.length === amount && rows;
      },
      () => `${amount} runs in the history:\n${terminal.screen}`,
    );
  const ask = (request = 'do it', key = 'C-Space') => terminal.type(request).press(key).sees(MENU);
  return { home, server, terminal, recorded, ask };
}

export function scenarios(shell, program) {
  const scenario = needs('tmux', program);
  const open = (replies, options = {}) => openShell(shell, program, replies, options);

  // bash has no hook for a change of folder.
  if (shell !== 'bash')
    scenario('a cd is told to the embedded engine, but only while that runs', async () => {
      const { terminal, home } = await open(['ls'], { setup: "mkdir -p 'a b/c'" });
      await terminal.enter("cd 'a b'; echo one''1").sees('one1');
      expect(home.list('../.drift/cache')).not.toContain('folder');
      home.sh('touch ~/.drift/cache/folder');
      terminal.enter('cd c');
      await until(() => home.read('../.drift/cache/folder') === `${shell} ${home.work}/a b/c\n`);
    });

  scenario('y runs it in the shell itself: cd and export last, and Up finds the line', async () => {
    const { terminal, ask, recorded, server } = await open(['cd sub && export A=1'], { setup: 'mkdir sub' });
    const request = "what's using $(id) !! é?";
    (await ask(request)).press('y');
    expect(await recorded(1)).toMatchObject([{ query: request, exit_code: 0 }]);
    expect(server.prompt).toContain(request);
    await terminal.sees(/\ntop\n> cd sub && export A=1\ntop\n>$/);
    await terminal.press('Up').sees(/> cd sub && export A=1$/);
    await terminal
      .press('C-u')
      .enter('echo "$A $PWD"')
      .sees(/^1 .*work\/sub$/m);
    await recorded(1);
  });

  scenario('Enter takes it into the line; edited into an rm, it is confirmed, saved and undone', async () => {
    const { terminal, ask, recorded, home } = await open(['echo "hi!there"'], {
      setup: 'echo keep > a',
      before: `alias rm='rm -i'\nalias zap='command rm -f'\n${RC[shell].strict}`,
    });
    await (await ask()).press('Enter').sees(/> echo "hi!there"$/);
    await terminal.enter('; zap a; sh -c "exit 7"').sees(/deletes 1 file.*- a\n.*esc cancel$/s);
    await terminal.press('Escape').sees(/> echo .*exit 7"$/);
    expect(home.list()).toEqual(['a']);
    await (await terminal.press('C-j').sees(MENU)).press('y').sees(/^hi!there$/m);
    expect([(await recorded(1))[0].exit_code, home.list()]).toEqual([7, []]);
    await terminal.enter('drift undo --yes').sees('Undone');
    expect(home.read('a')).toBe('keep\n');
  });

  scenario('an unedited line runs without more ado, byte for byte, and an interrupt is recorded', async () => {
    const command = "printf 'a\\tb\\n' > out\nsh -c 'echo st\"\"arted; sleep 600'";
    const { terminal, ask, recorded, home } = await open([command]);
    await (await ask()).press('Enter').sees(/sleep 600\S*$/);
    (await terminal.press('Enter').sees(/^started$/m)).press('C-c');
    expect(await recorded(1)).toMatchObject([{ exit_code: 130, undo: 'undoable', plan: { commands: [{ command }] } }]);
    expect(home.read('out')).toBe('a\tb\n');
  });

  scenario('after Esc, Ctrl+C, an error or a wait given up, the request is still there', async () => {
    const { terminal, ask, server } = await open(['ls', 'ls', (response) => response.writeHead(500).end(), () => {}]);
    const back = /\ntop\n> my request$/;
    await (await ask('my request')).press('Escape').sees(back);
    await (await ask('')).press('C-c').sees(back);
    await terminal.press('C-Space').sees(/HTTP 500.*\ntop\n> my request$/s);
    terminal.press('C-Space');
    await until(() => server.chats.length === 4);
    await terminal.press('C-c').sees(back);
  });

  scenario('on a line that holds a command, the key asks what to change', async () => {
    const { terminal, server } = await open(['ls -lS']);
    await terminal.type('ls -l').press('C-Space').sees('Describe a change');
    await terminal.enter('by size').sees(/ls -lS.*esc cancel$/s);
    expect(server.prompt).toMatch(/ls -l.*by size/s);
  });

  scenario("a line that is cleared is no longer Drift's, and is not stored", async () => {
    const { terminal, ask, home } = await open(['ls']);
    await (await ask()).press('Enter').sees(/> ls$/);
    await (await terminal.press('C-u').sees(/>$/)).enter('echo pri""vate').sees(/^private\ntop\n>$/m);
    expect(home.sh('grep -rl vate ~/.drift --exclude-dir=app --exclude=drift.* || true')).toBe('');
  });

  scenario('what only bash understands still runs, and so do a glob in a flag and a comment', async () => {
    const replies = [
      'for f in *.ts; do x=${f%.ts}; echo "${x^^}\\\\" \'it\'; done',
      'grep -rl word --include=*.ts . # search',
    ];
    const { ask, recorded } = await open(replies, { setup: 'echo word > a.ts' });
    await (await ask()).press('y').sees(/^A\\ it$/m);
    await recorded(1);
    await (await ask('search')).press('y').sees(/^\.\/a\.ts$/m);
    expect((await recorded(2))[0].exit_code).toBe(0);
  });

  for (const when of ['before', 'after']) {
    scenario(`the key works with vi keys set ${when} Drift loads`, async () => {
      const { terminal, ask, recorded } = await open(['echo v""i'], { [when]: RC[shell].vi });
      await (await ask()).press('Enter').sees(/> echo v""i$/);
      await terminal.press('Enter').sees(/^vi$/m);
      await recorded(1);
    });
  }

  scenario("the user's own Ctrl+Space is left alone, and the second key works", async () => {
    const { terminal, ask } = await open(['ls'], { before: RC[shell].own });
    await terminal.enter('echo $DRIFT_HOOK').sees(`${shell} taken:`);
    await terminal.press('C-Space').sees(/own key$/);
    await ask('', 'C-g');
  });

  scenario('the key on an empty line, and drift fix, correct the last command without a model', async () => {
    const { terminal, server, recorded } = await open(['false'], { setup: 'echo inside > notes.txt' });
    await terminal.enter('cat ntoes.txt').sees(/No such file.*\ntop\n>$/);
    await terminal.press('C-Space').sees(/\$ cat notes\.txt.*esc cancel$/s);
    await terminal.press('y').sees(/^inside$/m);
    await recorded(1);
    await terminal.enter('cta notes.txt').sees(/cta.*(not found|nknown).*>$|(not found|nknown).*cta.*>$/s);
    await terminal.enter('drift fix --print').sees(/^cat notes\.txt$/m);
    expect(server.chats).toEqual([]);
  });

  scenario('another key can be chosen', async () => {
    await (await open(['ls'], { flags: ['--key', 'ctrl-x ctrl-d'] })).terminal
      .type('do it')
      .press('C-x', 'C-d')
      .sees(MENU);
  });

  scenario('a broken NODE_OPTIONS does not stop Drift, and the command sees it', async () => {
    const { terminal, ask } = await open(['printenv NODE_OPTIONS']);
    await terminal.enter('export NODE_OPTIONS=--bogus').sees(/bogus\ntop\n>$/);
    await (await ask()).press('y').sees(/^--bogus$/m);
  });

  scenario('with its folder deleted, the key says so once and the shell goes on', async () => {
    const { terminal, home } = await open(['ls']);
    home.sh('rm -r ~/.drift');
    await terminal.type('echo o""k').press('C-Space').sees('no longer installed');
    await terminal.press('C-Space').press('Enter').sees(/^ok$/m);
    expect(terminal.screen.split('no longer installed').length).toBeLessThan(3);
  });

  scenario('verbs and flags complete', async () => {
    const { terminal } = await open(['ls'], { before: shell === 'zsh' ? 'autoload -Uz compinit; compinit -u -D' : '' });
    await terminal.type('drift hist').press('Tab').sees('drift history');
    await terminal.type('--sea').press('Tab').sees('drift history --search');
  });
}

/** Drift beside a plugin that `line` loads, in either order. */
export function besidePlugin(shell, name, line, ...programs) {
  for (const when of ['before', 'after']) {
    needs(
      'tmux',
      shell,
      ...programs,
    )(`with ${name} loaded ${when} it`, async () => {
      const { terminal, ask, recorded, home } = await openShell(shell, shell, ['touch made; sh -c "exit 7"'], {
        [when]: line,
      });
      await (await ask()).press('Enter').sees(/[>❯] touch made.*7"$/);
      terminal.press('Enter');
      expect([(await recorded(1))[0].exit_code, home.list()]).toEqual([7, ['made']]);
      // The run is recorded a moment before the line editor is back.
      await terminal.sees(/[>❯]$/);
      (await ask('once more')).press('y');
      await recorded(2);
    });
  }
}
