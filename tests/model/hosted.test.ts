// The behaviours of hosted and reasoning models, each copied from its vendor's documents into the fake server.
import { calling, plan } from '../support/fake-server.ts';
import { fakeServer, gate, homeWithModel, scratchHome } from '../support/fixtures.ts';
import { agentIn } from '../support/web.ts';

const ASK = ['--print', 'list files'];
const events = (response, ...deltas) =>
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(deltas.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(''));
const says = (response, content, more = {}) => events(response, { delta: { content, ...more }, finish_reason: 'stop' });
const refuses = (response, message, status = 400) =>
  response.writeHead(status).end(JSON.stringify({ error: { message } }));

/** `serve` gets each request's body, and answers it as that vendor would. */
async function hosted(serve) {
  const server = await fakeServer();
  server.routes['/v1/chat/completions'] = (response, _request, body) => serve(response, body);
  return {
    server,
    home: scratchHome('', { DRIFT_PROVIDER: 'openai', DRIFT_ENDPOINT: server.url, DRIFT_MODEL: 'big' }),
  };
}

const capOf = (body) => body.max_tokens ?? body.max_completion_tokens;
const reasoningFor = (tokens) => (response, body) =>
  capOf(body) > tokens
    ? says(response, plan('ls'))
    : events(response, { delta: { reasoning: plan('rm -r build') }, finish_reason: 'length' });

test.each([
  ['reasoning counts against the cap', 1, reasoningFor(1400)],
  ['reasoning takes far more than usual', 2, reasoningFor(5000)],
  [
    "OpenAI's reasoning models refuse three fields, one at a time",
    1,
    (response, body) => {
      const field = ['max_tokens', 'temperature', 'top_p'].find((name) => name in body);
      return field
        ? refuses(response, `Unsupported parameter: '${field}' is not supported with this model.`)
        : says(response, plan('ls'));
    },
  ],
  [
    'Claude refuses temperature together with top_p',
    1,
    (response, body) =>
      'top_p' in body || body.temperature !== 0
        ? refuses(response, '`temperature` and `top_p` cannot both be specified for this model.')
        : says(response, plan('ls')),
  ],
  [
    'vLLM counts the cap against its window',
    2,
    (response, body) =>
      capOf(body) > 2000
        ? refuses(
            response,
            `'max_tokens' or 'max_completion_tokens' is too large: ${capOf(body)}. This model's maximum context length is 2048 tokens`,
          )
        : says(response, plan('ls')),
  ],
  [
    'Magistral writes a list of parts',
    1,
    (response) =>
      says(response, [
        { type: 'thinking', thinking: [{ type: 'text', text: plan('rm -r build') }] },
        { type: 'text', text: plan('ls') },
      ]),
  ],
  [
    'a draft stands before a bare closing tag',
    1,
    (response) => says(response, `${plan('rm -r build')}\n</think>\n${plan('ls')}`),
  ],
  [
    'prose stands before the opening tag',
    1,
    (response) => says(response, `Well. <think>${plan('rm -r build')}</think>${plan('ls')}`),
  ],
])('%s: the first request works, and a later one costs %i', async (_name, calls, serve) => {
  const { home, server } = await hosted(serve);
  expect(await home.drift(ASK)).toMatchObject({ code: 0, stdout: 'ls\n' });
  const earlier = server.chats.length;
  expect((await home.drift(ASK)).stdout).toBe('ls\n');
  expect(server.chats.length - earlier).toBe(calls);
});

test('Groq counts the cap against a quota', async () => {
  const { home } = await hosted((response, body) =>
    capOf(body) > 6000
      ? refuses(response, 'Request too large on tokens per minute (TPM): Limit 6000, Requested 8230', 413)
      : says(response, 'Hi.'),
  );
  expect((await home.drift(['ask', 'hello'])).stdout).toBe('Hi.\n');
});

test.each([
  [
    "OpenAI's empty quota is final",
    429,
    { error: { message: 'You exceeded your quota.', code: 'insufficient_quota' } },
    /payment.*Add credit/,
  ],
  ["Gemini's error is an array", 400, [{ error: { message: 'API key not valid.' } }], /API key not valid/],
  [
    "Ollama's cloud wants a sign-in",
    401,
    { error: 'unauthorized', signin_url: 'https://example.com' },
    /`ollama signin`/,
  ],
])('%s', async (_name, status, body, line) => {
  const { home, server } = await hosted((response) => response.writeHead(status).end(JSON.stringify(body)));
  expect([(await home.drift(ASK)).stderr, server.chats.length]).toEqual([expect.stringMatching(line), 1]);
});

