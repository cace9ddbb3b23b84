import { mkdirSync, writeFileSync } from 'node:fs';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome } from '../support/fixtures.ts';
import { Terminal } from '../support/tmux.ts';

const withPages = needs(...['find', 'tar', 'sort', 'git-log'].map((name) => `/usr/share/man/man1/${name}.1.gz`));
const meanings = async (home, ...words) => {
  const { pieces } = JSON.parse((await home.drift(['explain', '--json', ...words])).stdout);
  return Object.fromEntries(pieces.map(({ text, meaning }) => [text, meaning]));
};
const saying = (pattern) => expect.stringMatching(pattern);

withPages('each piece gets its meaning from the manuals here', async () => {
  const home = scratchHome();
  expect(await meanings(home, 'tar', '-czf', 'a.tgz', 'src')).toMatchObject({
    '-c': saying(/Create/),
    '-z': saying(/gzip/),
    '-f a.tgz': saying(/archive/),
  });
  expect(
    await meanings(
      home,
      'cd -P "$(git log --oneline)" && find . -mtime -7 -exec sort -rk2 --bogus {} + 2>/dev/null | sudo wc -l',
    ),
  ).toMatchObject({
    '-P': saying(/physical.*symbolic links/),
    '$(git log --oneline)': saying(/output/),
    log: saying(/commit logs/),
    '--oneline': saying(/shorthand/),
    '-mtime -7': saying(/modified/),
    '-k2': saying(/key/),
    '--bogus': 'not in the manual',
    '2>/dev/null': saying(/errors/),
    '|': saying(/next command/),
    '-l': saying(/newline/),
  });
});

withPages("a flag is found in its family, and on its own subcommand's terms", async () => {
  const home = scratchHome();
  expect(await meanings(home, 'find . -newermt 2020-01-01; git stash show -p; git stash push --patch')).toMatchObject({
    '-newermt 2020-01-01': saying(/timestamp/),
    '-p': saying(/Generate patch/),
    '--patch': saying(/select hunks/),
  });
});

withPages('commands and scripts inside another command are explained too', async () => {
  const home = scratchHome();
  const command = `sh -c 'sort -u a' | xargs -n 1 wc -c | sed '/^#/d' | awk '{ print $2 }'; find . -exec sort -r {} +`;
  expect(await meanings(home, command)).toMatchObject({
    '-u': saying(/unique|first of/),
    '-c': saying(/byte/),
    '-r': saying(/reverse/),
    '/^#/d': saying(/deletes/),
    'print $2': saying(/prints/),
  });
});

test("a page in BSD's style is read, and decides which flags exist", async () => {
  const home = scratchHome();
  mkdirSync(`${home.path}/man/man1`, { recursive: true });
  writeFileSync(
    `${home.path}/man/man1/ps.1`,
    '.Dd x\n.Sh NAME\n.Nm ps\n.Nd process status\n.Sh DESCRIPTION\n.Bl -tag\n.It Fl r\nSort by\n.Tn CPU\nusage.\n.It Fl o Ar fmt\nChoose columns.\n.El\n',
  );
  home.env.MANPATH = `${home.path}/man`;
  expect(await meanings(home, 'ps -ro pid --sort=-%cpu')).toEqual({
    ps: 'process status',
    '-r': 'Sort by CPU usage.',
    '-o pid': 'Choose columns.',
    '--sort=-%cpu': 'not in the manual',
  });
});

test('a program without a page is not run for its help, and nothing is changed or downloaded', async () => {
  const home = scratchHome(
    "mkdir ~/bin; printf '#!/bin/sh\\ntouch ~/work/ran\\n' > ~/bin/odd; chmod +x ~/bin/odd; touch a",
  );
  const { code, stdout } = await home.drift(['explain', 'odd -x; rm a'], {
    env: { PATH: `${home.path}/bin:${home.env.PATH}` },
  });
  expect([code, home.list()]).toEqual([0, ['a']]);
  expect(stdout).toMatch(/odd +has no manual.*high.*deletes 1 file/s);
});

withPages('a model adds a summary, from those lines', async () => {
  const { home, server } = await homeWithModel('<think>hm</think>It sorts backwards.');
  expect((await home.drift(['explain', 'sort', '-r'])).stdout).toMatch(/reverse.*says: It sorts backwards\.\n$/s);
  expect(server.prompt).toContain('-r: reverse');
});

test("a summary's control characters are escaped in a pipe too", async () => {
  const { home } = await homeWithModel('It \x1b[2Jsorts.');
  expect((await home.drift(['explain', 'sort'])).stdout).toContain('says: It \\x1b[2Jsorts.');
});

needs('tmux')('a key explains the plan', async () => {
  const { home } = await homeWithModel(plan('pwd | cat'));
  await (await new Terminal(home).enter('drift do it').sees('? explain'))
    .type('?')
    .sees('sends the output to the next command');
});
