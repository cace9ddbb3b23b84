// `drift web` in a scratch home, and a client for its routes and its socket.
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { afterThisTest } from './fixtures.ts';
import { until } from './home.ts';

export async function startWeb(home, args = [], env = {}) {
  const process = home.start(['web', '--no-open', ...args], { env });
  afterThisTest(() => process.child.kill() && process.done);
  const [address] = await until(
    () => /^.*(?=\n)/.exec(process.seen.stdout),
    () => process.seen.stderr,
  );
  const { origin, port, search } = new URL(address);
  const call = async (path, headers = {}, body = undefined) => {
    const sent = request({ host: '127.0.0.1', port, path, headers, method: body ? 'POST' : 'GET' }).end(
      body && JSON.stringify(body),
    );
    const [response] = await once(sent, 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const signIn = async () => ({ origin, cookie: (await call(`/${search}`)).headers['set-cookie'][0].split(';')[0] });
  const socket = (headers) => new WebSocket(`ws://127.0.0.1:${port}/api/chat`, { headers });
  return { ...process, address, origin, search, call, signIn, socket };
}

/** The agent with no screen. `answers` are given in turn: "all", "always", "none", a list, or a function that returns one of them. */
export async function agentIn(home, env = {}) {
  const web = await startWeb(home, [], env);
  const socket = web.socket(await web.signIn());
  await once(socket, 'open');
  const send = (message) => socket.send(JSON.stringify(message));
  const act = (message, ...answers) =>
    new Promise<object[]>((resolve) => {
      const events = [];
      socket.removeAllListeners('message').on('message', (data) => {
        const event = JSON.parse(data);
        events.push(event);
        if (event.type === 'state' && !event.busy) resolve(events);
        if (event.type !== 'approve' && event.type !== 'inquire') return;
        const next = answers.shift() ?? 'none';
        const answer = typeof next === 'function' ? next() : next;
        const values = /^(all|always)$/.test(answer)
          ? event.requests.map(({ step }) => step.id)
          : answer === 'none'
            ? []
            : answer;
        send({ type: 'answer', values, always: answer === 'always' ? values : [] });
      });
      send(message);
    });
  return { send, act, say: (words, ...answers) => act({ type: 'say', text: words }, ...answers) };
}
