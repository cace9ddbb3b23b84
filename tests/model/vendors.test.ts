// What hosted services ask of a conversation, each copied from its vendor's documents, client or error messages.
import { readFileSync, writeFileSync } from 'node:fs';
import { chatById } from '../../src/agent/chats.ts';
import { defaultSettings } from '../../src/config/settings.ts';
import { connect } from '../../src/model/selection/connect.ts';
import { plan } from '../support/fake-server.ts';
import { fakeServer, scratchHome } from '../support/fixtures.ts';
import { agentIn } from '../support/web.ts';

const stream = (response, events) =>
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
const deltas = (response, ...pieces) =>
  stream(response, [
    ...pieces.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason: 'stop' }] },
  ]);
const refuses = (response, message, status = 400, headers = { 'retry-after-ms': '1' }) =>
  response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));

const LIST = { index: 0, id: 'call_1', function: { name: 'list', arguments: '{}' } };
const TOOLS = [{ name: 'list', description: 'Lists.', parameters: { type: 'object' } }];
const user = (content) => ({ role: 'user', content });
const CALLED = [
  user('look'),
  { role: 'assistant', content: '', calls: [{ id: 'call_1', name: 'list', arguments: '{}' }] },
  { role: 'tool', content: 'a.txt', answers: { id: 'call_1', name: 'list' } },
];

async function vendor(routes) {
  const server = await fakeServer();
  for (const [path, serve] of Object.entries<(response, body) => void>(routes))
    server.routes[`/v1/${path}`] = (response, _request, body) => serve(response, body);
  const home = scratchHome('', { DRIFT_PROVIDER: 'openai', DRIFT_ENDPOINT: server.url, DRIFT_MODEL: 'big' });
  process.env.DRIFT_HOME = home.store;
  const settings = { ...defaultSettings(), provider: 'openai', endpoint: server.url, model: 'big' };
  const model = await connect(settings, { notice() {}, detail() {} });
  const chat = (messages, more = {}) =>
    model.chat({ messages, tools: TOOLS, maxTokens: 99, temperature: 0, topP: 1, ...more });
  return { server, home, chat };
}

const lastWords = (events) => events.findLast(({ type }) => type === 'error' || type === 'text');

test("Mistral gets no user's message after a result, no empty message, and only ids of its own form", async () => {
  const { chat } = await vendor({
    'chat/completions': (response, { messages }) => {
      if (/tool,user/.test(`${messages.map(({ role }) => role)}`))
        return refuses(response, "Unexpected role 'user' after role 'tool'");
      if (messages.some(({ content, tool_calls }) => !content && !tool_calls))
        return refuses(response, 'Assistant message must have either content or tool_calls, but not none.');
      const [id, answered] = [messages[1].tool_calls[0].id, messages[2].tool_call_id];
      if (!/^[a-z\d]{9}$/i.test(id) || id !== answered)
        return refuses(response, `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`);
      deltas(response, { content: 'Fine.' });
    },
  });
  const reply = await chat([...CALLED, user('never mind'), { role: 'assistant', content: '' }, user('well?')]);
  expect(reply.text).toBe('Fine.');
});

test("OpenRouter gets each block of reasoning back whole, and its provider's error is shown", async () => {
  const text = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
  const sealed = (data) => ({ type: 'reasoning.encrypted', data, index: 0 });
  const pieces = [
    { ...text, text: 'Let ' },
    { ...text, text: 'me.' },
    { ...text, signature: 's' },
    sealed('a'),
    sealed('b'),
  ];
  const { server, chat } = await vendor({
    'chat/completions': (response, { messages }) => {
      if (messages.length === 1)
        return deltas(response, ...pieces.map((piece) => ({ reasoning_details: [piece] })), { tool_calls: [LIST] });
      const metadata = { raw: JSON.stringify({ error: { message: 'The image is too wide.' } }) };
      response.writeHead(400).end(JSON.stringify({ error: { message: 'Provider returned error', metadata } }));
    },
  });
  const { calls, echo } = await chat([user('look')]);
  await expect(chat(CALLED.with(1, { ...CALLED[1], calls, echo }))).rejects.toThrow('The image is too wide');
  expect(server.chats[1].messages[1].reasoning_details).toEqual([
    { ...text, text: 'Let me.', signature: 's' },
    sealed('a'),
    sealed('b'),
  ]);
});

test('DeepSeek gets its reasoning back in every message, also in a conversation that an earlier release saved', async () => {
  const { server, home, chat } = await vendor({
    'chat/completions': (response, { messages }) => {
      if (messages.some((message) => message.role === 'assistant' && message.reasoning_content === undefined))
        return refuses(response, 'The `reasoning_content` in the thinking mode must be passed back to the API.');
      const rest = messages.length === 2 ? { tool_calls: [LIST] } : { content: 'Done.' };
      deltas(response, { reasoning_content: `thought ${messages.length}` }, rest);
    },
  });
  const agent = await agentIn(home);
  await agent.say('look');
  expect(lastWords(await agent.say('thanks'))).toMatchObject({ text: 'Done.' });
  const thoughts = () => server.chats.at(-1).messages.flatMap((message) => message.reasoning_content ?? []);
  expect([thoughts(), server.chats.length]).toEqual([['thought 2', 'thought 4'], 3]);

  const echo = { model: 'big', ofMessage: { reasoning_content: 'old' }, ofCall: { extra_content: 'sig' } };
  const called = { ...CALLED[1], calls: [{ ...CALLED[1].calls[0], echo }] };
  const entries = [...CALLED.with(1, called), { role: 'assistant', content: 'Done.' }];
  writeFileSync(`${home.store}/chats/old.json`, JSON.stringify({ version: 1, cwd: '/', updated: '', entries }));
  await chat([...chatById('old').entries, user('thanks')]);
  expect([thoughts(), server.chats.at(-1).messages[1].tool_calls[0].extra_content]).toEqual([['old', ''], 'sig']);
});

