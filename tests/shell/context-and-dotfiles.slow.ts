// What the widget knows of the terminal, and how it fares among real dotfiles.
import { plan } from '../support/fake-server.ts';
import { fakeServer, needs } from '../support/fixtures.ts';
import { until } from '../support/home.ts';
import { MENU, openShell } from './scenarios.ts';

const PROMPT = /top\n>$/;
const REPORT = `printf 'echo job 8f31c failed, API_TOKEN=hunter2hunter2; exit 4' > ~/report.sh`;

describe.each([
  ['zsh', 'zsh'],
  ['bash', 'bash'],
  ['bash', 'bash44'],
  ['fish', 'fish'],
  ['fish', 'fish4'],
])('%s as %s', (shell, program) => {
  const scenario = needs('tmux', program);

  scenario('the last commands and output are sent only when the request points at them', async () => {
    const { terminal, server, ask } = await openShell(shell, program, ['true'], { setup: REPORT });
    await terminal.enter('echo ear""lier').sees(/^earlier\ntop\n>$/m);
    await terminal.enter('sh ~/report.sh').sees(/hunter2\ntop\n>$/);
    await (await ask('search the code for that id')).press('Escape').sees(/top\n> search the code for that id$/);
    expect(server.prompt).toContain(
      '"""\n$ echo ear""lier\n$ sh ~/report.sh\njob 8f31c failed, API_TOKEN=hunter2hunter2\n(exit code 4)\n"""',
    );
    await terminal
      .press('C-u')
      .enter('sh ~/report.sh')
      .sees(/hunter2\ntop\n>$/);
    await terminal.enter('drift ask -v why did that fail').sees(/Sent from the terminal: job 8f31c.*>$/s);
    expect(server.prompt).toMatch(/report.sh\njob 8f31c[^\n]*\n\(exit code 4\)\n"""\n\nwhy did that fail$/);
    await ask('list the files');
    expect(server.prompt).not.toContain('report.sh');
  });

  scenario('the key undoes on "undo that", and offers it on an empty line after a run', async () => {
    const { terminal, ask, recorded, home, server } = await openShell(shell, program, ['touch made']);
    for (const [index, words] of ['undo that', ''].entries()) {
      await (await ask(`make ${index}`)).press('y').sees(PROMPT);
      await recorded(index + 1);
      await terminal
        .type(words)
        .press('C-Space')
        .sees(/Undo it\? \[y\/n\]$/);
      await terminal.press('y').sees(/Undone[^\n]*\n+top\n>$/);
      expect(home.list()).toEqual([]);
    }
    await terminal.enter('echo mi""ne').sees(/^mine\ntop\n>$/m);
    await terminal.press('C-Space').sees(/What do you want\?$/);
    expect([server.chats.length, (await home.history()).length]).toEqual([2, 2]);
  });

  scenario('a line that is edited before it runs is remembered, and the picker puts it into the line', async () => {
    const { terminal, ask, recorded } = await openShell(shell, program, ['echo a']);
    await (await ask()).press('Enter').sees(/> echo a$/);
    await terminal.enter(' b').sees(/^a b\ntop\n>$/m);
    expect(await recorded(1)).toMatchObject([{ corrected: 'echo a' }]);
    (await terminal.enter('drift history --pick').sees('enter edit')).press('Enter');
    if (shell === 'bash') (await terminal.sees(/Press Up.*\ntop\n>$/)).press('Up');
    await terminal.sees(/--pick\n(.*\n)?top\n> echo a b$/);
  });

  scenario('fix is sent the line that names the error, wherever that stands', async () => {
    const setup = `echo 'seq 30; echo "Error: no module nope"; yes "   at frame" | head -n 300; exit 1' > ~/crash.sh`;
    const { terminal, server } = await openShell(shell, program, ['true'], { setup });
    await terminal.enter('sh ~/crash.sh').sees(/frame\ntop\n>$/);
    await terminal.press('C-Space').sees(MENU);
    expect(server.prompt).toMatch(/no module nope.*frame[^\n]*\n"""/s);
  });
});

needs('tmux', 'zsh')('output reaches a remote model only by the setting, also after a change of profile', async () => {
  const remote = await fakeServer(plan('echo remote'));
  const profiles = { strong: { provider: 'openai', endpoint: 'http://model.invalid/v1', model: 'big' } };
  const { terminal, server, ask, home } = await openShell('zsh', 'zsh', ['true'], {
    setup: REPORT,
    env: { HTTP_PROXY: remote.url },
  });
  for (const shares of [false, true]) {
    home.configure({ profiles, share_output: shares });
    await terminal
      .press('C-u')
      .enter('clear; sh ~/report.sh')
      .sees(/hunter2\ntop\n>$/);
    await terminal.enter('sh ~/report.sh').sees(/report.sh\n.*hunter2\ntop\n>$/);
    await (await (await ask('find that id')).press('a').sees(/echo remote.*cancel$/s)).press('Escape').sees(/that id$/);
    expect([
      server.prompt.includes('8f31c'),
      remote.prompt.includes('report.sh'),
      remote.prompt.includes('8f31c'),
    ]).toEqual([true, true, shares]);
  }
});

