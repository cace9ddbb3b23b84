import { readFileSync } from 'node:fs';
import { type ModelResponse, Ollama, type Message as OllamaMessage, type Tool } from 'ollama/browser';
import type { Settings } from '../../config/schema.ts';
import { Cancelled, DriftError, errorCode, errorMessage, orUndefined } from '../../core/errors.ts';
import type { Progress } from '../../core/reporter.ts';
import { adapterPath } from '../embedded/layout.ts';
import {
  type Abilities,
  billionsIn,
  type ChatRequest,
  CONTEXT_TOKENS,
  isSmall,
  type Message,
  type Model,
  type Reply,
  type SetupDialog,
} from '../model.ts';
import { CODER_MODEL, TAUGHT_MODEL } from '../selection/catalog.ts';
import type { Endpoint } from '../transport/endpoint.ts';
import { brokeDown, complaintIn, ModelError, notUnderstood, type Server } from '../transport/failures.ts';
import { bodyText } from '../transport/http.ts';
import { callServer, LOOKUP_SILENCE_MS, WORK_SILENCE_MS, wholeLines } from '../transport/server.ts';
import { type Logprob, TOP_LOGPROBS, withTokens } from './logprobs.ts';

/** Fields that the server sends and the client's types lack. */
export type Listed = ModelResponse & { remote_host?: string; context_length?: number };

/** Ollama holds the taught model as two: the base alone, and the base with the adapter of one release. */
export const TAUGHT_BASE = `${TAUGHT_MODEL.name}-base`;
export const taughtTag = (): string => `${TAUGHT_MODEL.name}-${readFileSync(`${adapterPath()}.id`, 'utf8')}`;
export const isPartOfTaught = (name: string): boolean => name.startsWith(`${TAUGHT_MODEL.name}-`);

export function ollamaServer(endpoint: Endpoint, model: string = CODER_MODEL.name): Server {
  const url = endpoint.url.replace(/\/(v1|api)$/, '');
  return {
    ...endpoint,
    url,
    label: `Ollama at ${url}`,
    hintForUnreachable: 'Start it with `ollama serve`, or set DRIFT_PROVIDER=embedded to do without it.',
    hintForMissing: `Get it with \`ollama pull ${model}\`, or choose another with DRIFT_MODEL.`,
  };
}

/** The client's own abort does nothing before the first byte, and it prints error pages to stdout: so, our transport. */
function clientOf(server: Server, silenceMs: number, signal?: AbortSignal): Ollama {
  const transport = async (url: string, init: { body?: string; method?: string }): Promise<unknown> => {
    const response = await callServer(server, url, { body: init.body, method: init.method, signal, silenceMs });
    const getReader = (): unknown => {
      const pieces = wholeLines(server, response);
      const read = async (): Promise<unknown> => {
        const { done, value = '' } = await pieces.next();
        // The client would print each line that is not JSON.
        const lines = value.split('\n').filter((line: string) => orUndefined(() => JSON.parse(line)));
        return { done, value: Buffer.from(lines.map((line: string) => `${line}\n`).join('')) };
      };
      return { read, releaseLock: () => {} };
    };
    return { ok: true, json: async () => JSON.parse(await bodyText(response)), body: { getReader } };
  };
  return new Ollama({ host: server.url, fetch: transport as unknown as typeof fetch });
}

export async function listModels(server: Server, silenceMs: number = LOOKUP_SILENCE_MS): Promise<Listed[]> {
  const listing = await clientOf(server, silenceMs)
    .list()
    .catch((error: unknown) => {
      if (error instanceof DriftError) throw error;
    });
  if (!Array.isArray(listing?.models)) throw notUnderstood(server);
  return listing.models;
}

function canonical(name: string): string {
  return name.toLowerCase().replace(/^(registry\.ollama\.ai\/)?library\/|:(latest|local)$/g, '');
}

function findModel(models: Listed[], name: string): Listed | undefined {
  return models.find((model) => canonical(model.name ?? model.model) === canonical(name));
}

function cloudHost(name: string, listed?: Listed): string | undefined {
  return listed?.remote_host?.replace(/^\w+:\/\/|:443$/g, '') ?? (/[:-]cloud$/i.test(name) ? 'ollama.com' : undefined);
}

