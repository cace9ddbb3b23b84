import { createParser } from 'eventsource-parser';
import { Cancelled, DriftError, orUndefined } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import { billionsIn, type ChatRequest, type Message, type Model, type Reply, type ToolCall } from '../model.ts';
import { TAUGHT_MODEL } from '../selection/catalog.ts';
import type { Endpoint } from '../transport/endpoint.ts';
import { brokeDown, complaintIn, ModelError, notUnderstood, type Server } from '../transport/failures.ts';
import { bodyText } from '../transport/http.ts';
import { callServer, LOOKUP_SILENCE_MS, wholeLines } from '../transport/server.ts';
import { type Logprob, TOP_LOGPROBS, withTokens } from './logprobs.ts';
import { startChat } from './openai-fields.ts';

/** Magistral writes a list of parts, whose thinking is a list again. */
type Content = string | null | { type?: string; text?: string; thinking?: Content }[];

interface Delta {
  content?: Content;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?:
    | { index?: number; id?: string; extra_content?: object; function?: { name?: string; arguments?: string } }[]
    | null;
}

interface Chunk {
  choices?: {
    delta?: Delta;
    message?: Delta;
    finish_reason?: string | null;
    logprobs?: { content?: Logprob[] | null } | null;
  }[];
  usage?: { prompt_tokens: number; completion_tokens: number } | null;
  error?: unknown;
}

/** These servers do not tell their window. One that is smaller says so, and the conversation is then summarised. */
const ASSUMED_WINDOW = 32_768;

function onTheWire({ role, content, calls, answers }: Message, model: string): object {
  const echoOf = (call: ToolCall | undefined): ToolCall['echo'] =>
    call?.echo?.model === model ? call.echo : undefined;
  const toolCalls = calls?.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: call.arguments },
    ...echoOf(call)?.ofCall,
  }));
  return { role, content, tool_calls: toolCalls, tool_call_id: answers?.id, ...echoOf(calls?.[0])?.ofMessage };
}

/** A call comes in pieces, which its index holds together. Gemini gives each whole call the same index. */
function addPieces(calls: ToolCall[], pieces: Delta['tool_calls'], model: string): void {
  for (const { index, id, extra_content: extra, function: part } of pieces ?? []) {
    const isAnother = id && part?.name && calls[index ?? 0]?.name && calls[index ?? 0]?.id !== id;
    const at = isAnother ? calls.length : Math.min(index ?? calls.length, calls.length);
    const call = calls[at] ?? { id: id ?? '', name: '', arguments: '' };
    calls[at] = { ...call, name: part?.name || call.name, arguments: call.arguments + (part?.arguments ?? '') };
    if (extra) calls[at].echo = { model, ofCall: { extra_content: extra } };
  }
}

function textOf(content: Content | undefined, kind: 'text' | 'thinking' = 'text'): string {
  if (!Array.isArray(content)) return kind === 'text' && typeof content === 'string' ? content : '';
  return content.map((part) => ((part?.type ?? 'text') === kind ? textOf(part?.[kind]) : '')).join('');
}