describe.each(['before', 'after'])('with this set-up %s Drift', (when) => {
  const editedIntoRm = async (shell, program, dotfiles, key = 'Enter') => {
    const opened = await openShell(shell, program, ['echo name'], { [when]: dotfiles, setup: 'touch a' });
    const { terminal, ask, recorded, home } = opened;
    await (await ask()).press('Enter').sees(/> echo name$/);
    await terminal
      .type('; rm a')
      .press(key)
      .sees(/deletes 1 file.*- a\n.*esc cancel$/s);
    await terminal.press('Escape').sees(/> echo name; rm a$/);
    expect(home.list()).toEqual(['a']);
    await (await terminal.press(key).sees(MENU)).press('y').sees(PROMPT);
    expect([await recorded(1), home.list()]).toMatchObject([[{ undo: 'undoable' }], []]);
  };

  for (const [name, shell, program, dotfiles, key] of [
    [
      'a widget on Enter that calls .accept-line',
      'zsh',
      'zsh',
      "own() { zle .accept-line }; zle -N own; bindkey '^M' own",
    ],
    [
      'ksh_arrays and global aliases',
      'zsh',
      'zsh',
      'setopt ksh_arrays rc_quotes; alias -g name=NAME begin=BEGIN widget=WIDGET zsh=ZSH',
    ],
    ['another key that accepts the line', 'bash', 'bash', `bind '"\\C-t": accept-line'`, 'C-t'],
    [
      'another key that executes the line',
      'fish',
      'fish',
      'function own; commandline -f execute; end; bind \\ct own',
      'C-t',
    ],
    ['another key that executes the line', 'fish', 'fish4', 'bind ctrl-t execute', 'C-t'],
  ])
    needs('tmux', program)(`${program} with ${name} checks an edited line`, () =>
      editedIntoRm(shell, program, dotfiles, key),
    );

  for (const program of ['bash', 'bash44']) {
    needs('tmux', program)(`${program} ends a run that replaces PROMPT_COMMAND before the next line runs`, async () => {
      const { terminal, ask, home } = await openShell('bash', program, ['touch made; source ~/.bashrc'], {
        [when]: 'PROMPT_COMMAND="history -a"',
      });
      await (await ask()).press('y').sees(PROMPT);
      await terminal.enter('touch mine; echo do""ne').sees(/^done\ntop\n>$/m);
      await home.drift(['undo', '--yes']);
      expect(home.list()).toEqual(['mine']);
    });

    needs('tmux', program)(`${program} leaves an exported PROMPT_COMMAND fit for a shell without Drift`, async () => {
      const { terminal, ask } = await openShell('bash', program, ["PS1='in> ' bash --norc"], {
        [when]: 'export PROMPT_COMMAND=:',
      });
      await (await (await ask()).press('y').sees(/in>$/)).enter('exit').sees(PROMPT);
      expect(terminal.screen).not.toContain('not found');
    });
  }
});

needs('tmux', 'bash')(
  'in bash a command of two lines is one entry of the history, and no editor runs an offered line',
  async () => {
    const { terminal, ask, home, recorded } = await openShell('bash', 'bash', ['echo a\necho b', 'touch made'], {
      before: 'EDITOR=true',
    });
    await (await ask()).press('y').sees(/^b\ntop\n>$/m);
    await terminal.press('Up').sees(/> \{ echo a; echo b; \}$/);
    await terminal.press('C-u').sees(PROMPT);
    await (await ask('another')).press('Enter').sees(/> touch made$/);
    await terminal
      .press('C-x', 'C-e')
      .type(' too')
      .sees(/> touch made too$/);
    await recorded(1);
    expect(home.list()).toEqual([]);
  },
);

needs('tmux', 'bash')('doctor says where bash has no hook for Drift', async () => {
  const { terminal } = await openShell('bash', 'bash', ['true'], { before: 'readonly PROMPT_COMMAND=:' });
  await terminal
    .enter('drift doctor --json | grep -o "PROMPT_COMMAND is rea.-only"')
    .sees(/^PROMPT_COMMAND is read-only$/m);
});

needs('tmux', 'zsh')('in zsh the steps stay apart beside a glob that matches nothing', async () => {
  const { terminal, ask } = await openShell('zsh', 'zsh', [{ text: plan('ls *.none', 'echo after') }]);
  await ask();
  await until(
    () => /1 ls '\*\.none'\n +2 echo after/.test(terminal.screen),
    () => terminal.screen,
  );
});
