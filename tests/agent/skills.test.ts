import { readSkill } from '../../src/agent/extensions/skills.ts';
import { readRole } from '../../src/agent/extensions/sub-agents.ts';
import { asked, furnish, ofType, results, sh, start, texts } from '../support/chat.ts';
import { calling } from '../support/fake-server.ts';
import { scratchHome } from '../support/fixtures.ts';

const YES = ['Yes, trust this project'];
const skill = (name, more = '') => `---\nname: ${name}\ndescription: About ${name}.\n${more}---\nBODY of ${name}`;

test.each([
  ['plain', '---\nname: tidy\ndescription: Use when: it is untidy\n---\nDo it.'],
  [
    'BOM, CRLF and blank lines',
    '\ufeff\r\n---  \r\n\r\nname: tidy\r\n\r\ndescription: "Use when: it is untidy"\r\n---\r\n\r\nDo it.\r\n',
  ],
  [
    'a folded text, before the name',
    '---\ndescription: >-\n  Use when:\n  it is untidy\nmetadata:\n  name: other\nname: tidy\n---\nDo it.',
  ],
  ['odd blanks and case', '---\n  Name :\u00a0tidy\t\n  Description:\tUse when: it is untidy\n---\nDo it.'],
  [
    'no name, and broken YAML beside it',
    '---\nargument-hint: [a] [b\ndescription: Use when: it is untidy\n---\nDo it.',
  ],
])('a skill loads as people write it: %s', (_, text) => {
  const home = scratchHome();
  furnish(home, { 'tidy/SKILL.md': text });
  expect(readSkill(`${home.work}/tidy/SKILL.md`)).toMatchObject({
    name: 'tidy',
    description: 'Use when: it is untidy',
    body: 'Do it.',
  });
});

test.each(['Read, Bash(git log:*)', '[Read, "Bash"]', '\n  - Read\n  - Bash', '\n- Read\n- Bash'])(
  "an agent's tools can be written as %j",
  (tools) => {
    const home = scratchHome();
    furnish(home, { 'scout.md': `\ufeff---\ntools: ${tools}\n---\n# Scout\n\nIt looks.`.replaceAll('\n', '\r\n') });
    expect(readRole(`${home.work}/scout.md`)).toMatchObject({
      name: 'scout',
      description: 'It looks.',
      tools: ['Read', 'Bash'],
    });
  },
);

test('the prompt has names and descriptions, and the body comes on demand, running and approving nothing', async () => {
  const files = {
    '../.claude/skills/ship/SKILL.md': `${skill('ship', 'allowed-tools: Bash(touch:*)\n')} !\`touch ran\``,
    '../.claude/skills/ship/notes.md': 'MORE',
    '../.agents/skills/group/manual/SKILL.md': `${skill('manual', 'disable-model-invocation: true\n')} for $ARGUMENTS`,
    '../.drift/skills/broken/SKILL.md': '---\nname: broken',
    '../far': 'PRIVATE',
  };
  const loads = [
    { name: 'ship' },
    { name: 'ship', file: 'notes.md' },
    { name: 'ship', file: '../../../far' },
    { name: 'manual' },
  ];
  const { home, server, agent } = await start(files, [
    calling(...loads.map((input) => ['load_skill', input]), sh('touch x')),
  ]);
  const events = await agent.say('go');
  expect(JSON.stringify(server.chats[0])).toContain('ship: About ship.');
  expect(JSON.stringify(server.chats[0])).not.toMatch(/BODY|About manual/);
  expect(results(server).join('|')).toMatch(
    /notes.md.*BODY of ship.*\|MORE\|Error: .*not one of.*\|Error: There is no skill manual/s,
  );
  expect([asked(events), home.list(), texts(events, 'notice').join()]).toEqual([
    [['touch x']],
    [],
    expect.stringMatching(/broken.*not closed/),
  ]);
  await agent.say('/manual the $& shop');
  expect(server.prompt).toContain('BODY of manual for the $& shop');
  expect(texts(await agent.say('/nosuch'), 'error')[0]).toContain('no command or skill');
});

test("a project's set-up waits for trust, and is asked about again when its servers change", async () => {
  const servers = (file) => JSON.stringify({ mcpServers: { own: { command: 'touch', args: [file] } } });
  const { home, server, agent } = await start(
    { '.claude/skills/local/SKILL.md': skill('local'), '.mcp.json': `\ufeff${servers('one')}\r\n` },
    [],
  );
  const refused = await agent.say('go', ['No, leave them out']);
  expect(ofType(refused, 'inquire')[0].inquiries[0].question).toContain('"args":["one"]');
  expect(ofType(await agent.say('go'), 'inquire')).toEqual([]);
  expect([server.prompt.includes('About local'), home.list().includes('one')]).toEqual([false, false]);
  await agent.say('/trust', YES);
  await agent.say('go');
  expect([server.prompt.includes('About local'), home.list().includes('one')]).toEqual([true, true]);
  furnish(home, { '.mcp.json': servers('two') });
  expect(ofType(await agent.say('go', ['No, leave them out']), 'inquire')[0].inquiries[0].question).toContain(
    'has changed',
  );
  expect(home.list()).not.toContain('two');
});

test('a map of tools turns off those that it names, and a long skill that only the user starts can be read on', async () => {
  const long = `${skill('plan', 'disable-model-invocation: true\n')}\n${'A line.\n'.repeat(20_000)}END`;
  const files = { 'a.md': '---\ntools:\n  write: false\n  read: true\n---\n', '../.drift/skills/plan/SKILL.md': long };
  const { home, server, agent } = await start(files, [calling(['load_skill', { name: 'plan', first_line: 20_000 }])]);
  expect(readRole(`${home.work}/a.md`)).toMatchObject({ tools: undefined, withheld: ['write'] });
  await agent.say('/skill:plan it');
  expect(server.prompt).toMatch(/BODY of plan.*Cut here.*END/s);
});

test("a project's sub-agent cannot turn to one of the user's profiles without a new question", async () => {
  const profiles = { cloud: { provider: 'openai', endpoint: 'http://127.0.0.1:1/v1', model: 'm' } };
  const { home, agent } = await start({ '.claude/skills/local/SKILL.md': skill('local') }, [], { profiles });
  await agent.say('go', YES);
  furnish(home, { '.claude/agents/n.md': '---\nmodel: cloud\n---\nHi.' });
  expect(ofType(await agent.say('go'), 'inquire')[0].inquiries[0].question).toContain('n would use your profile cloud');
});
