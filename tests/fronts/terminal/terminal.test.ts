import { plan } from '../../support/fake-server.ts';
import { homeWithModel, needs } from '../../support/fixtures.ts';
import { until } from '../../support/home.ts';
import { Terminal } from '../../support/tmux.ts';

const inTmux = needs('tmux');
const MENU = /esc cancel$/;

async function ask(replies, { setup = '', line = 'drift do it', ...options } = {}) {
  const { home, server } = await homeWithModel(...replies);
  home.sh(setup);
  return { home, server, terminal: new Terminal(home, options).enter(`${line}; echo "exit=$?"`) };
}

inTmux(
  'Enter edits, and a second one runs low risk, even with piped input, and the command gets the terminal',
  async () => {
    const { terminal, server, home } = await ask([plan('read -r x; echo "got $x"')], {
      line: 'echo piped-words | drift do it',
    });
    await (await terminal.sees(MENU)).press('Enter').sees(/reads\.\n\n +\$ read -r.*"$/);
    terminal.press('Enter');
    await until(() => home.sh('ps -eo args').includes('--norc -c read -r x'));
    await terminal.enter('typed').sees('got typed\nexit=0');
    expect(server.prompt).toContain('piped-words');
  },
);

inTmux('the command shows while it streams, and keys typed meanwhile approve nothing', async () => {
  let release: (value?) => void;
  const pause = new Promise((resolve) => {
    release = resolve;
  });
  const { terminal, home } = await ask([{ text: plan('touch made'), pause }]);
  (await terminal.sees('touch made')).enter('yy');
  release();
  await (await terminal.sees(MENU)).press('Enter').sees(/\$ touch made$/);
  await (await terminal.press('Enter').sees(/(\$ touch made.*){3}esc cancel$/s)).press('Escape').sees('exit=130');
  expect(home.list()).toEqual([]);
  expect(await home.history()).toMatchObject([{ query: 'do it', executed: false }]);
});

inTmux('high risk needs the word, unless undo covers it in full', async () => {
  const { terminal, home } = await ask([plan('rm a')], {
    setup: 'touch a b',
    line: 'drift do it; drift run --no-snapshot -- rm b',
  });
  await (await terminal.sees(/covers all of it\.\n\n.*y run/)).press('y').sees(/Type yes.*\n.*esc cancel$/);
  await terminal.type('y').sees('run it: y');
  await terminal.press('Enter').sees(/run it:\n/);
  expect(home.list()).toEqual(['b']);
  await terminal.enter('yes').sees('exit=0');
  expect(home.list()).toEqual([]);
});

inTmux('an edited command is checked again', async () => {
  const { terminal, home } = await ask([plan('ls')], { setup: 'touch a' });
  await (await terminal.sees(MENU)).press('e').sees(/\$ ls$/);
  await terminal.enter(' && rm a').sees(/deletes 1 file.*Risk +high.*esc cancel$/s);
  await terminal.press('u').press('q').sees('exit=130');
  expect(home.list()).toEqual(['a']);
});

inTmux('a question is put to the user, and a revision goes on from the plan', async () => {
  const question = '{"commands": [], "clarification_needed": [{"question": "Where?", "options": ["src", "lib"]}]}';
  const { terminal, server } = await ask([question, plan('ls lib'), plan('ls lib/*.ts')], {
    setup: 'mkdir lib; touch lib/a.ts',
  });
  await (await terminal.sees('Something else')).press('Down', 'Enter').sees(MENU);
  await terminal.press('r').sees('What should be different?');
  await terminal.enter('only .ts files').sees('$ ls lib/*.ts');
  expect(server.prompt).toMatch(/do it.*Where\?\nlib.*ls lib.*only \.ts files/s);
});

inTmux('steps can be left out', async () => {
  const { terminal, home } = await ask([plan('touch one', 'touch two')]);
  await (await terminal.sees(MENU)).press('s').sees('Steps to keep');
  await terminal.press('Space', 'Enter').sees(/\$ touch two.*esc cancel$/s);
  await terminal.press('y').sees('exit=0');
  expect(home.list()).toEqual(['two']);
});

inTmux('copy reaches tmux over ssh, and runs nothing', async () => {
  const { terminal, home } = await ask([plan('touch made')], { env: { SSH_TTY: '/dev/pts/0' } });
  await (await terminal.sees(MENU)).press('c').sees('exit=0');
  expect([terminal.tmux('show-buffer'), home.list()]).toEqual(['touch made', []]);
});

needs('tmux', 'ps')('Ctrl+C ends background jobs too', async () => {
  const { terminal, home } = await ask([plan('sleep 600 & echo $! > pid; echo st""arted; sleep 600')], {
    line: 'drift --yes do it',
  });
  await (await terminal.sees('started')).press('C-c').sees('exit=130');
  expect(home.sh('ps -o stat= -p "$(cat pid)" || true')).not.toMatch(/^\s*S/);
});

inTmux('at 60 columns every row keeps its margin, and NO_COLOR is plain', async () => {
  const command = `perl -pi -e 's/old/new/' notes.txt && echo ${'word '.repeat(20)}`;
  const { terminal } = await ask([plan(command)], {
    setup: 'echo old > notes.txt',
    columns: 60,
    env: { NO_COLOR: '1' },
  });
  await terminal.sees(MENU);
  const rows = terminal.tmux('capture-pane', '-p', '-e').trimEnd().split('\n').slice(1);
  expect(rows.filter((row) => /^\S/.test(row) || row.includes('\x1b'))).toEqual([]);
});

inTmux('a glob that has come to match more while the question stood is shown again, once', async () => {
  const { terminal, home } = await ask([plan('rm *.log')], { setup: 'touch a.log' });
  await terminal.sees(MENU);
  home.sh('touch b.log');
  await terminal.press('y').sees(/changed since you were asked.*deletes 2 files.*esc cancel$/s);
  expect(home.list()).toEqual(['a.log', 'b.log']);
  home.sh('touch c.log');
  await terminal.press('y').sees('exit=0');
  expect(home.list()).toEqual([]);
});

inTmux('the history keeps its rows whole in a narrow window', async () => {
  const { terminal } = await ask([], {
    line: 'drift run -y -- touch a-rather-long-name; clear; drift history',
    columns: 40,
  });
  await terminal.sees(/^ID +UNDO +COMMAND\n\w{8} +undoable +touch a-rath.*…\n[^>]*exit=0/m);
});

inTmux('the usual panel has ten rows of 80 columns, and the reasons and rare keys are a key away', async () => {
  const loop = 'for f in *.JPG; do mv "$f" "${f%.JPG}.jpg"; done';
  const { terminal, home } = await ask([plan(loop)], {
    setup: 'touch {1..9}.JPG',
    columns: 80,
    env: { DRIFT_REHEARSE: '0' },
  });
  const { screen } = await terminal.sees(MENU);
  const rows = screen.slice(screen.indexOf('$ for')).split('\n');
  expect(rows.length).toBeLessThanOrEqual(10);
  expect(rows.join('\n')).toMatch(/moves 9 files.*\n +Risk +medium\. Undo covers all of it\.\n\n +y run[^\n]*$/s);
  expect(terminal.screen).not.toContain('mv moves');
  await terminal.press('?').sees(/Why +mv .*! run without undo.*esc cancel$/s);
  await (await terminal.press('!').sees(/Nothing will be saved.*esc cancel$/s)).press('y').sees('exit=0');
  expect(await home.history()).toMatchObject([{ executed: true, snapshot_id: null }]);
});
