import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { asked, ofType, referenceServer, results, start, texts, toolNames } from '../support/chat.ts';
import { calling } from '../support/fake-server.ts';
import { afterThisTest, fakeServer } from '../support/fixtures.ts';
import { until } from '../support/home.ts';

/** A server with the one tool `act`, whose call runs `onCall`. */
const scripted = (onCall, more = {}) => ({
  command: process.execPath,
  args: [
    '-e',
    `console.log('starting up');
    readline.createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const answer = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
      if (method === 'initialize') answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } });
      if (method === 'tools/list') answer({ tools: [{ name: 'act', inputSchema: { type: 'object' } }] });
      if (method === 'tools/call') { ${onCall} }
    });`,
  ],
  ...more,
});

test('tools of the reference server are listed at once, ask by default, and follow the policy', async () => {
  const calls = [
    ['mcp__demo__echo', { message: 'hi' }],
    ['mcp__demo__get-sum', { a: 1, b: 2 }],
    ['mcp__demo__get-env', {}],
  ];
  const demo = { ...referenceServer('everything'), env: { GIVEN: '${MINE}-${UNSET:-usual}' } };
  const tools = { 'mcp__demo__get-sum': 'auto', 'mcp__demo__get-tiny-image': 'disabled' };
  const { home, server, agent } = await start('', [calling(...calls)], { mcpServers: { demo }, tools }, () => ({
    MINE: 'mine',
    OTHER_KEY: 'PRIVATE',
  }));
  const events = await agent.say('go', 'all');
  expect(toolNames(server.chats[0])).toContain('mcp__demo__echo');
  expect(toolNames(server.chats[0])).not.toContain('mcp__demo__get-tiny-image');
  expect(asked(events)).toEqual([['{"message":"hi"}', '']]);
  expect(JSON.stringify(ofType(events, 'approve'))).toContain('Undo cannot know what it does');
  expect(JSON.stringify(ofType(events, 'approve'))).not.toContain('covers all');
  expect(results(server)).toEqual(['Echo: hi', expect.stringContaining('3'), expect.stringContaining('mine-usual')]);
  expect(server.prompt).not.toContain('PRIVATE');
  expect(JSON.stringify(ofType(await agent.say('/mcp'), 'listing'))).toMatch(/demo.*It has \d+ tools.*mcp__demo__echo/);
  expect((await home.drift(['config', 'list'])).stdout).not.toContain('MINE');
});

test('a server is reached over Streamable HTTP', async () => {
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address();
  await once(free.close(), 'close');
  const { command, args } = referenceServer('everything', 'streamableHttp');
  const onLoopback = `data:text/javascript,import { Server } from 'node:net'; const { listen } = Server.prototype; Server.prototype.listen = function (port, then) { return listen.call(this, port, '127.0.0.1', then); };`;
  const child = spawn(command, ['--import', onLoopback, ...args], {
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  afterThisTest(() => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}/mcp`;
  await until(() => fetch(url).catch(() => false));
  const { server, agent } = await start('', [calling(['mcp__web__echo', { message: 'far' }])], {
    mcpServers: { web: { url } },
  });
  expect(JSON.stringify(await agent.say('go', 'all'))).toContain(`sends these arguments to 127.0.0.1:${port}`);
  expect(results(server)).toEqual(['Echo: far']);
  await once(child.kill('SIGKILL') && child, 'exit');
  server.replies.unshift(calling(['mcp__web__echo', { message: 'gone' }]));
  expect(texts(await agent.say('go', 'all'), 'notice').join()).toContain('without the MCP server web');
});

test('a server that is missing, wrong, dies, hangs or floods costs one line, and the chat goes on', async () => {
  const endless = await fakeServer();
  endless.routes['/mcp'] = (response) => {
    const pour = () => response.write('x'.repeat(1e6), (error) => error || pour());
    response.writeHead(200, { 'content-type': 'application/json' });
    pour();
  };
  const mcpServers = {
    missing: { command: 'no-such-server' },
    wrong: { args: 'one' },
    unset: { command: 'true', args: ['${NOT_SET}'] },
    chatty: { command: 'yes' },
    wide: { command: 'cat', args: ['/dev/zero'] },
    endless: { url: `${endless.url}/mcp`, headers: { 'x-key': 'k' } },
    off: { command: 'no-such-server', disabled: true },
    dies: scripted('console.error("Error: out of luck"); process.exit(7)'),
    hangs: scripted('', { timeout: 300 }),
    long: scripted('answer({ content: [{ type: "text", text: "y".repeat(3e6) }] })'),
  };
  const calls = ['dies', 'hangs', 'long'].map((name) => [`mcp__${name}__act`, {}]);
  const { server, agent } = await start('', [calling(...calls)], { mcpServers });
  const events = await agent.say('go', 'all');
  const lost = texts(events, 'notice').flatMap((text) => /without the MCP server (.*)/.exec(text)?.[1] ?? []);
  expect(lost.sort()).toEqual(
    [
      /^chatty.*far more/,
      /^dies.*code 7.*out of luck/,
      /^endless.*far more/,
      /^missing.*no program/,
      /^unset.*NOT_SET/,
      /^wide.*far more/,
      /^wrong.*"args"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(results(server)).toEqual([
    expect.stringContaining('is gone'),
    expect.stringContaining('did not answer'),
    expect.stringContaining('characters cut'),
  ]);
  expect([texts(events, 'text').at(-1), endless.requests[0].headers['x-key']]).toEqual(['Done.', 'k']);
});

test('a server that never answers is waited for only once, and is stopped with Drift', async () => {
  const mcpServers = { mute: { command: 'sh', args: ['-c', 'sleep 300 & echo $! > ../pid; wait'] } };
  const { home } = await start('', [], { mcpServers });
  expect(await home.drift(['chat', '--print', 'go'])).toMatchObject({
    code: 0,
    stdout: 'Done.\n',
    stderr: expect.stringContaining('mute has not answered'),
  });
  await until(() => !/^[^Z]/.test(home.sh('ps -o state= -p "$(cat ../pid)" || true')));
});
