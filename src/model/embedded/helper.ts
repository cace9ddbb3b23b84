// The resident process that keeps one model warm. It serves streamed chat completions on a private socket.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { errorMessage } from '../../core/errors.ts';
import { type Completion, type Generate, loadModel, type ModelFiles, PromptTooLong } from './llama.ts';
import { followShells } from './prefetch.ts';

export interface HelperOptions extends ModelFiles {
  socketPath: string;
  driftEntry: string;
  /** Where shells write their folder. */
  noteFile: string;
  idleMs: number;
}

const options: HelperOptions = JSON.parse(process.argv[2] ?? '');
const { socketPath, modelFile, noteFile, idleMs } = options;

let queue: Promise<void> = Promise.resolve();
let waiting = 0;
let lastUsed = Date.now();
let broken = false;
/** The model that the last request named, if that was for a command. */
let planner: string | undefined;
let readingAhead: AbortController | undefined;

async function answer(completion: Completion, response: ServerResponse, gone: AbortSignal): Promise<void> {
  const send = (event: object): void => {
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`data: ${JSON.stringify(event)}\n\n`);
  };
  try {
    const onText: Parameters<Generate>[1] = (content, logprob) =>
      send({ choices: [{ delta: { content }, logprobs: logprob && { content: [logprob] } }] });
    const outcome = await (await generator)(completion, onText, gone);
    send({
      choices: [{ delta: {}, finish_reason: outcome.finishReason }],
      usage: { prompt_tokens: outcome.promptTokens, completion_tokens: outcome.replyTokens },
    });
  } catch (error) {
    const failure = { error: { message: errorMessage(error) } };
    if (error instanceof PromptTooLong) response.writeHead(400).write(JSON.stringify(failure));
    else send(failure);
  }
  response.end();
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const client = new AbortController();
  response.on('close', () => client.abort());
  const completion = (await json(request)) as Completion;
  // Reading ahead gives way to all else, and does not keep the helper alive.
  const isAhead = completion.max_tokens === 0;
  readingAhead?.abort();
  readingAhead = isAhead ? client : undefined;
  if (!isAhead) planner = completion.stable_messages ? completion.model : undefined;
  queue = queue.then(() => answer(completion, response, client.signal));
  await queue;
  if (!isAhead) lastUsed = Date.now();
}

const server = createServer((request, response) => {
  waiting++;
  void serve(request, response)
    .catch(() => response.destroy())
    .finally(() => waiting--);
});

await new Promise<void>((resolve) => server.listen(socketPath, resolve));
const socketInode = statSync(socketPath).ino;
const ownsSocket = (): boolean => statSync(socketPath, { throwIfNoEntry: false })?.ino === socketInode;

// One model in memory at a time: a helper that loses its socket finishes its work and leaves.
for (const name of readdirSync(dirname(socketPath))) {
  const other = join(dirname(socketPath), name);
  if (other !== socketPath) rmSync(other, { force: true });
}

const generator = loadModel(options).catch((error: unknown) => {
  throw new Error(`cannot load ${modelFile}: ${errorMessage(error)}`);
});
generator.catch((error: unknown) => {
  console.error(error);
  broken = true;
});

followShells(noteFile, options.driftEntry, () => (ownsSocket() ? planner : undefined));

setInterval(() => {
  if (waiting > 0 || (!broken && ownsSocket() && Date.now() - lastUsed < idleMs)) return;
  if (ownsSocket()) for (const own of [socketPath, noteFile]) rmSync(own, { force: true });
  process.exit(0);
}, 1000);

// The client may have been interrupted already, which is no reason to stop loading.
process.send?.('listening', undefined, undefined, () => {});
