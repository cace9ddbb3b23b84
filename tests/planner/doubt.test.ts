// Small models, with and without token probabilities.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { plan, weighed } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

async function taught(...replies) {
  const server = await fakeServer(...replies);
  const env = { DRIFT_PROVIDER: 'openai', DRIFT_ENDPOINT: server.url, DRIFT_MODEL: 'drift:1.7b' };
  return { server, home: scratchHome('seq 20 > a.txt', env) };
}

async function small(...replies) {
  const { home, server } = await homeWithModel(...replies);
  server.models = [{ name: 'tiny', details: { parameter_size: '1B' } }];
  home.sh('seq 20 > a.txt');
  return { home, server };
}

const PRINT = ['--print', 'a part of a.txt'];
const unsure = weighed(['head', 0.3, 'tail'], ' a.txt');

test('a sure answer costs one call, and has no doubt', async () => {
  const { home, server } = await taught(weighed('head', ' a.txt'));
  expect(await home.drift(PRINT)).toMatchObject({ stdout: 'head a.txt\n', stderr: '' });
  expect(server.chats).toMatchObject([{ logprobs: true }]);
});

test('an unsure answer names its weak word, and the runner-up goes on from the token that lost', async () => {
  const { home, server } = await taught(unsure, weighed(' a.txt'));
  const { code, stdout, stderr } = await home.drift(PRINT);
  expect([code, stdout]).toEqual([0, 'head a.txt\n']);
  expect(stderr).toMatch(/^Doubt: The model was not sure of `head`.*\nRunner-up: tail a.txt\n$/);
  expect(server.chats.map(({ messages }) => messages.at(-1))[1]).toEqual({ role: 'assistant', content: 'tail' });
});

test('--yes runs a doubted command only if it reads, or with --force', async () => {
  const { home, server } = await taught(unsure, weighed(' a.txt'));
  expect(await home.drift(['--yes', 'a part of a.txt'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^1\n/),
  });
  const making = (...flags) => {
    server.replies = [weighed(['touch', 0.3, 'mkdir'], ' b'), weighed(' b')];
    return home.drift([...flags, 'make b']);
  };
  expect([await making('--yes'), home.list()]).toMatchObject([
    { code: 3, stderr: expect.stringMatching(/has a doubt about it.*--yes --force/s) },
    ['a.txt'],
  ]);
  expect([(await making('--yes', '--force')).code, home.read('b')]).toEqual([0, '']);
});

