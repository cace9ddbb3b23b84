// HTTP on node:http. The first use of Node's fetch costs more than the rest of Drift's start, it ignores proxy
// settings, and it gives up on a model that takes five minutes to load.
import type { Agent, IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { attempt, MALFORMED } from '../../core/errors.ts';
import { isLoopback } from './endpoint.ts';

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Readable;
  signal?: AbortSignal | undefined;
  socketPath?: string | undefined;
  /** The longest silence to put up with. */
  silenceMs: number;
}

const MOST_REDIRECTS = 8;
export const LONGEST_BODY = 4_000_000;

async function proxyAgent(url: URL): Promise<Agent | undefined> {
  if (isLoopback(url.hostname)) return undefined;
  const proxy = (await import('proxy-from-env')).getProxyForUrl(url.href);
  if (!proxy) return undefined;
  return url.protocol === 'https:'
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
}

export async function send(address: string, options: HttpRequest): Promise<IncomingMessage> {
  const url = new URL(address);
  const transport = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const { body, silenceMs, ...rest } = options;
  // No kept-alive connections: a stale one fails the next request.
  const agent = (await proxyAgent(url)) ?? false;
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const request = transport.request(url, { ...rest, agent, timeout: silenceMs }, (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    request.on('timeout', () => {
      (response ?? request).destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
    });
    request.on('error', reject);
    if (typeof body === 'object') body.on('error', reject).pipe(request);
    else request.end(body);
  });
}

/** For downloads only: a prompt must go nowhere but to the address that the user set. */
export async function getFollowingRedirects(address: string, options: HttpRequest): Promise<IncomingMessage> {
  let url = address;
  for (let hops = 0; ; hops++) {
    const response = await send(url, options);
    const { location } = response.headers;
    if (!location || Math.floor(statusOf(response) / 100) !== 3 || hops === MOST_REDIRECTS) return response;
    response.destroy();
    url = new URL(location, url).href;
  }
}

export function statusOf(response: IncomingMessage): number {
  return response.statusCode ?? 0;
}

/** The first megabytes, which is more than any answer that is read whole. */
export async function bodyText(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > LONGEST_BODY) break;
  }
  return text;
}

/** Undefined if the text is no JSON. What a server sends may have any shape, so read the result with care. */
export function parsedJson<Shape>(text: string): Shape | undefined {
  return attempt(MALFORMED, () => JSON.parse(text)) ?? undefined;
}
