import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { failureText } from '../../agent/project.ts';
import type { SettingFlags } from '../../config/settings.ts';
import { DENIED, DriftError, errorCode, errorMessage } from '../../core/errors.ts';
import type { Session } from '../../workflow/front.ts';
import { type ApiRoute, routesOf } from './api.ts';
import { Auth, HttpError } from './auth.ts';
import { PageConversation } from './conversation.ts';
import { LiveSettings } from './settings.ts';

const LARGEST_MESSAGE_BYTES = 1_000_000;
const ASSETS: Record<string, [file: string, type: string]> = {
  '/': ['index.html', 'text/html'],
  '/page.js': ['page.js', 'text/javascript'],
  '/page.css': ['page.css', 'text/css'],
};
const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}

async function inputOf(request: IncomingMessage, url: URL): Promise<unknown> {
  if (request.method === 'GET') return Object.fromEntries(url.searchParams);
  if (!(Number(request.headers['content-length']) <= LARGEST_MESSAGE_BYTES))
    throw new HttpError(413, 'The request is too large, or has no length.');
  return json(request).catch(() => Promise.reject(new HttpError(400, 'The request is not JSON.')));
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  routes: Map<string, ApiRoute>,
): Promise<void> {
  const url = new URL(`http://127.0.0.1/${request.url?.replace(/^\//, '')}`);
  const asset = request.method === 'GET' ? ASSETS[url.pathname] : undefined;
  if (asset) return send(response, 200, asset[1], readFileSync(join(__dirname, 'web', asset[0])));
  const route = routes.get(`${request.method} ${url.pathname}`);
  if (!route) throw new HttpError(404, 'There is no such route.');
  send(response, 200, 'application/json', JSON.stringify(await route(await inputOf(request, url))));
}

export async function serve(
  session: Session,
  flags: SettingFlags,
  port: number,
): Promise<{ address: string; ended: Promise<'idle' | 'stopped'> }> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error: unknown) => {
    const cause = errorCode(error) === 'EADDRINUSE' ? 'it is in use' : errorMessage(error);
    throw new DriftError(`Port ${port} cannot be used: ${cause}.`, 'Give another, or leave --port out.');
  });
  const auth = new Auth((server.address() as AddressInfo).port);
  const live = new LiveSettings(session, flags);
  const conversation = new PageConversation(session, live);
  const routes = routesOf(session, live, conversation);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LARGEST_MESSAGE_BYTES });
  let lastUsed = Date.now();
  const onUse = (): void => {
    lastUsed = Date.now();
  };

  server.on('request', async (request, response) => {
    try {
      const cookie = auth.admit(request);
      // An open tab looks for news by itself, which is nobody's use of it.
      if (!request.headers['x-drift-following']) onUse();
      if (cookie) response.writeHead(303, { ...HEADERS, 'set-cookie': cookie, location: '/' }).end();
      else {
        if (request.method === 'POST') live.refresh();
        await answer(request, response, routes);
      }
    } catch (error) {
      send(
        response,
        error instanceof HttpError
          ? error.status
          : error instanceof DriftError || DENIED.includes(errorCode(error) ?? '')
            ? 409
            : 500,
        'text/plain',
        failureText(error),
      );
    }
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    try {
      auth.admit(request);
      sockets.handleUpgrade(request, socket, head, (connection) => conversation.admit(connection, onUse));
    } catch (error) {
      const { status } = error as HttpError;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    }
  });

  const ended = new Promise<'idle' | 'stopped'>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('stopped'));
    setInterval(() => {
      if (conversation.isWorking) onUse();
      if (Date.now() - lastUsed > session.settings.web_idle_minutes * 60_000) resolve('idle');
    }, 500);
  }).finally(() => conversation.stop());
  return { address: auth.address, ended };
}
