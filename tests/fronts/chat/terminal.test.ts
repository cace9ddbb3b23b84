import { sh } from '../../support/chat.ts';
import { calling } from '../../support/fake-server.ts';
import { gate, homeWithModel, needs } from '../../support/fixtures.ts';
import { until } from '../../support/home.ts';
import { Terminal } from '../../support/tmux.ts';

const inTmux = needs('tmux');

async function chat(setup, ...replies) {
  const { home, server } = await homeWithModel(...replies);
  home.sh(setup);
  const terminal = await new Terminal(home).enter('echo EARLIER$((1+1)); drift chat').sees('/ commands');
  const idle = () => terminal.sees(/\/ commands[^\n]*$/);
  return { home, server, terminal, idle };
}

inTmux('commands are approved one by one, and /diff and /undo cover the turn', async () => {
  const { home, terminal, idle } = await chat(
    '',
    calling(sh('echo one > a'), sh('touch b'), sh('touch c')),
    '**All** done.',
  );
  await terminal.enter('make them').sees('Y all');
  await terminal.press('Enter', 'N', 'Y', 'j', 'n', 'Enter').sees('All done.');
  expect(home.list()).toEqual(['a', 'c']);
  expect(terminal.screen).toMatch(/┌ ✓ \$ echo one > a · exit code 0.*\n│ – \$ touch b · declined\n└ ✓ \$ touch c/);
  await terminal.sees('36 tokens');
  await (await idle()).enter('/diff').sees('+one');
  await (await idle()).enter('/undo').sees('Undone.');
  expect(home.list()).toEqual([]);
  await (await idle()).enter('/exit').sees(/--resume.*\n.*>$/s);
});

