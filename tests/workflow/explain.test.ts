import { mkdirSync, writeFileSync } from 'node:fs';
import { explainCommand } from '../../src/workflow/explain/explain.ts';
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

test.each([
  ['find . -mtime +7', '-mtime +7', /modified more than 7 whole days ago, which is at least 8 days$/],
  ['find . -atime -1', '-atime -1', /read less than 1 day ago$/],
  ['find . -mmin +90', '-mmin +90', /more than 90 minutes ago$/],
  ['find . -size -10k', '-size -10k', /smaller than 10 KiB/],
  ['find . -size +1G', '-size +1G', /larger than 1 GiB$/],
  ['find . -type f,l', '-type f,l', /regular files or symbolic links$/],
  ['chmod 640 777', '640', /^the owner may read and write; the group may read; others may do nothing$/],
  ['chmod 640 777', '777', /^$/],
  ['chmod -R u+x,go-w a', 'u+x,go-w', /^the owner may also execute; the group and others may no longer write$/],
  ['sudo chmod 2775 a', '2775', /others may read and execute, with the setgid bit$/],
  ['chmod -x a', '-x', /no longer execute$/],
  ['chmod 689 a', '689', /^$/],
  ['tail -n +2 a', '-n +2', /from line 2 to the end$/],
  ['tail --lines=1 a', '--lines=1', /the last line$/],
  ['head -5 a', '-5', /the first 5 lines$/],
  ['cut -f1,3-5,9- a', '-f1,3-5,9-', /fields 1, 3 to 5 and 9 to the last$/],
  ['sort -k2,2nr a', '-k2,2nr', /is field 2, as numbers, in reverse$/],
  ['kill -9 15', '-9', /SIGKILL/],
  ['kill -HUP 15', '-HUP', /SIGHUP/],
  ['timeout 5m make', '5m', /after 5 minutes$/],
  ['git reset HEAD~3', 'HEAD~3', /3 before the current/],
])('in `%s`, %s is said to mean what it does', async (command, text, meaning) => {
  expect((await explainCommand(command)).find((piece) => piece.text === text).meaning).toMatch(meaning);
});

test("the user's entry says what a value means too", async () => {
  const entry = 'program tidy\\n does: nothing\\n -w=N\\n means -w~(.+)!: waits {duration 1}';
  const home = scratchHome(`mkdir -p ~/.drift/programs; printf '${entry}' > ~/.drift/programs/tidy`);
  expect(await meanings(home, 'tidy -w 2h!')).toMatchObject({ '-w 2h!': 'waits 2 hours' });
});