function billionsOf(name: string, listed?: Listed): number | undefined {
  return billionsIn(listed?.details?.parameter_size ?? '') ?? (listed ? undefined : billionsIn(name));
}

/** The best local chat model that is already pulled: ours, else the largest that still answers quickly. */
export function suitableModel(models: Listed[]): string | undefined {
  const quickBillions = 9;
  const score = (model: Listed): number => {
    const billions = billionsOf(model.name, model) ?? 3;
    return billions > quickBillions ? -billions : billions * (/code/i.test(model.name) ? 1.5 : 1);
  };
  const chatModels = models.filter(
    (model) =>
      !cloudHost(model.name, model) &&
      !/embed|bert|minilm|\bbge|rerank|guard|[:-]base\b/i.test(`${model.name} ${model.details?.family}`),
  );
  if (findModel(models, TAUGHT_BASE)) return TAUGHT_MODEL.name;
  return (findModel(chatModels, CODER_MODEL.name) ?? chatModels.sort((a, b) => score(b) - score(a))[0])?.name;
}

function whyPicked(name: string, models: Listed[]): string | undefined {
  if (models.length < 2) return undefined;
  return [TAUGHT_MODEL.name, CODER_MODEL.name].includes(canonical(name))
    ? "it is a quick model that suits Drift's job"
    : `of your ${models.length} models it is the largest local one that should answer quickly`;
}

export async function pullModel(server: Server, name: string, dialog: SetupDialog): Promise<void> {
  let layer: { digest: string; bar: Progress } | undefined;
  try {
    for await (const part of await clientOf(server, WORK_SILENCE_MS).pull({ model: name, stream: true })) {
      if (!(part.total > 1_000_000)) continue;
      if (layer?.digest !== part.digest) {
        layer?.bar.end();
        layer = { digest: part.digest, bar: dialog.progress(name, part.total) };
      }
      layer.bar.update(part.completed ?? 0);
    }
  } catch (error) {
    if (error instanceof DriftError) throw error;
    throw new ModelError(
      'missing',
      `Ollama could not pull ${name} (${complaintIn(errorMessage(error), server)}).`,
      `Try \`ollama pull ${name}\`, or set DRIFT_PROVIDER=embedded.`,
    );
  } finally {
    layer?.bar.end();
  }
}

export async function removeModel(server: Server, name: string): Promise<void> {
  await clientOf(server, LOOKUP_SILENCE_MS).delete({ model: name });
}

function loadedModels(server: Server): Promise<Listed[]> {
  return clientOf(server, LOOKUP_SILENCE_MS)
    .ps()
    .then(({ models }) => [...models])
    .catch(() => []);
}

/** Room for tool results, at a cost in memory that a laptop can bear. */
const CONVERSATION_TOKENS = 16_384;

async function abilitiesOf(server: Server, model: string, window: number): Promise<Abilities> {
  const shown = await clientOf(server, LOOKUP_SILENCE_MS)
    .show({ model })
    .catch(() => undefined);
  const [, trained] = Object.entries(shown?.model_info ?? {}).find(([key]) => key.endsWith('.context_length')) ?? [];
  return {
    tools: shown?.capabilities?.includes('tools'),
    thinks: shown?.capabilities?.includes('thinking') ?? false,
    window: Math.min(window, Number(trained) || window),
  };
}

function onTheWire({ role, content, calls, answers }: Message, model: string): OllamaMessage {
  const echo = calls?.[0]?.echo;
  const toolCalls = calls?.map((call) => ({
    function: { name: call.name, arguments: orUndefined(() => JSON.parse(call.arguments)) ?? {} },
  }));
  return {
    role,
    content,
    tool_calls: toolCalls,
    tool_name: answers?.name,
    ...(echo?.model === model && echo.ofMessage),
  };
}