needs('overlay', 'tmux')('an answer that failed its trial is told once, and cannot be run as it is', async () => {
  const { home } = await taught(weighed('mkdir', ' a.txt'));
  expect(await home.drift(['--yes', 'make it'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('it failed when'),
  });
  const terminal = new Terminal(home).enter('drift make it');
  await terminal.sees(/Failed: .*no good answer.*enter edit +r revise.*a ask a stronger model.*cancel$/s);
  expect([terminal.screen.match(/File\s+exists/g).length, terminal.screen.includes('y run')]).toEqual([1, false]);
  await terminal
    .press('y')
    .press('Enter')
    .sees(/mkdir a\.txt$/);
  await terminal.press('Enter').sees(/Failed: .*Failed: .*cancel$/s);
  expect(terminal.screen).not.toContain('y run');
  await terminal.press('r').sees('What should be different?');
});

test('where instructions mislead the taught model, it answers without them, and --yes does not run that', async () => {
  const misled = weighed(['rm', 0.1], ' gone.md');
  const { home, server } = await taught(misled, weighed('rm a.txt'), misled, weighed('rm a.txt'));
  home.configure({ instructions: 'prefer rg and fd' });
  expect(await home.drift(['--print', 'delete the text file'])).toMatchObject({
    stdout: 'rm a.txt\n',
    stderr: expect.stringMatching(/Doubt: .*wrote this without them/),
  });
  expect(server.chats.map((chat) => JSON.stringify(chat).includes('prefer rg'))).toEqual([true, false]);
  expect([(await home.drift(['--yes', 'delete the text file'])).code, home.list()]).toEqual([3, ['a.txt']]);
});

test('an answer that surely follows the instructions is kept, though its program is missing', async () => {
  const { home, server } = await taught(weighed('shredder9 a.txt'));
  home.configure({ instructions: 'use shredder9, never rm' });
  expect((await home.drift(['--print', 'delete the text file'])).stderr).toContain('shredder9 is not installed');
  expect(server.chats.filter((chat) => !JSON.stringify(chat).includes('never rm'))).toEqual([]);
});

test("--yes does not confirm a doubted call of Drift's own", async () => {
  const { home } = await taught(weighed('drift', [' undo', 0.05]));
  await home.run('touch made');
  const refused = await home.drift(['--yes', 'tidy the notes'], { env: { DRIFT_ATTEMPTS: '1' } });
  expect([refused.code, refused.stderr, home.list()]).toEqual([
    3,
    expect.stringMatching(/drift undo.*Doubt:.*--yes --force/s),
    expect.arrayContaining(['made']),
  ]);
  await home.drift(['--yes', '--force', 'tidy the notes'], { env: { DRIFT_ATTEMPTS: '1' } });
  expect(home.list()).not.toContain('made');
});

needs('overlay')('two answers that print the same settle each other', async () => {
  const { home } = await taught(weighed(['sort -n', 0.3, 'sort -g'], ' a.txt'), weighed(' a.txt'));
  expect(await home.drift(PRINT)).toMatchObject({ stdout: 'sort -n a.txt\n', stderr: '' });
});

test('several close decisions make a doubt, though no single one would', async () => {
  const { home } = await taught(
    weighed(['head', 0.6, 'tail'], [' -n', 0.55, ' -c'], [' 3', 0.6, ' 5'], ' a.txt'),
    weighed(' 3 a.txt'),
  );
  expect((await home.drift(PRINT)).stderr).toContain('not sure of `-n`');
});

needs('overlay')('two answers that print the same stay in doubt if both are unlikely', async () => {
  const { home } = await taught(
    weighed(['sort -n', 0.1, 'sort -g'], [' a.txt', 0.2, ' ./a.txt']),
    weighed([' a.txt', 0.1, ' b']),
  );
  expect((await home.drift(PRINT)).stderr).toContain('not sure');
});

test('an answer with a fault gives way to a fork without one', async () => {
  const { home } = await taught(weighed('head', [' gone.md', 0.7, ' a.txt']), weighed(['', 0.99]));
  expect((await home.drift(PRINT)).stdout).toBe('head a.txt\n');
});

needs('tmux')('one key shows the runner-up, checked anew, and it is what then runs', async () => {
  const { home } = await taught(weighed(['touch', 0.3, 'mkdir'], ' b'), weighed(' b'));
  const terminal = new Terminal(home).enter('drift make b');
  await terminal.sees(/Doubt: +The model was not sure of `touch`.*Or else +mkdir b.*o take the other one/s);
  await terminal.press('o').sees(/\$ mkdir b.*second choice.*Or else +touch b.*esc cancel$/s);
  await terminal.press('y').sees('takes this back');
  expect(home.list('b')).toEqual([]);
});

test('without probabilities a small model is asked again, and doubted only if it differs', async () => {
  const agreeing = await small('head a.txt');
  expect([(await agreeing.home.drift(PRINT)).stderr.includes('Doubt'), agreeing.server.chats.length]).toEqual([
    false,
    2,
  ]);
  const { stdout, stderr } = await (await small('head a.txt', 'tail a.txt')).home.drift(PRINT);
  expect([stdout, stderr]).toEqual([
    'head a.txt\n',
    expect.stringMatching(/Doubt: Asked again.*Runner-up: tail a.txt/s),
  ]);
});

test('Ollama gives probabilities too', async () => {
  const { home } = await small(unsure, 'tail a.txt');
  expect((await home.drift(PRINT)).stderr).toContain('not sure of `head`');
});

test('a server that refuses probabilities is asked without them', async () => {
  const refusal = (response) => response.writeHead(400).end('{"error":{"message":"logprobs is not supported"}}');
  const { home, server } = await taught(refusal, 'head a.txt');
  expect((await home.drift(PRINT)).stdout).toBe('head a.txt\n');
  expect(JSON.stringify(server.chats[1])).not.toContain('logprobs');
});

test('a model that is not known to be small is asked once, whatever its format', async () => {
  const { home, server } = await homeWithModel(plan('ls'));
  await home.drift(['--print', 'list'], { env: { DRIFT_REPLY_FORMAT: 'text' } });
  expect(server.chats.map(({ logprobs }) => logprobs)).toEqual([undefined]);
});

test('a small model that runs in circles is stopped, and for a command asked again', async () => {
  const endless = (text) => ({ text, pause: new Promise(() => {}) });
  const counting = (length, item) => Array.from({ length }, (_, index) => item.replaceAll('#', index + 1)).join('');
  const folders = [...'abcdefghijklmn'].map((name) => `--exclude-dir=${name} `).join('');
  const { home, server } = await small();
  for (const text of [`ls${' -and -print'.repeat(9)}`, `grep -r x ${folders}`, `cat ${counting(40, 'a#.txt ')}`]) {
    server.replies = [endless(text), 'head a.txt'];
    expect((await home.drift(PRINT)).stdout).toBe('head a.txt\n');
  }
  for (const text of ['10, 20, '.repeat(25), counting(40, '#, '), counting(40, '#. Step #0\n')]) {
    server.replies = [endless(`They are ${text}`)];
    expect(await home.drift(['ask', 'which'])).toMatchObject({ code: 1, stderr: expect.stringContaining('cut off') });
  }
  server.replies = [counting(100, '# ')];
  expect(await home.drift(['ask', 'count to 100'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('99 100'),
  });
});

test.each([
  ['# Welche Datei?', 'asks: Welche Datei?'],
  ['# no command', 'drift ask'],
])('`%s` is a question, and no command', async (reply, said) => {
  const { home } = await taught(weighed(reply));
  expect(await home.drift(PRINT)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(said) });
});

test('the taught model is spoken to exactly as it is taught', async () => {
  const { home, server } = await taught(weighed('cat a.txt'));
  home.sh(`mkdir -p a/b/c ~/.drift; touch a/b/c/budget.pdf; printf 'id;total\\n1;2\\n' > 'Q 3.csv'
    echo '{"instructions": "prefer rg"}' > ~/.drift/config.json
    mkdir ~/.drift/recipes; printf 'open the budget\\tmake budget\\n' > ~/.drift/recipes/mine.tsv`);
  const scene = `@ ~/work
Instructions: prefer rg
Files: a.txt, a/b/c/budget.pdf
= Q 3.csv
: id;total
: 1;2
? show it
| one line
$ cat a.txt
! frobnicated it
$ cat a.txt
~ open the budget => make budget
? open my budget
$ cat a.txt
? sum up Q 3.csv
$ cat a.txt
`;
  writeFileSync(`${home.path}/scene.txt`, scene);
  const { system, exchanges } = JSON.parse(
    execFileSync(process.execPath, [`${ROOT}tuning/expand.mjs`, `${home.path}/scene.txt`], { encoding: 'utf8' }),
  );
  const firstPromptOf = async (...call) => {
    const before = server.chats.length;
    await home.drift(...call);
    return server.chats[before].messages.map(({ content }) => content);
  };
  expect([
    await firstPromptOf(['--print', 'show it'], { input: 'one line\n' }),
    await firstPromptOf(['fix', '--print', '--', 'frobnicated it'], { env: { PATH: '/nowhere' } }),
    await firstPromptOf(['--print', 'open my budget']),
    await firstPromptOf(['--print', 'sum up Q 3.csv']),
  ]).toEqual(exchanges.map((exchange) => [system, ...exchange.slice(0, -1)]));
  expect(exchanges[3][0]).toMatch(/^Lines of 'Q 3.csv'/);
  expect(exchanges[2]).toContain('open my budget\n(files: a/b/c/budget.pdf)');
});
