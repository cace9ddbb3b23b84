// The resident process that keeps one model warm. It serves streamed chat completions on a private socket.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { errorMessage } from '../../core/errors.ts';
import { type Completion, loadModel, PromptTooLong } from './llama.ts';

export interface HelperOptions {
  socketPath: string;
  modelFile: string;
  engineEntry: string;
  prefixFolder: string;
  idleMs: number;
}

const { socketPath, modelFile, engineEntry, prefixFolder, idleMs }: HelperOptions = JSON.parse(process.argv[2] ?? '');

let queue: Promise<void> = Promise.resolve();
let waiting = 0;
let lastUsed = Date.now();
let broken = false;

async function answer(request: IncomingMessage, response: ServerResponse, gone: AbortSignal): Promise<void> {
  const send = (event: object): void => {
    if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`data: ${JSON.stringify(event)}\n\n`);
  };
  try {
    const completion = (await json(request)) as Completion;
    const outcome = await (await generator)(completion, (content) => send({ choices: [{ delta: { content } }] }), gone);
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

const server = createServer((request, response) => {
  const client = new AbortController();
  response.on('close', () => client.abort());
  waiting++;
  queue = queue.then(async () => {
    await answer(request, response, client.signal);
    waiting--;
    lastUsed = Date.now();
  });
});

await new Promise<void>((resolve) => server.listen(socketPath, resolve));
const socketInode = statSync(socketPath).ino;
const ownsSocket = (): boolean => statSync(socketPath, { throwIfNoEntry: false })?.ino === socketInode;

// One model in memory at a time: a helper that loses its socket finishes its work and leaves.
for (const name of readdirSync(dirname(socketPath))) {
  const other = join(dirname(socketPath), name);
  if (other !== socketPath) rmSync(other, { force: true });
}

const generator = loadModel(engineEntry, modelFile, prefixFolder).catch((error: unknown) => {
  throw new Error(`cannot load ${modelFile}: ${errorMessage(error)}`);
});
generator.catch((error: unknown) => {
  console.error(error);
  broken = true;
});

setInterval(() => {
  if (waiting > 0 || (!broken && ownsSocket() && Date.now() - lastUsed < idleMs)) return;
  if (ownsSocket()) rmSync(socketPath);
  process.exit(0);
}, 1000);

// The client may have been interrupted already, which is no reason to stop loading.
process.send?.('listening', undefined, undefined, () => {});
