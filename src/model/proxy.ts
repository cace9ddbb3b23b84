// A model that one Drift lends to another over a socket. Each reply is lines of JSON: its pieces, and then the whole.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { Cancelled, DriftError, errorMessage } from '../core/errors.ts';
import type { ChatRequest, Model } from './model.ts';
import { ModelError } from './transport/failures.ts';
import { send } from './transport/http.ts';

const LISTENERS = ['onText', 'onThinking', 'onArguments'] as const;
const LARGEST_REQUEST_BYTES = 20_000_000;

interface Line {
  /** The listener's text is its first `kept` characters, and then `more`. */
  piece?: { listener: (typeof LISTENERS)[number]; kept: number; more: string };
  result?: unknown;
  error?: { kind: ModelError['kind'] | undefined; message: string; hint: string | undefined };
}

async function resultFor(
  model: Model,
  request: IncomingMessage,
  response: ServerResponse,
  write: (line: Line) => void,
): Promise<unknown> {
  if (request.url === '/model') return { ...model, secrets: undefined, pickedBecause: undefined };
  if (request.url === '/abilities') return model.abilities();
  const stopper = new AbortController();
  response.on('close', () => stopper.abort());
  const listeners = LISTENERS.map((listener) => {
    let last = '';
    const onText = (text: string): void => {
      const kept = text.startsWith(last) ? last.length : 0;
      write({ piece: { listener, kept, more: text.slice(kept) } });
      last = text;
    };
    return [listener, onText];
  });
  return model.chat({
    ...((await json(request)) as ChatRequest),
    ...Object.fromEntries(listeners),
    isWatched: true,
    signal: stopper.signal,
  });
}

/** The borrower can only talk to this one model. It never learns a key or an address. */
export async function lend(model: Model, socketPath: string, token: string): Promise<void> {
  const server = createServer(async (request, response) => {
    const { authorization, 'content-length': length } = request.headers;
    if (authorization !== token || !(Number(length) <= LARGEST_REQUEST_BYTES)) return void response.destroy();
    const write = (line: Line): void => void response.write(`${JSON.stringify(line)}\n`);
    await resultFor(model, request, response, write).then(
      (result) => write({ result }),
      (error: ModelError) => write({ error: { kind: error.kind, message: errorMessage(error), hint: error.hint } }),
    );
    response.end();
  });
  await once(server.listen(socketPath), 'listening');
}

/** `loan` is the token and the socket's path, with a colon between. */
export async function borrow(loan: string): Promise<Model> {
  const [token = '', socketPath] = loan.split(':');
  const call = async <Result>(route: string, request: Partial<ChatRequest> = {}): Promise<Result> => {
    const body = JSON.stringify({ ...request, signal: undefined });
    const headers = { authorization: token, 'content-length': String(Buffer.byteLength(body)) };
    const texts = { onText: '', onThinking: '', onArguments: '' };
    try {
      // The lender has the limit on silence.
      const response = await send(`http://localhost/${route}`, {
        method: 'POST',
        socketPath,
        headers,
        body,
        signal: request.signal,
        silenceMs: 0,
      });
      for await (const line of createInterface(response)) {
        const { piece, result, error }: Line = JSON.parse(line);
        if (error)
          throw error.kind
            ? new ModelError(error.kind, error.message, error.hint ?? '')
            : new DriftError(error.message, error.hint);
        if (!piece) return result as Result;
        texts[piece.listener] = texts[piece.listener].slice(0, piece.kept) + piece.more;
        request[piece.listener]?.(texts[piece.listener]);
      }
    } catch (error) {
      if (error instanceof DriftError) throw error;
    }
    if (request.signal?.aborted) throw new Cancelled();
    throw new DriftError(
      "Your own machine's model cannot be reached over this ssh connection.",
      'Run the command again. sshd has to allow the forwarding of sockets.',
    );
  };
  return {
    ...(await call<Model>('model')),
    abilities: () => call('abilities'),
    chat: (request) => call('chat', request),
  };
}
