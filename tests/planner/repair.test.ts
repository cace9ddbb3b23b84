import { syntaxFault } from '../../src/effects/syntax.ts';
import { inDays } from '../../src/planner/particulars.ts';
import { recipesIn } from '../../src/planner/recipes.ts';
import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs } from '../support/fixtures.ts';
import { ROOT } from '../support/home.ts';

const TREE = `mkdir docs; echo a > 'docs/my notes.txt'; echo b > report.txt; echo '{"scripts": {"lint": "x"}}' > package.json`;

async function ask(request, replies, setup = '') {
  const { home, server } = await homeWithModel(...replies.map((reply) => plan(reply)));
  home.sh(`${TREE}\n${setup}`);
  const result = await home.drift(['--print', request], { env: { DRIFT_TRIAL: 'always' } });
  return { ...result, home, server, complaint: server.chats[1]?.messages.at(-1).content };
}

for (const [request, faulty, named, check = test] of [
  ['show it', 'unheard-of report.txt', 'unheard-of is not installed'],
  ['show it', 'ls --no-such-flag', '--no-such-flag is not in', needs('/usr/share/man/man1/ls.1.gz')],
  ['show it', 'cat missing/file.md', 'There is no missing/file.md'],
  ['check the style', 'npm run style', 'no script style'],
  ['the first 7 lines', 'head report.txt', 'says 7'],
  ['show it', "ls > 'trip plan.odt'; ls plan.odt", 'plan.odt'],
  ['old logs', "find / -name '*.log'", 'whole file system'],
  ['which files are old', 'rm report.txt', 'only asks'],
  ['show it', 'cat report.txt | awk "{"', 'In a trial it failed', needs('overlay')],
] as const) {
  check(`\`${faulty}\` is asked for again, with its fault named`, async () => {
    const { stdout, stderr, complaint, home } = await ask(request, [faulty, 'head -n 7 report.txt']);
    expect(complaint).toContain(named);
    expect([stdout, stderr.includes('Doubt'), home.list()]).toEqual([
      'head -n 7 report.txt\n',
      false,
      ['docs', 'package.json', 'report.txt'],
    ]);
  });
}

needs('git')('a branch that does not exist is a fault', async () => {
  const { complaint } = await ask(
    'switch to the login branch',
    ['git switch login', 'git switch fix/login'],
    'git init -q; git add -A; git commit -qm x; git branch fix/login',
  );
  expect(complaint).toContain('no branch login');
});

test.each([
  ['cat docs/my notes.txt', "cat 'docs/my notes.txt'"],
  ['cat Reprot.txt', 'cat report.txt'],
  ["wc -l 'docs/*.txt'", 'wc -l docs/*.txt'],
])('`%s` is mended in code, and the mend is shown', async (faulty, mended) => {
  const { stdout, stderr, server } = await ask('show it', [faulty]);
  expect([stdout, stderr.includes('Mended:'), server.chats.length]).toEqual([`${mended}\n`, true, 1]);
});

test('a path that the user typed is never mended: it is offered with its doubt, within the bound', async () => {
  const { code, stdout, stderr, server } = await ask('delete reprot.txt', ['rm reprot.txt']);
  expect([code, stdout, server.chats.length]).toEqual([0, 'rm reprot.txt\n', 4]);
  expect(stderr).toContain('Doubt: There is no reprot.txt');
});

needs('overlay')('an empty result stays on offer, and a change of shell state is no fault', async () => {
  expect((await ask('any gifs', ["find . -name '*.gif'", 'cat nothing.gif'])).stdout).toBe("find . -name '*.gif'\n");
  expect((await ask('go into docs', ['cd docs'])).server.chats).toHaveLength(1);
});

needs('overlay')('what a trial read does not go to a remote model', async () => {
  const { home } = await homeWithModel(plan('ls'));
  const proxy = await fakeServer(plan('sh -c "cat report.txt >&2; false"'), plan('ls'));
  home.sh('echo PRIVATE > report.txt');
  await home.drift(['--print', 'go'], {
    env: { DRIFT_TRIAL: 'always', HTTP_PROXY: proxy.url, DRIFT_ENDPOINT: 'http://model.invalid' },
  });
  expect(proxy.prompt).toContain('In a trial it failed');
  expect(proxy.prompt).not.toContain('PRIVATE');
});

test("a data file's shape is told and its values are not; the user's recipes come with a repair", async () => {
  const setup =
    "printf 'city,amount\\nPRIVATE,3\\n' > sales.csv; mkdir -p ~/.drift/recipes; printf '\\xef\\xbb\\xbfzorp the sales\\techo zorped\\r\\n\\r\\n' > ~/.drift/recipes/mine.tsv";
  const { server } = await ask('zorp the sales', ['unheard-of', 'ls'], setup);
  expect(JSON.stringify(server.chats[0])).not.toMatch(/zorped|PRIVATE/);
  expect(server.prompt).toMatch(/echo zorped.*1=city 2=amount/s);
});