/** One streamed chat completion. The embedded engine's helper speaks this protocol too. */
export async function streamChat(server: Server, model: string, request: ChatRequest, extra?: object): Promise<Reply> {
  const { schema, signal } = request;
  const body = {
    ...extra,
    model,
    messages: request.messages.map((message) => onTheWire(message, model)),
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool })),
    stream: true,
    stream_options: { include_usage: true },
    temperature: request.temperature,
    top_p: request.topP,
    max_tokens: request.maxTokens,
    reasoning_effort: request.reasonsBriefly ? 'low' : undefined,
    ...(request.withLogprobs && { logprobs: true, top_logprobs: TOP_LOGPROBS }),
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
  };
  const response = await startChat(server, body, signal);
  const reply: Reply = { text: '', finished: false };
  const calls: ToolCall[] = [];
  let reasoning = '';
  let wantsReasoningBack = false;
  const take = (data: string): void => {
    const chunk = orUndefined<Chunk>(() => JSON.parse(data));
    if (chunk?.error) throw brokeDown(server, complaintIn(data, server));
    if (chunk?.usage) reply.usage = { prompt: chunk.usage.prompt_tokens, reply: chunk.usage.completion_tokens };
    const choice = chunk?.choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    reply.text += textOf(delta?.content);
    reply.tokens = withTokens(reply.tokens, choice?.logprobs?.content);
    reasoning += textOf(delta?.reasoning_content ?? delta?.reasoning) + textOf(delta?.content, 'thinking');
    wantsReasoningBack ||= typeof delta?.reasoning_content === 'string';
    addPieces(calls, delta?.tool_calls, model);
    if (delta?.tool_calls) request.onArguments?.(calls.map((call) => call.arguments).join(''));
    if (reasoning) request.onThinking?.(reasoning);
    if (choice?.finish_reason) reply.finished = /^(stop|tool_calls)$/.test(choice.finish_reason);
    if (choice?.finish_reason === 'length') reply.isCapped = true;
    request.onText?.(reply.text);
  };
  const type = response.headers['content-type'] ?? '';
  if (type.includes('html')) throw notUnderstood(server);
  try {
    if (type.includes('application/json')) take(await bodyText(response));
    else {
      const events = createParser({ onEvent: ({ data }) => take(data) });
      for await (const lines of wholeLines(server, response)) events.feed(lines);
    }
  } catch (error) {
    if (signal?.aborted) throw new Cancelled();
    // Anything else is a broken connection, which leaves the reply unfinished.
    if (error instanceof DriftError) throw error;
  }
  // LM Studio files a thinking model's whole JSON under its reasoning.
  if (schema && !reply.text && reply.finished && orUndefined(() => JSON.parse(reasoning))) reply.text = reasoning;
  if (calls[0] && wantsReasoningBack)
    calls[0].echo = { ...calls[0].echo, model, ofMessage: { reasoning_content: reasoning } };
  return calls.length > 0 ? { ...reply, calls } : reply;
}

async function onlyModel(server: Server): Promise<string> {
  const text = await bodyText(await callServer(server, `${server.url}/models`, { silenceMs: LOOKUP_SILENCE_MS }));
  const ids = orUndefined<string[]>(() => JSON.parse(text).data.map((model: { id: string }) => model.id));
  if (!ids) throw notUnderstood(server);
  const [first, ...others] = ids.filter((id) => !/embed/i.test(id));
  if (first && others.length === 0) return first;
  throw new ModelError(
    'missing',
    `${server.label} offers ${listed(ids, 5) || 'no model'}.`,
    'Choose one with DRIFT_MODEL.',
  );
}

export async function openOpenAi(endpoint: Endpoint, model: string): Promise<Model> {
  const base = endpoint.url.replace(/\/chat\/completions$/, '');
  const url = new URL(base).pathname === '/' ? `${base}/v1` : base;
  const server: Server = {
    ...endpoint,
    url,
    label: `the server at ${url}`,
    hintForUnreachable: 'Start it, or correct DRIFT_ENDPOINT.',
    hintForMissing: 'Set DRIFT_MODEL to a model that it serves, and check DRIFT_ENDPOINT.',
  };
  const name = model || (await onlyModel(server));
  return {
    provider: 'openai',
    name,
    remoteHost: endpoint.local ? undefined : endpoint.host,
    billions: billionsIn(name),
    // As from llama-server, given Drift's adapter and this name.
    isTaught: name === TAUGHT_MODEL.name,
    continues: name === TAUGHT_MODEL.name,
    secrets: endpoint.secrets,
    abilities: async () => ({ tools: undefined, thinks: false, window: ASSUMED_WINDOW }),
    chat: (request) => streamChat(server, name, request),
  };
}
