import { plan } from '../../support/fake-server.ts';
import { gate, homeWithModel } from '../../support/fixtures.ts';
import { until } from '../../support/home.ts';

test('the answer streams to stdout, without its thinking, and usage goes to stderr', async () => {
  const pause = gate();
  const { home } = await homeWithModel({ text: '<think>hm</think>\nForty\ttwo é', pause });
  const { seen, done } = home.start(['ask', '--usage', 'why']);
  await until(() => seen.stdout === 'Forty\ttwo é');
  pause.open();
  expect(await done).toMatchObject({
    code: 0,
    stdout: 'Forty\ttwo é\n',
    stderr: expect.stringContaining('11 prompt tokens, 7 reply'),
  });
});

test('stdin is the prompt or a part of it, and a slow writer is waited for', async () => {
  const { home, server } = await homeWithModel('ok');
  await home.drift(['ask'], { input: '\ufeffonly this\r\n' });
  expect(server.prompt).toBe('only this');
  await home.drift(['ask', 'sum up'], { before: ['bash', '-c', '{ sleep 2.5; echo late; } | "$@"', '-'] });
  expect(server.prompt).toBe('late\n\nsum up');
});

test.each([
  ['no prompt', 'x', [], 2, 'No prompt'],
  ['a cut answer', { text: 'half', end: 'length' }, ['go'], 1, 'cut off'],
  ['an empty answer', '', ['go'], 1, 'empty'],
  ['a failing server', (response) => response.writeHead(500).end('{"error":"boom"}'), ['go'], 1, 'boom'],
])('%s is a failure', async (_, reply, words, code, said) => {
  const { home } = await homeWithModel(reply);
  expect(await home.drift(['ask', ...words])).toMatchObject({ code, stderr: expect.stringContaining(said) });
});

test("a model's escape sequences reach no pipe, and a printed command still runs the same", async () => {
  const escapes = '\x1b]52;c;eA==\x07\x9b2J\rX';
  const { home, server } = await homeWithModel(`a\tb 👩‍💻 ${escapes}`);
  for (const verb of [['ask'], ['chat', '--print']])
    expect((await home.drift([...verb, 'hi'])).stdout).toBe('a\tb 👩‍💻 \\x1b]52;c;eA==\\x07\\x9b2J\\rX\n');
  const command = `printf %s '${escapes}\\n'`;
  server.replies = [plan(command)];
  const printed = (await home.drift(['--print', 'hi'])).stdout;
  expect([/(?!\n)\p{Cc}/u.test(printed), home.sh(printed)]).toEqual([false, `${escapes}\\n`]);
  const { stdout } = await home.drift(['--json', 'hi']);
  expect([/(?!\n)\p{Cc}/u.test(stdout), JSON.parse(stdout).plan.commands[0].command]).toEqual([false, command]);
});