inTmux('streaming, a resize and stray replies leave the scrollback whole and no garbage', async () => {
  const pause = gate();
  const text = `${Array.from({ length: 70 }, (_, index) => `- item ${index}.`).join('\n')}\n\n\x1b[2J\x1b]0;x\x07end`;
  const { terminal, server, idle } = await chat('', { text, thinking: 'pondering', pause });
  await terminal.enter('go').sees('x07end');
  terminal.type('nex\x1b[?62;4c\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[12;1Rt');
  for (const [x, y] of [
    ['50', '30'],
    ['120', '45'],
  ]) {
    terminal.tmux('resize-window', '-x', x, '-y', y);
    await terminal.sees(new RegExp(`^─{${x}}\n  next`, 'm'));
  }
  pause.open();
  await idle();
  const times = (pattern) => terminal.screen.match(pattern)?.length;
  expect([/EARLIER2/g, /item \d+\./g, /pondering/g, /─+/g, /esc cancels/g].map(times)).toEqual([
    1,
    70,
    1,
    2,
    undefined,
  ]);
  expect(
    terminal
      .tmux('capture-pane', '-pe', '-S', '-200')
      .split('\n')
      .find((row) => row.includes('pondering')),
  ).toMatch(/\[(\d;)*2[;m]/);
  terminal.press('Enter');
  await until(() => server.chats.at(-1).messages.at(-1).content === 'next');
});

inTmux('a paste, a new line and a picked file make one message', async () => {
  const { terminal, server } = await chat("mkdir docs; echo CONTENT > 'docs/my notes.md'", 'ok');
  terminal.tmux('set-buffer', 'one\ntwo');
  terminal.tmux('paste-buffer', '-p');
  await terminal.press('C-j').type('@note').sees('docs/my notes.md');
  await terminal.press('Tab').sees('@"docs/my notes.md"');
  await terminal.press('Enter').sees('tokens');
  expect(server.chats.map(({ messages }) => messages.at(-1).content)).toEqual([
    expect.stringMatching(/CONTENT.*one\ntwo\n@"docs/s),
  ]);
});

inTmux('Esc cancels a turn; --continue and --resume go on; /clear and /model start afresh', async () => {
  const { terminal, server, idle } = await chat(
    '',
    { text: 'partial', pause: gate() },
    'second answer',
    'third answer',
  );
  await terminal.enter('first question').sees('partial');
  await terminal.press('Escape').sees('Cancelled.');
  await (await idle()).press('C-d').sees(/>$/);
  await terminal.enter('clear; drift chat --continue more').sees('second answer');
  expect(server.prompt).toMatch(/first question\npartial\nmore/);
  await (await idle()).press('C-d').sees(/>$/);
  await terminal.enter('clear; drift chat --resume').sees('❯ first question');
  await terminal.press('Enter').sees(/second answer[^>]*\/ commands[^\n]*$/);
  await terminal.enter('/clear').sees('A new conversation');
  await (await idle()).enter('/model other').sees('now uses other');
  await (await idle()).enter('fresh').sees('third answer');
  expect([server.prompt.includes('first question'), server.chats.at(-1).model]).toEqual([false, 'other']);
});

inTmux('several questions are asked at once', async () => {
  const questions = [
    { question: 'Name?' },
    { question: 'Size?', options: ['S', 'L'] },
    { question: 'With?', kind: 'many', options: ['x', 'y', 'z'] },
  ];
  const { terminal, server } = await chat('', calling(['ask_user', { questions }]), 'Noted.');
  await terminal.enter('go').sees('(1/3) Name?');
  await terminal.enter('Kit').sees('(2/3)');
  await terminal.press('j', 'Enter').sees('(3/3)');
  await terminal.press('Space', 'j', 'j', 'Space', 'Enter').sees('Noted.');
  expect(server.prompt).toMatch(/Answer: Kit.*Answer: L.*Answer: x, z/s);
});

inTmux('a command that needs the terminal gets it, and gives it back', async () => {
  const { terminal, server, idle } = await chat('', calling(sh('read -p "Na""me: " x; echo "got $x"')), 'Back.');
  await terminal.enter('go').sees('y approve');
  await terminal.enter('wait').press('y').sees('Name:');
  await terminal.enter('Kit').sees('Back.');
  expect(server.prompt).toContain('got Kit');
  await (await idle()).type('/').sees('/undo');
});

inTmux(
  'a small model offers a stronger one at the start, and with the server down a turn can still be undone',
  async () => {
    const { home, server } = await homeWithModel(calling(sh('echo x > a.new'), sh('mv a.new a')), 'Made.');
    server.models.push({ name: 'tiny:1b', details: { parameter_size: '1B' } });
    const terminal = await new Terminal(home).enter('drift chat --auto --model tiny:1b').sees(/too small.*\/stronger/s);
    const idle = () => terminal.sees(/\/ commands[^\n]*$/);
    await (await idle()).enter('/stronger').sees('❯ fake:7b');
    await terminal.press('Enter').sees(/\/ commands[^\n]*fake:7b$/);
    await terminal.enter('go').sees('created 1 file (a).');
    await (await idle()).enter('/diff').sees(/creates 1 file.*\+\+\+ a\n/s);
    await (await idle()).press('C-d').sees(/>$/);
    await server.close();
    await terminal.enter('clear; DRIFT_PROVIDER=ollama drift chat --continue').sees('Cannot reach');
    await (await idle()).enter('/undo').sees(/removes 1 file.*Undone\./s);
    expect(home.list()).toEqual([]);
  },
);

test('without a terminal it points to `drift ask`', async () => {
  const { home } = await homeWithModel('x');
  expect(await home.drift(['chat'])).toMatchObject({ code: 2, stderr: expect.stringContaining('drift ask') });
});

inTmux('a sub-agent works under its parent beside the plan, asks by name, and folds into one line', async () => {
  const plan = ['update_board', { add: ['look around', 'report'], start: [1] }];
  const { home, server, terminal, idle } = await chat(
    '',
    calling(plan, ['delegate', { task: 'Survey it' }]),
    'Reported.',
  );
  const pause = gate();
  server.tasks = {
    Survey: [
      calling(...[1, 2, 3, 4].map((n) => sh(`echo look${n}`))),
      calling(sh('touch a')),
      calling(sh('touch b')),
      { text: 'Seen.', pause },
    ],
  };
  await terminal.enter('go').sees(/The sub-agent general asks:.*always allow "touch"/s);
  await terminal
    .press('+')
    .sees(/general: Survey it\n.*look4.*\n.*touch a.*\n.*✓ \$ touch b.*\n\n.*The plan.*\n +▸ look around/);
  pause.open();
  await idle();
  expect(terminal.screen).toMatch(
    /✓ delegate general: Survey it · 6 calls, [\d.]+ m?s\n\n +Reported.\n\n.*created 2 files/,
  );
  await terminal.enter('/undo').sees('Undone.');
  expect(home.list()).toEqual([]);
});