const NO_TOOLS =
  "Function tools with reasoning_effort are not supported for big in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
const completed = (...output) => [
  ...output.map((item) => ({ type: 'response.output_item.done', item })),
  { type: 'response.completed', response: { status: 'completed', output, error: null } },
];
const message = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });

test("OpenAI's current models call tools through the Responses API, and keep their reasoning", async () => {
  const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' };
  const call = { type: 'function_call', call_id: 'call_1', name: 'list', arguments: '{}' };
  const { server, home } = await vendor({
    'chat/completions': (response) => refuses(response, NO_TOOLS),
    responses: (response, { input }) =>
      stream(
        response,
        input.at(-1).type === 'function_call_output'
          ? [{ type: 'response.output_text.delta', delta: 'Done.' }, ...completed(message('Done.'))]
          : completed(reasoning, { ...call, id: 'fc_1' }),
      ),
  });
  expect(lastWords(await (await agentIn(home)).say('look'))).toMatchObject({ text: 'Done.' });
  const { body } = server.requests.at(-1);
  expect(body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  expect(body.tools).toContainEqual(expect.objectContaining({ type: 'function', name: 'list', strict: false }));
  expect(body.input.slice(-3)).toEqual([reasoning, call, expect.objectContaining({ call_id: 'call_1' })]);
  expect(server.chats).toHaveLength(1);
});

test('a model that has only the Responses API follows a schema, and tells a cut or failed reply', async () => {
  const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
  const replies = [
    completed(message(plan('ls'))),
    [
      { type: 'response.output_text.delta', delta: 'r' },
      { type: 'response.incomplete', response: cut },
    ],
    [{ type: 'response.output_text.delta', delta: 'r' }],
    [{ type: 'response.failed', response: { error: { code: 'server_error', message: 'It broke.' } } }],
    [{ type: 'error', code: null, message: 'It broke too.' }],
  ];
  const { server, chat } = await vendor({
    'chat/completions': (response) => refuses(response, 'This model is only supported in v1/responses.', 404),
    responses: (response) => stream(response, replies.shift()),
  });
  const ask = () => chat([user('list')], { tools: undefined, schema: { type: 'object' } });
  expect([await ask(), await ask(), await ask()]).toEqual([
    { text: plan('ls'), finished: true },
    { text: 'r', finished: false, isCapped: true },
    { text: 'r', finished: false },
  ]);
  expect(server.requests.at(-1).body.text.format).toMatchObject({ type: 'json_schema', schema: { type: 'object' } });
  await expect(ask()).rejects.toThrow('(It broke)');
  await expect(ask()).rejects.toThrow('(It broke too)');
});

test.each([
  ...[408, 409, 429, 500, 502, 503, 504, 529].map((status) => [status, {}, 3]),
  [400, {}, 1],
  [501, {}, 1],
  [500, { 'x-should-retry': 'false' }, 1],
])('after HTTP %i with %j, the server is asked %i times in all', async (status, headers, times) => {
  const { server, chat } = await vendor({
    'chat/completions': (response) => refuses(response, 'Overloaded', status, { 'retry-after-ms': '1', ...headers }),
  });
  const { hint } = await chat([user('hi')]).catch((error) => error);
  expect(server.chats).toHaveLength(times);
  if (status === 529) expect(hint).toBe('Wait a little and try again.');
});

test("apfel is found on Ollama's port, and is asked as a small model without the fields that it refuses", async () => {
  const server = await fakeServer();
  const data = [{ id: 'apple-foundationmodel', context_window: 4096 }];
  for (const path of ['/api/tags', '/api/ps']) server.routes[path] = (response) => response.writeHead(404).end();
  server.routes['/v1/models'] = (response) => response.end(JSON.stringify({ data }));
  server.routes['/v1/chat/completions'] = (response, _request, body) => {
    const field = ['logprobs', 'stop'].find((name) => body[name]);
    if (field) return refuses(response, `Parameter '${field}' is not supported by Apple's on-device model.`);
    if (body.messages.at(-1).role !== 'user') return refuses(response, "Last message must have role 'user' or 'tool'");
    deltas(response, { content: 'ls' });
  };
  const home = scratchHome('', { OLLAMA_HOST: server.url });
  const ask = () => home.drift(['--print', 'list files']);
  expect(await ask()).toMatchObject({ stdout: 'ls\n', stderr: expect.stringContaining('Using apple-foundationmodel') });
  expect([server.chats.at(-1).response_format, (await ask()).stdout]).toEqual([undefined, 'ls\n']);
  await home.drift(['ask', 'hello']);
  expect(server.chats.at(-1).max_tokens).toBeLessThanOrEqual(1024);

  const choice = `${home.store}/choice.json`;
  writeFileSync(choice, readFileSync(choice, 'utf8').replace('openai', 'ollama'));
  expect((await ask()).stderr).toMatch(/is not Ollama.*drift models add/s);
});
