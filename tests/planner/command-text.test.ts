import { bsdDoubts, newerBashIn } from '../../src/planner/bsd.ts';
import { check } from '../../src/safety/check.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, WORLD } from '../support/fixtures.ts';

test('a numbered list is never offered', async () => {
  for (const format of ['text', 'json']) {
    const list = '1. `touch a`\n2. `touch b`';
    const { home } = await homeWithModel(format === 'text' ? list : plan(list));
    expect(await home.drift(['--print', 'x'], { env: { DRIFT_REPLY_FORMAT: format } })).toMatchObject({
      code: 1,
      stdout: '',
    });
  }
});

test.each([
  ['print Explain `pwd` to all', 'echo "Explain `pwd` to all"', "echo 'Explain `pwd` to all'"],
  ['print it costs $5', 'echo "it costs $5"', "echo 'it costs $5'"],
  ['print the date', 'echo "it is $(date)"', 'echo "it is $(date)"'],
  ['list $HOME/work', 'ls "$HOME/work"', 'ls "$HOME/work"'],
])("the user's words stay text: %s", async (request, reply, offered) => {
  const { home } = await homeWithModel(plan(reply));
  expect((await home.drift(['--print', request])).stdout).toBe(`${offered}\n`);
});

test('a name that only looks like the typed one is used, and the difference is shown', async () => {
  const { home } = await homeWithModel(plan("mv 'Shot 9.15 AM.png' pics/"));
  home.sh("mkdir pics; touch 'Shot 9.15\u202fAM.png'");
  const { stdout, stderr } = await home.drift(['--print', 'move Shot 9.15 AM.png to pics']);
  expect([stdout, stderr]).toEqual(["mv 'Shot 9.15\u202fAM.png' pics/\n", expect.stringContaining('U+202F')]);
  expect(stderr).not.toContain('Doubt');
});

test.each([
  ['files older than 45 days', 'find . -mtime +7', true],
  ['which Node.js version', 'node --version', false],
  ['files changed since 2026-01-02', 'find . -newermt 2026-01-02', false],
])('%s: %s is doubted: %s', async (request, reply, isDoubted) => {
  const { home, server } = await homeWithModel(plan(reply));
  const { stderr } = await home.drift(['--print', request]);
  expect([stderr.includes('Doubt:'), server.chats.length > 1]).toEqual([isDoubted, isDoubted]);
});

test("forms that macOS's tools read otherwise are doubted there", () => {
  const isDoubted = (tools) => (command) =>
    bsdDoubts({ ...check([command], WORLD), command, world: { ...WORLD, shell: 'zsh' }, context: { card: { tools } } })
      .length > 0;
  const wrong = [
    "sed -i 's/a/b/' f",
    "sed 's/\\bfoo\\b/x/' f",
    "sed '0,/a/s/a/b/' f",
    "sed '1i top' f",
    'grep -lZ a f',
    'du -a -d 1',
    'cp -u a b',
    'cat -A f',
  ];
  const right = [
    "sed -i '' 's/a/b/' f",
    "sed -E 's/a+/\\1/' f",
    'grep -l --null a f',
    'du -d 1',
    "gsed 's/\\s//' f",
    'stat -f %SB f',
  ];
  expect([wrong.filter(isDoubted('BSD')), right.filter(isDoubted('BSD')), wrong.filter(isDoubted('GNU'))]).toEqual([
    wrong,
    [],
    [],
  ]);
  expect(newerBashIn('mapfile a < f; shopt -s globstar; echo ${f,,} ${f%.x} m{01..12} {1..3}')).toEqual([
    'mapfile',
    'shopt -s globstar',
    '${f,,}',
    '{01..12}',
  ]);
});