async function chat(
  server: Server,
  fixed: { model: string; window: number; keepAlive: number },
  request: ChatRequest,
): Promise<Reply> {
  const reply: Reply = { text: '', finished: false };
  let thinking = '';
  const body = {
    model: fixed.model,
    messages: request.messages.map((message) => onTheWire(message, fixed.model)),
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool }) as Tool),
    format: request.schema,
    stream: true as const,
    ...(request.withLogprobs && { logprobs: true, top_logprobs: TOP_LOGPROBS }),
    // gpt-oss cannot stop reasoning, and takes a level.
    think: /gpt-oss/i.test(fixed.model)
      ? request.think
        ? ('medium' as const)
        : ('low' as const)
      : (request.think ?? false),
    // Otherwise a long prompt silently loses its start, which holds the instructions.
    truncate: false,
    keep_alive: fixed.keepAlive,
    options: {
      temperature: request.temperature,
      top_p: request.topP,
      repeat_penalty: 1,
      num_predict: request.maxTokens,
      num_ctx: Math.max(fixed.window, request.window ?? 0),
    },
  };
  try {
    for await (const part of await clientOf(server, 0, request.signal).chat(body)) {
      reply.text += part.message?.content ?? '';
      reply.tokens = withTokens(reply.tokens, (part as { logprobs?: Logprob[] }).logprobs);
      thinking += part.message?.thinking ?? '';
      for (const { function: call } of part.message?.tool_calls ?? [])
        reply.calls = [
          ...(reply.calls ?? []),
          { id: '', name: call.name, arguments: JSON.stringify(call.arguments ?? {}) },
        ];
      if (thinking) request.onThinking?.(thinking);
      request.onText?.(reply.text);
      if (!part.done) continue;
      reply.finished = (part.done_reason ?? 'stop') === 'stop';
      if (part.done_reason === 'length') reply.isCapped = true;
      if (part.eval_count) reply.usage = { prompt: part.prompt_eval_count ?? 0, reply: part.eval_count };
    }
  } catch (error) {
    if (request.signal?.aborted) throw new Cancelled();
    if (error instanceof DriftError) throw error;
    const brokeOff = errorCode(error) === 'ECONNRESET' || errorMessage(error).startsWith('Did not receive done');
    if (!brokeOff) throw brokeDown(server, complaintIn(errorMessage(error), server));
  }
  if (reply.calls?.[0] && thinking) reply.calls[0].echo = { model: fixed.model, ofMessage: { thinking } };
  return reply;
}

export async function openOllama(
  wanted: { endpoint: Endpoint; model: string; listed?: Listed[] | undefined },
  settings: Settings,
  dialog: SetupDialog,
): Promise<Model> {
  const { endpoint } = wanted;
  const loaded = loadedModels(ollamaServer(endpoint));
  const models =
    wanted.listed ??
    (await listModels(ollamaServer(endpoint)).catch((error: ModelError) => {
      // A gateway may pass chat requests and nothing else.
      if (error.kind !== 'missing' || !wanted.model) throw error;
    }));
  let name = wanted.model || suitableModel(models ?? []);
  if (!name || (models && name === CODER_MODEL.name && !findModel(models, name))) {
    name = CODER_MODEL.name;
    await dialog.agreeToDownload(`Ollama has no ${name} yet. Pull it (986 MB)?`);
    await pullModel(ollamaServer(endpoint), name, dialog);
  }
  const server = ollamaServer(endpoint, name);
  const isTaught = name.toLowerCase() === TAUGHT_MODEL.name;
  if (isTaught && models && !findModel(models, taughtTag()))
    await (await import('./ollama-taught.ts')).buildTaught(server, models, dialog);
  const tags = isTaught ? { plain: TAUGHT_BASE, taught: taughtTag() } : { plain: name, taught: name };
  const listed = findModel(models ?? [], tags.plain);
  const inMemory = await loaded;
  const fixedFor = (model: string): Parameters<typeof chat>[1] => ({
    model,
    // Asking for another window than the loaded one reloads the model, for every client.
    window: Math.max(findModel(inMemory, model)?.context_length ?? 0, CONTEXT_TOKENS),
    keepAlive: Math.ceil(settings.keep_warm_minutes * 60),
  });
  const billions = billionsOf(name, listed);
  const window = Math.max(fixedFor(tags.plain).window, isSmall({ billions }) ? 0 : CONVERSATION_TOKENS);
  return {
    provider: 'ollama',
    name,
    remoteHost: cloudHost(name, listed) ?? (endpoint.local ? undefined : endpoint.host),
    billions,
    pickedBecause: wanted.model ? undefined : whyPicked(name, models ?? []),
    isTaught,
    // That hangs on a model's template, and only this one's is known.
    continues: isTaught,
    secrets: endpoint.secrets,
    abilities: () => abilitiesOf(server, tags.plain, window),
    chat: (request) => chat(server, fixedFor(request.asTaught ? tags.taught : tags.plain), request),
  };
}
