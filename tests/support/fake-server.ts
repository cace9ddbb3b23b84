// A deterministic stand-in for Ollama, an OpenAI-compatible server and a model hub. docs/contributing.md describes it.
import { createServer } from 'node:http';
import { text as bodyOf } from 'node:stream/consumers';

export const plan = (...commands) =>
  JSON.stringify({ commands: commands.map((command) => ({ command, description: '' })), clarification_needed: [] });

/** A reply that calls tools, each given as its name and its arguments. */
export const calling = (...calls) => ({ text: '', calls });

/** A reply with probabilities. Each token is its text, or its text, its chance and the token that came second. */
export function weighed(...parts) {
  const tokens = parts.map((part) => {
    const [token, chance = 0.99, rival = '~'] = [part].flat();
    const own = { token, logprob: Math.log(chance) };
    return { ...own, top_logprobs: [own, { token: rival, logprob: Math.log(Math.min(chance, 1 - chance) * 0.9) }] };
  });
  return { text: tokens.map(({ token }) => token).join(''), tokens };
}

export class FakeServer {
  replies;
  requests = [];
  models: object[] = [{ name: 'fake:7b', details: { parameter_size: '7B' } }];
  loaded = [];
  /** Replies for the conversations whose first message starts with a key, such as those of sub-agents. */
  tasks: Record<string, unknown[]> = {};
  /** Handlers by path, which take the place of the built-in ones. */
  routes = {};
  url = '';
  private server = createServer((request, response) => void this.handle(request, response));

  constructor(replies) {
    this.replies = replies;
  }

  /** The bodies of the chat requests so far. */
  get chats() {
    return this.requests.filter(({ path }) => path.includes('/chat')).map(({ body }) => body);
  }

  /** All that the model was told in the last request. */
  get prompt() {
    return this.chats
      .at(-1)
      .messages.map(({ content }) => content)
      .join('\n');
  }

  async listen() {
    await new Promise<void>((resolve) => this.server.listen(0, '127.0.0.1', resolve));
    this.url = `http://127.0.0.1:${(this.server.address() as { port: number }).port}`;
    return this;
  }

  close() {
    this.server.closeAllConnections();
    return new Promise((resolve) => this.server.close(resolve));
  }

  private async handle(request, response) {
    const raw = await bodyOf(request);
    const path = new URL(request.url, this.url).pathname.replace(/sha256:\w+$/, '');
    const body = raw && path !== '/api/blobs/' && JSON.parse(raw);
    this.requests.push({ path, url: request.url, headers: request.headers, body });
    const json = (value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (this.routes[path]) this.routes[path](response, request, body);
    else if (path === '/api/tags') json({ models: this.models });
    else if (path === '/api/ps') json({ models: this.loaded });
    else if (path === '/v1/models') json({ data: [{ id: 'fake' }] });
    else if (path === '/api/chat' || path === '/v1/chat/completions')
      await this.chat(response, path === '/api/chat', body);
    else response.writeHead(404).end();
  }

  private async chat(response, isOllama, body) {
    const own = Object.entries(this.tasks).find(([task]) => body.messages[1]?.content.startsWith(task));
    const replies = own?.[1] ?? this.replies;
    const next = replies.length > 1 ? replies.shift() : replies[0];
    if (typeof next === 'function') return next(response);
    const {
      text,
      end = 'stop',
      pause = undefined,
      calls = [],
      thinking = undefined,
      tokens = undefined,
    } = typeof next === 'string' ? { text: next } : next;
    const piece = (message, logprobs = undefined) =>
      isOllama
        ? `${JSON.stringify({ message, logprobs, done: false })}\n`
        : `data: ${JSON.stringify({ choices: [{ delta: message, logprobs: logprobs && { content: logprobs } }] })}\n\n`;
    response.writeHead(200, { 'content-type': isOllama ? 'application/x-ndjson' : 'text/event-stream' });
    if (thinking) response.write(piece(isOllama ? { thinking } : { reasoning_content: thinking }));
    // The stream is cut inside the first character that takes several bytes.
    const bytes = Buffer.from(piece({ content: text }, tokens));
    const cut = bytes.findIndex((byte) => byte > 0x7f) + 1;
    if (cut > 0) await new Promise((resolve) => response.write(bytes.subarray(0, cut), () => setTimeout(resolve, 20)));
    response.write(bytes.subarray(cut));
    for (const [index, [name, input]] of calls.entries()) {
      const json = JSON.stringify(input);
      const parts = isOllama
        ? [{ function: { name, arguments: input } }]
        : [
            { index, id: `call${index}`, function: { name, arguments: json.slice(0, 5) } },
            { index, function: { arguments: json.slice(5) } },
          ];
      for (const part of parts) response.write(piece({ tool_calls: [part] }));
    }
    await pause;
    if (end === null) return response.end();
    const usage = { prompt_tokens: 11, completion_tokens: 7 };
    response.end(
      isOllama
        ? `${JSON.stringify({ message: { content: '' }, done: true, done_reason: end, prompt_eval_count: 11, eval_count: 7 })}\n`
        : `: comment\n\ndata: ${JSON.stringify({ choices: [{ delta: {}, finish_reason: end }] })}\n\ndata: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`,
    );
  }
}
