import { plan } from '../support/fake-server.ts';
import { fakeServer, homeWithModel, needs } from '../support/fixtures.ts';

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
  ['note it', "ls > 'trip plan.odt'; ls plan.odt", 'plan.odt'],
  ['old logs', "find / -name '*.log'", 'whole file system'],
  ['show it', 'cat report.txt | awk "{"', 'throw-away copy, it failed', needs('overlay')],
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

test('a path that the user typed is never mended: it is offered with its doubt, once the model has kept to it', async () => {
  const { code, stdout, stderr, server } = await ask('delete reprot.txt', ['rm reprot.txt']);
  expect([code, stdout, server.chats.length]).toEqual([0, 'rm reprot.txt\n', 2]);
  expect(stderr).toContain('Doubt: There is no reprot.txt');
});

needs('overlay')('an empty result stays on offer, and a change of shell state is no fault', async () => {
  expect((await ask('any gifs', ["find . -name '*.gif'", 'cat nothing.gif'])).stdout).toBe("find . -name '*.gif'\n");
  expect((await ask('go into docs', ['cd docs'])).server.chats).toHaveLength(1);
});

needs('overlay')('an edit that matches nothing is asked for again, and a new time is a change', async () => {
  const edit = await ask('shout it', ['sed -i s/absent/X/ report.txt', "sed -i '1i X' report.txt"]);
  expect(edit.complaint).toContain('changed nothing');
  expect((await ask('mark it as new', ['touch report.txt'])).server.chats).toHaveLength(1);
});

needs('overlay')('what a trial read does not go to a remote model', async () => {
  const { home } = await homeWithModel(plan('ls'));
  const proxy = await fakeServer(plan('sh -c "cat report.txt >&2; false"'), plan('ls'));
  home.sh('echo PRIVATE > report.txt');
  await home.drift(['--print', 'go'], {
    env: { DRIFT_TRIAL: 'always', HTTP_PROXY: proxy.url, DRIFT_ENDPOINT: 'http://model.invalid' },
  });
  expect(proxy.prompt).toContain('throw-away copy, it failed');
  expect(proxy.prompt).not.toContain('PRIVATE');
});

test.each([
  ['files older than 45 days', 'find . -mtime +7', 'says 45'],
  ['Zeilen mit „Fehler“ in report.txt', 'grep error report.txt', 'says Fehler'],
  ['renomme getUser dans report.txt', 'sed -i s/a/b/ report.txt', 'says getUser'],
  ['files older than 2 weeks', 'find . -mtime +14', undefined],
  ['files over 3 GB', 'find . -size +3072M', undefined],
  ['which Node.js version', 'node --version', undefined],
])('"%s" is held to its names and numbers in `%s`', async (request, command, doubt) => {
  const { home } = await homeWithModel(plan(command));
  home.sh(TREE);
  const { stderr } = await home.drift(['--print', request], { env: { DRIFT_ATTEMPTS: '1' } });
  expect(stderr.match(/(?<=Doubt: The request )says [^,]+/)?.[0]).toBe(doubt);
});

test("the user's recipes are shown for a request in like words, as a spreadsheet saved them too", async () => {
  const setup = `mkdir -p ~/.drift/recipes
    printf '\\xef\\xbb\\xbfzorp the sales | frob the takings\\techo zorped\\r\\n\\r\\n' > ~/.drift/recipes/mine.tsv
    echo '"blarg, then, the rest"\t"find . -name ""z*"""' >> ~/.drift/recipes/mine.tsv`;
  const shown = async (request) => (await ask(request, ['ls'], setup)).server.prompt.match(/zorped|-name \\"z\*/g);
  expect(await shown('please frob my takings')).toEqual(['zorped']);
  expect(await shown('blarg the rest')).toEqual(['-name \\"z*']);
  expect(await shown('list the biggest files')).toBeNull();
});
