import type { IncomingMessage } from 'node:http';
import { Cancelled } from '../../core/errors.ts';
import { ifServerFails, ModelError, refusal, type Server, unreachable } from './failures.ts';
import { bodyText, LONGEST_BODY, send, statusOf } from './http.ts';

export interface ServerCall {
  body?: string | undefined;
  method?: string | undefined;
  signal?: AbortSignal | undefined;
  silenceMs: number;
}

/** For work such as a pull. A reply has the limit of middleware/timeout.ts instead. */
export const WORK_SILENCE_MS = 600_000;
export const LOOKUP_SILENCE_MS = 5000;
/** For a server that may not be there at all. */
export const FIRST_LOOK_MS = 2000;

const LONGEST_STREAM = 64_000_000;
const RETRIES = 2;
const LONGEST_WAIT_MS = 20_000;

function retryDelayMs({ headers }: IncomingMessage, attempt: number): number {
  if (headers['retry-after-ms']) return Number(headers['retry-after-ms']);
  const after = headers['retry-after'];
  if (!after) return 300 * 2 ** attempt;
  return Math.max(0, Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000);
}

/** Returns a successful response or throws a ModelError. After a passing fault, the server is asked again. */
export async function callServer(server: Server, url: string, call: ServerCall): Promise<IncomingMessage> {
  const request = {
    ...call,
    method: call.method ?? (call.body === undefined ? 'GET' : 'POST'),
    headers: {
      'content-type': 'application/json',
      'content-length': String(Buffer.byteLength(call.body ?? '')),
      ...server.headers,
    },
    socketPath: server.socketPath,
  };
  for (let attempt = 0; ; attempt++) {
    const response = await send(url, request).catch((error: unknown) => {
      throw call.signal?.aborted ? new Cancelled() : unreachable(server, error);
    });
    if (statusOf(response) < 300) return response;
    const failure = refusal(server, statusOf(response), await bodyText(response).catch(ifServerFails('')));
    const delayMs = retryDelayMs(response, attempt);
    const told = response.headers['x-should-retry'];
    const mayPass = told ? told === 'true' : server.isTransient(failure.status);
    const isFinal = !mayPass || failure.kind === 'auth' || failure.kind === 'too-long';
    if (isFinal || attempt === RETRIES || !(delayMs <= LONGEST_WAIT_MS)) throw failure;
    const { setTimeout: sleep } = await import('node:timers/promises');
    await sleep(delayMs, undefined, { signal: call.signal }).catch(() => {
      throw new Cancelled();
    });
  }
}

/** A streamed body, in pieces that end where a line does. One that has no end is cut off. */
export async function* wholeLines(server: Server, response: IncomingMessage): AsyncGenerator<string> {
  let [rest, total] = ['', 0];
  for await (const piece of response.setEncoding('utf8')) {
    const end = piece.lastIndexOf('\n') + 1;
    if (end > 0) yield rest + piece.slice(0, end);
    rest = (end > 0 ? '' : rest) + piece.slice(end);
    total += piece.length;
    if (rest.length > LONGEST_BODY || total > LONGEST_STREAM)
      throw new ModelError(
        'endless',
        `${server.label} sent far more than any reply holds, so Drift hung up.`,
        'Check its address.',
      );
  }
  yield `${rest}\n`;
}
