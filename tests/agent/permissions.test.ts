import { asked, ofType, sh, start, texts } from '../support/chat.ts';
import { calling } from '../support/fake-server.ts';

const PROJECT = `git init -q; mkdir src; echo a > src/a; echo KEY=1 > .env; echo .env > .gitignore; ln -s .. up; echo far > ../far
  printf 'test:\\n\\t@echo ok\\n' > Makefile; echo '{"scripts": {"test": "true"}}' > package.json`;
const NO_REHEARSAL = () => ({ DRIFT_REHEARSE: '0' });
const requestsIn = (events) => ofType(events, 'approve').flatMap(({ requests }) => requests);
const write = (path) => ['write_file', { path, content: 'x' }];

/** Every question is answered with no, so none of these commands runs. */
test('"always" is offered for a program with its subcommand, and never for what could be anything', async () => {
  const offered = {
    'npm test': 'npm test',
    'npm run build -- --watch': 'npm run build',
    'pnpm lint': 'pnpm lint',
    'cd src && make -j4 test 2>&1 | tail -3': 'make -j4 test',
    'make -s -f other test': 'make -f other test',
    'npm test --script-shell=x': 'npm test --script-shell=x',
    'mvn test': 'mvn test',
    'cargo build --release': 'cargo build',
    'pytest tests': 'pytest',
    'mkdir x && git commit -m "done"': 'mkdir,git commit',
  };
  const never = [
    ...['echo all: | make -f -', 'npm create vite', 'vim -es -c q src/a'],
    ...[
      'python3 x.py',
      'node x.js',
      'bash -c "touch x"',
      'deno run x.ts',
      'go run x.go',
      'awk -f x.awk src/a',
      './npm test',
      'unknown-tool',
    ],
    ...[
      'npx jest',
      'env touch x',
      'timeout 5 npm test',
      'ls | xargs touch',
      'find src -exec touch {} +',
      'uv run x.py',
      'docker run alpine ls',
    ],
    ...[
      'rm src/a',
      'cp .env copy',
      'touch ../x',
      'touch up/x',
      'touch .git/hooks/pre-commit',
      'cp src/a .mcp.json',
      'git config core.hooksPath src',
    ],
    ...['npm test > src/a', 'CI=1 npm test', 'touch $(ls)', 'npm test &', 'git -c core.editor=x commit'],
  ];
  const { agent } = await start(
    PROJECT,
    [...[Object.keys(offered), never].map((commands) => calling(...commands.map((one) => sh(one))))],
    undefined,
    NO_REHEARSAL,
  );
  const found = requestsIn(await agent.say('go')).map(({ step, always }) => [step.subject, always?.join()]);
  expect(Object.fromEntries(found)).toEqual({
    ...offered,
    ...Object.fromEntries(never.map((command) => [command, undefined])),
  });
  expect(found).toHaveLength(Object.keys(offered).length + never.length);
});

test('an allowed kind runs unasked, in this project only, until it is forgotten', async () => {
  const stillAsked = [
    'touch .git/hooks/pre-push',
    'touch ../x',
    'touch y; mkdir z',
    'touch .env',
    'touch y; curl http://127.0.0.1:1',
  ];
  const replies = [
    calling(sh('touch a')),
    calling(sh('touch "b c" && ls'), ...stillAsked.map((one) => sh(one))),
    'Done.',
    calling(sh('touch d')),
  ];
  const { home, agent } = await start(PROJECT, replies, undefined, NO_REHEARSAL);
  expect(asked(await agent.say('go', 'always'))).toEqual([['touch a'], stillAsked]);
  expect(home.list()).toContain('b c');
  expect(ofType(await agent.say('/allowed'), 'listing')[0].rows).toEqual([['touch', '']]);
  home.sh('mkdir ../other');
  expect((await home.drift(['chat', '-p', '/allowed'], { cwd: `${home.path}/other` })).stdout).toContain('no command');
  await agent.say('/forget touch');
  expect(asked(await agent.say('go'))).toEqual([['touch d']]);
});

test.each(['0', '1'])(
  'auto mode does what undo covers inside the project, and asks about the rest (rehearsal %s)',
  async (rehearse) => {
    const done = [write('new/file'), sh('mv src/a src/b'), sh("sed -i.old 's/a/b/' src/b"), sh('echo x > out')];
    const rest = [
      ...['.mcp.json', '.git/hooks/pre-commit', '.claude/settings.json', '.env', '../outside', 'up/outside'].map(write),
      ...[
        'rm src/b',
        'make test',
        'cp .env copy',
        'cp ../far copy',
        'cp -R kit/. .',
        'git config alias.x y',
        'ln -s out .envrc',
      ].map((one) => sh(one)),
    ];
    const { home, agent } = await start(
      `${PROJECT}; mkdir kit; touch kit/.mcp.json`,
      [calling(done[0]), 'Done.', calling(...done), calling(...rest)],
      undefined,
      () => ({ DRIFT_REHEARSE: rehearse }),
    );
    expect(asked(await agent.say('go'))).toEqual([['new/file']]);
    expect(texts(await agent.say('/auto'), 'notice')[0]).toContain('is on');
    expect(asked(await agent.say('go')).flat()).toEqual(
      rest.map(([, { path, command }]) => command ?? path.replace(/^(\.\.|up)/, '~')),
    );
    expect([home.read('src/b'), home.read('out'), home.read('new/file')]).toEqual(['b\n', 'x\n', 'x']);
  },
);

test('auto mode sees through links and moves, and ends with its conversation', async () => {
  const setup = `${PROJECT}; mkdir -p conf hooks gh/workflows; touch conf/{mcp,dev,check} gh/workflows/a.yml; git config core.hooksPath hooks
    ln -s conf/mcp .mcp.json; ln -s conf/dev .env.local; ln -s ../conf/check hooks/pre-commit; ln ../far hard`;
  const calls = [
    ...['.mcp.json', 'conf/mcp', '.env.local', 'conf/check', 'hooks/post-rewrite'].map(write),
    sh('mv gh .github'),
    sh('echo x >> hard'),
  ];
  const { agent } = await start(setup, [calling(...calls), 'Done.', calling(write('plain'))], undefined, NO_REHEARSAL);
  await agent.say('/auto');
  expect(asked(await agent.say('go')).flat()).toHaveLength(calls.length);
  await agent.act({ type: 'open' });
  expect(asked(await agent.say('go'))).toEqual([['plain']]);
});