/** One turn of a chat, through the page's socket. */
async function chatWith(home, words) {
  return (await (await agentIn(home)).say(words)).findLast(({ type }) => type === 'error' || type === 'text');
}

const LIST = { index: 0, id: 'a', function: { name: 'list', arguments: '{}' } };
const SIGNED = { extra_content: { google: { thought_signature: 'sig' } } };

test.each([
  ["Gemini's signature", { tool_calls: [{ ...LIST, ...SIGNED }] }, { tool_calls: [SIGNED] }],
  ["DeepSeek's reasoning", { reasoning_content: 'hm', tool_calls: [LIST] }, { reasoning_content: 'hm' }],
])(
  '%s goes back with its tool call, behind a gateway that has tools only without reasoning',
  async (_name, delta, echo) => {
    const { home, server } = await hosted((response, body) => {
      if (body.reasoning_effort !== 'none')
        return refuses(response, 'Function tools with reasoning_effort are not supported for this model.');
      return body.messages.at(-1).role === 'tool'
        ? says(response, 'Done.')
        : events(response, { delta, finish_reason: 'tool_calls' });
    });
    expect(await chatWith(home, 'look')).toMatchObject({ text: 'Done.' });
    expect(server.chats.at(-1).messages.at(-2)).toMatchObject(echo);
  },
);

test('Ollama gets its thinking back with a tool call, and gpt-oss a level', async () => {
  const { home, server } = await homeWithModel({ ...calling(['list', {}]), thinking: 'hm' }, 'Done.');
  server.models = [{ name: 'gpt-oss:20b', details: { parameter_size: '20B' } }];
  await chatWith(home, 'look');
  expect(server.chats.at(-1)).toMatchObject({
    think: 'low',
    messages: expect.arrayContaining([expect.objectContaining({ thinking: 'hm' })]),
  });
});

test('ask prints no reasoning that a bare tag ends, however slowly it comes from a model known for that', async () => {
  const pause = gate();
  const slowly = async (response) => {
    response.write(`${JSON.stringify({ message: { content: 'Let me see' } })}\n`);
    await pause;
    response.end(`${JSON.stringify({ message: { content: '</think>Four.' }, done: true })}\n`);
  };
  const { home } = await homeWithModel('Let me see\n</think>\n\nFour.', slowly);
  expect((await home.drift(['ask', 'sum'])).stdout).toBe('Four.\n');
  setTimeout(pause.open, 1500);
  expect((await home.drift(['ask', 'sum'])).stdout).toBe('Four.\n');
});

test('a tag that the request is about stays in the command', async () => {
  const { home } = await homeWithModel(plan('echo "a</think>b"'));
  expect((await home.drift(['--print', 'print a</think>b'])).stdout).toBe('echo "a</think>b"\n');
});

describe.each(['ollama', 'openai'])('%s', (provider) => {
  const flooding =
    (piece, status = 200, everyMs = 0) =>
    (response) => {
      response.writeHead(status);
      const timer = setInterval(() => response.write(piece), everyMs);
      response.on('close', () => clearInterval(timer));
    };
  const text = 'word '.repeat(20_000);
  const chunk =
    provider === 'ollama'
      ? `${JSON.stringify({ message: { content: text } })}\n`
      : `data: ${JSON.stringify({ choices: [{ delta: { content: text } }] })}\n\n`;

  test.each([
    ['an endless reply', flooding(chunk), /^drift: .*past 500,000 characters[^\n]*\n$/],
    ['an endless line', flooding(text), /^drift: .*far more than any reply[^\n]*\n$/],
    ['an endless error', flooding(text, 500), /^drift: .*HTTP 500[^\n]*\n$/],
    ['silence', () => {}, /^Waiting for fake.*1 second.*\ndrift: fake has said nothing[^\n]*\n$/],
    ['blank lines for ever', flooding('\n', 200, 100), /^Waiting for fake.*\ndrift: fake has said nothing[^\n]*\n$/],
  ])('%s ends with one line', async (name, reply, said) => {
    const home = scratchHome('', {
      DRIFT_PROVIDER: provider,
      DRIFT_ENDPOINT: (await fakeServer(reply)).url,
      DRIFT_MODEL: 'fake',
    });
    if (!name.includes('endless')) home.configure({ wait_seconds: 1 });
    expect(await home.drift(ASK)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(said) });
  });
});
