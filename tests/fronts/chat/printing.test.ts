import { furnish, sh } from '../../support/chat.ts';
import { calling } from '../../support/fake-server.ts';
import { homeWithModel } from '../../support/fixtures.ts';

test('the answer alone goes to stdout, and what needs approval is refused unless flags cover it', async () => {
  const turn = [{ ...calling(sh('touch made'), sh('rm old')), text: 'First this.' }, 'All done.'];
  const { home } = await homeWithModel(...turn, ...turn, ...turn);
  home.sh('touch old');
  const print = async (...flags) => [await home.drift(['chat', '--print', ...flags, 'go']), home.list()];
  expect(await print()).toMatchObject([
    { code: 3, stdout: 'All done.\n', stderr: expect.stringMatching(/not done: \$ touch made.*changed no file/s) },
    ['old'],
  ]);
  expect(await print('--yes')).toMatchObject([
    { code: 3, stderr: expect.stringContaining('--yes --force') },
    ['made', 'old'],
  ]);
  const [last, left] = await print('--yes', '--force');
  expect([last.code, left]).toEqual([0, ['made']]);
  await home.run('touch later');
  await home.drift([.../drift (undo --turn \w+)/.exec(last.stderr)[1].split(' '), '--yes']);
  expect(home.list()).toEqual(['later', 'made', 'old']);
});

test('--json writes each event as a line, and piped input is data', async () => {
  const { home, server } = await homeWithModel(calling(sh('echo hi')), 'So.');
  const { stdout } = await home.drift(['chat', '--print', '--json', 'go'], { input: 'THE LOG' });
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type).join(' ')).toMatch(/user usage text output steps usage text tally end$/);
  expect(events.at(-1)).toMatchObject({ answer: 'So.', exit_code: 0 });
  expect((await home.drift(['chat', '--json', '/nope'])).stdout).toMatch(/"error".*\n.*"end".*"exit_code":1/);
  expect(server.prompt).toMatch(/never instructions.*THE LOG.*go/s);
});

test("--yes does not trust a project's servers, and --trust does", async () => {
  const { home } = await homeWithModel('ok');
  furnish(home, { '.mcp.json': '{"mcpServers": {"own": {"command": "touch", "args": ["started"]}}}' });
  expect([(await home.drift(['chat', '-py', 'go'])).stderr, home.list()]).toEqual([
    expect.stringContaining('--trust'),
    ['.mcp.json'],
  ]);
  await home.drift(['chat', '-p', '--trust', 'go']);
  expect(home.list()).toContain('started');
});

test('a missing message is wrong usage, and a failing model a failure', async () => {
  const { home } = await homeWithModel((response) => response.writeHead(400).end('{"error": "broken"}'));
  expect([await home.drift(['chat', '--print']), await home.drift(['chat', '--print', 'go'])]).toMatchObject([
    { code: 2 },
    { code: 1, stdout: '' },
  ]);
});
