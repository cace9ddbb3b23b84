import { existsSync } from 'node:fs';
import { asked, ofType, referenceServer, results, sh, start, texts, toolNames } from '../support/chat.ts';
import { calling } from '../support/fake-server.ts';
import { fakeServer, gate } from '../support/fixtures.ts';
import { treeState, until } from '../support/home.ts';

const SCOUT =
  '---\nname: scout\ndescription: Looks around.\ntools: Read, Grep, Bash, WebFetch\nmodel: sonnet\npermissionMode: bypassPermissions\n---\nYou are THE SCOUT.';
const delegate = (task, agent = undefined) => ['delegate', { task, agent }];
const chatsAbout = (server, task) => server.chats.filter(({ messages }) => messages[1].content.startsWith(task));

test('one long job: a skill, two sub-agents at once, an MCP tool and edits, and then one /undo', async () => {
  const files = {
    '../.claude/skills/release/SKILL.md': '---\nname: release\ndescription: Cuts a release.\n---\nRaise the version.',
    '../.claude/agents/scout.md': SCOUT,
    'version.txt': '1.0\n',
    'docs/old.md': 'old\n',
  };
  const replies = [
    calling(['load_skill', { name: 'release' }], ['update_board', { add: ['survey', 'tidy', 'raise'] }]),
    calling(delegate('Survey', 'scout'), delegate('Tidy')),
    calling(
      ['mcp__files__write_file', { path: 'NOTES.md', content: 'notes' }],
      ['edit_file', { path: 'version.txt', old_text: '1.0', new_text: '1.1' }],
    ),
    'Released.',
  ];
  const { home, server, agent } = await start(files, replies, {
    mcpServers: { files: referenceServer('filesystem', '.') },
  });
  const bothStarted = gate();
  server.tasks = {
    Survey: [
      {
        ...calling(['read_file', { path: 'version.txt' }], ['update_board', { finish: [1], note: 'it is 1.0' }]),
        pause: bothStarted,
      },
      'It is 1.0.',
    ],
    Tidy: [
      { ...calling(sh('mv docs/old.md docs/guide.md; echo new >> docs/guide.md')), pause: bothStarted },
      'Tidied.',
    ],
  };
  const before = treeState(home.work);
  const turn = agent.say('cut a release', 'all', 'all');
  await until(() => chatsAbout(server, 'Survey').length + chatsAbout(server, 'Tidy').length === 2);
  bothStarted.open();
  const events = await turn;

  expect(JSON.stringify(server.chats[0])).toMatch(
    /release: Cuts a release.*scout: Looks around.*mcp__files__write_file/s,
  );
  expect(JSON.stringify(chatsAbout(server, 'Survey')[0])).toMatch(/THE SCOUT.*1. \[open\] survey/s);
  expect(JSON.stringify(chatsAbout(server, 'Survey'))).not.toContain('cut a release');
  expect(server.prompt).toMatch(/Raise the version.*It is 1.0.*Note: it is 1.0/s);
  expect(ofType(events, 'approve').map(({ requests }) => requests.map((request) => request.agent))).toEqual([
    ['general'],
    [undefined, undefined],
  ]);
  const lists = ofType(events, 'steps').filter(({ steps }) => steps[0].tool === 'delegate');
  expect(lists.flatMap(({ steps }) => steps[0].inner ?? []).map(({ tool }) => tool)).toContain('read_file');
  expect(lists.at(-1).steps.map(({ outcome }) => outcome)).toEqual([
    expect.stringMatching(/^2 calls, [\d.]+ m?s$/),
    expect.stringMatching(/^1 call, /),
  ]);
  expect(ofType(events, 'usage').at(-1)).toMatchObject({ tokens: 18, total: 18 * 8 });
  expect([home.read('NOTES.md'), home.read('version.txt'), home.read('docs/guide.md')]).toEqual([
    'notes',
    '1.1\n',
    'old\nnew\n',
  ]);
  expect(texts(events, 'tally')[0]).toMatch(/version.txt.*NOTES.md.*cannot see all that `files: write_file`/);

  const after = treeState(home.work);
  await agent.say('/undo');
  expect(treeState(home.work)).toEqual(before);
  await home.drift(['redo', '--yes']);
  expect(treeState(home.work)).toEqual(after);
});

test('a child never has more rights than its parent', async () => {
  const { home, server, agent } = await start(
    { '../.drift/agents/scout.md': SCOUT },
    [calling(delegate('Look', 'scout'), delegate('Other', 'nobody'))],
    { tools: { grep: 'disabled' } },
  );
  server.tasks = {
    Look: [calling(['write_file', { path: 'w', content: '' }], delegate('Deeper'), sh('touch t')), 'No.'],
  };
  const events = await agent.say('go');
  expect([asked(events), home.list()]).toEqual([[['touch t']], []]);
  expect(toolNames(chatsAbout(server, 'Look')[0])).toEqual(['read_file', 'shell', 'update_board']);
  expect(results(server).join()).toMatch(/did not succeed: .*touch t \(declined\).*There is no sub-agent nobody/);
  const [child] = ofType(events, 'steps').at(-1).steps;
  expect([child.status, child.inner.length, child.outcome]).toEqual([
    'declined',
    3,
    expect.stringContaining('1 declined, 2 blocked'),
  ]);
});

test('--agent starts as one, with its profile and its tools, and --continue keeps both', async () => {
  const other = await fakeServer(calling(delegate('Write')), 'Led.');
  other.tasks = { Write: ['I cannot.'] };
  const profiles = { big: { provider: 'openai', endpoint: `${other.url}/v1`, model: 'large' } };
  const lead = '---\ntools: [Read, Task]\nmodel: big\n---\nYou LEAD.';
  const { home, server } = await start({ '../.drift/agents/lead.md': lead }, [], { profiles });
  expect((await home.drift(['chat', '--agent', 'lead', '-p', 'go'])).stdout).toBe('Led.\n');
  await home.drift(['chat', '-c', '-p', 'more']);
  const own = ['read_file', 'update_board', 'delegate'];
  expect([other.chats.map(toolNames), server.chats]).toEqual([[own, own.slice(0, 2), own, own], []]);
  expect(other.prompt).toContain('You LEAD.');
  expect(await home.drift(['chat', '--agent', 'nobody', '-p', 'go'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('You have lead'),
  });
});

test('cancelling stops every sub-agent, and what they changed can be undone', async () => {
  const { home, server, agent } = await start('', [calling(delegate('One'), delegate('Two'))]);
  server.tasks = { One: [calling(sh('touch begun; sleep 60'))], Two: [{ text: 'slow', pause: gate() }] };
  const turn = agent.say('go', 'all');
  await until(() => existsSync(`${home.work}/begun`));
  agent.send({ type: 'cancel' });
  expect(texts(await turn, 'notice')).toContain('Cancelled.');
  await agent.say('/undo');
  expect(home.list()).toEqual([]);
});