test('every recipe is valid shell, in both forms', () => {
  const recipes = [...recipesIn(`${ROOT}recipes`, 'GNU'), ...recipesIn(`${ROOT}recipes`, 'BSD')].flat();
  expect(recipes.length).toBeGreaterThan(2000);
  expect(recipes.filter(({ command }) => syntaxFault(command))).toEqual([]);
});

async function askSmall(request, setup, ...replies) {
  const { home, server } = await homeWithModel(...replies);
  server.models = [{ name: 'tiny', details: { parameter_size: '1B' } }];
  home.sh(setup);
  return { ...(await home.drift(['--print', request])), server };
}

test("a small model is shown the nearest recipe at once, with the request's names and numbers", async () => {
  const setup = `mkdir -p ~/.drift/recipes docs; seq 9 > 'docs/Q3 notes.txt'
    printf 'zorp 4 blargs of a.txt | frob a.txt by 4\\thead -n 4 a.txt\\n' > ~/.drift/recipes/mine.tsv`;
  const { stdout, server } = await askSmall('frob the notes by seven', setup, 'head -n 7 docs/Q3*');
  expect(server.prompt).toContain("head -n 7 'docs/Q3 notes.txt'");
  expect([stdout, server.chats.length]).toEqual(['head -n 7 docs/Q3*\n', 1]);
});

test('a recipe that a spreadsheet saved is read without its quotes, and weeks are put in as days', async () => {
  const setup = `mkdir -p ~/.drift/recipes
    echo '"zorp, then, what is older than 3 days"\t"find . -name ""z*"" -mtime +3"' > ~/.drift/recipes/mine.tsv`;
  const { server } = await askSmall('zorp what is older than two weeks', setup, 'find . -mtime +14');
  expect(JSON.stringify(server.chats[0])).toContain(JSON.stringify('find . -name "z*" -mtime +14').slice(1, -1));
  expect(server.chats[0].messages.at(-1).content).toContain('zorp what is older than 14 days');
});

test.each([
  ['remove storage older than two weeks', 'rm -r storage', 'find storage -mtime +14 -delete'],
  ['copy what is larger than 5 MB', 'cp -r storage copy', 'find . -size +5M -exec cp {} storage \\;'],
  ['search for "older than 3 days"', "grep -r 'older than 3 days' .", undefined],
  ['copy a to storage if newer than the copy there', 'cp -u a storage/', undefined],
  ['split a into pieces under 10MB', 'split -b 9M a', undefined],
])('for "%s", a small model is held to its conditions', async (request, first, second) => {
  const { home, server } = await homeWithModel(first, second ?? 'false');
  server.models = [{ name: 'tiny', details: { parameter_size: '1B' } }];
  home.sh('mkdir storage; touch a');
  const { stdout, stderr } = await home.drift(['--print', request], { env: { DRIFT_TRIAL: 'never' } });
  expect([stdout, stderr.includes('Doubt'), server.chats.length]).toEqual([
    `${second ?? first}\n`,
    false,
    second ? 2 : 1,
  ]);
});

test('an age is put in days, and no other span or quoted text is', () => {
  expect(inDays('older than two weeks but newer than 12 months')).toBe('older than 14 days but newer than 365 days');
  for (const request of [
    'commit as "drop logs older than 2 weeks"',
    'older than a month and a half',
    'folders for the last 12 months',
  ])
    expect(inDays(request)).toBe(request);
});

test('a small model that edits the files which it should rename is asked again', async () => {
  const { stdout } = await askSmall('rename the files nicely', 'echo A > A', 'sed -i s/A/a/ A', 'mv A a');
  expect(stdout).toBe('mv A a\n');
});

test('a small model that would lose data unasked, or runs in circles, is asked again', async () => {
  const circles = { text: `ls${' -and -print'.repeat(9)}`, pause: new Promise(() => {}) };
  const { stdout } = await askSmall('put a.txt aside', 'touch a.txt', circles, 'rm a.txt', 'mv a.txt a.old');
  expect(stdout).toBe('mv a.txt a.old\n');
});

test('an absolute path that is only the destination leaves the names here in play', async () => {
  const told = async (request) =>
    (await askSmall(request, 'mkdir payslips', 'ls')).server.chats[0].messages.at(-1).content;
  expect(await told('copy the payslips to /tmp')).toContain('(files: payslips/)');
  expect(await told('go to /tmp and list the payslips')).not.toContain('(files:');
});

test('a folder that is named like the type of its files is still where a search starts', async () => {
  const { server } = await askSmall('delete the pdf files in pdfs', 'mkdir pdfs; touch pdfs/a.pdf b.pdf', 'ls');
  expect(JSON.stringify(server.chats[0].messages)).toContain("find pdfs -type f -name '*.pdf' -delete");
});

test('several files of one kind are named to a small model by a pattern', async () => {
  const { server } = await askSmall('weigh the payslips', 'touch Payslip-{1,2,3}.pdf other.pdf', 'ls');
  expect(server.chats[0].messages.at(-1).content).toContain('(files: Payslip*.pdf)');
});
