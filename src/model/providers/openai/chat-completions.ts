// One streamed chat completion.
import type { ChatRequest, Echo, Message, Reply, ToolCall } from '../../model.ts';
import { brokeDown, complaintIn, type Server } from '../../transport/failures.ts';
import { parsedJson } from '../../transport/http.ts';
import { type Logprob, TOP_LOGPROBS, withTokens } from '../logprobs.ts';
import { readEvents } from './events.ts';
import { sendWithWorkarounds } from './workarounds.ts';

/** Magistral writes a list of parts, whose thinking is a list again. */
type Content = string | null | { type?: string; text?: string; thinking?: Content }[];

interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string | null;
  summary?: string | null;
  signature?: string | null;
}

interface Delta {
  content?: Content;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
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

/** It stands where servers insist on a message of the model's, and the model gave none. */
const NO_REPLY = '(no reply)';

/** Mistral refuses an empty message of the model's, and one of the user's straight after a tool's result. */
function onTheWire({ messages, tools }: ChatRequest, model: string): object[] {
  const fieldsOf = (echo: Echo | undefined): object | undefined =>
    tools && echo?.model === model ? echo.fields : undefined;
  return messages.flatMap(({ role, content, calls, answers, echo }: Message, index) => [
    ...(role === 'user' && messages[index - 1]?.role === 'tool' ? [{ role: 'assistant', content: NO_REPLY }] : []),
    {
      role,
      content: role === 'assistant' && !content && !calls ? NO_REPLY : content,
      tool_calls: calls?.map((call) => ({
        id: call.id,
        type: 'function',
        function: { name: call.name, arguments: call.arguments },
        ...fieldsOf(call.echo),
      })),
      tool_call_id: answers?.id,
      ...fieldsOf(echo),
    },
  ]);
}

/** OpenRouter streams a block of reasoning in pieces. Its signature comes last, and holds only for the whole text. */
function addDetails(blocks: ReasoningDetail[], pieces: Delta['reasoning_details']): void {
  for (const piece of pieces ?? []) {
    const last = blocks.at(-1);
    const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
    if (field && last && last.type === piece.type && last.index === piece.index && !last.signature) {
      const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
      Object.assign(last, given, { [field]: (last[field] ?? '') + (piece[field] ?? '') });
    } else blocks.push({ ...piece });
  }
}

/** A call comes in pieces, which its index holds together. Gemini gives each whole call the same index. */
function addPieces(calls: ToolCall[], pieces: Delta['tool_calls'], model: string): void {
  for (const { index, id, extra_content: extra, function: part } of pieces ?? []) {
    const isAnother = id && part?.name && calls[index ?? 0]?.name && calls[index ?? 0]?.id !== id;
    const at = isAnother ? calls.length : Math.min(index ?? calls.length, calls.length);
    const call = calls[at] ?? { id: id ?? '', name: '', arguments: '' };
    calls[at] = { ...call, name: part?.name || call.name, arguments: call.arguments + (part?.arguments ?? '') };
    if (extra) calls[at].echo = { model, fields: { extra_content: extra } };
  }
}

function textOf(content: Content | undefined, kind: 'text' | 'thinking' = 'text'): string {
  if (!Array.isArray(content)) return kind === 'text' && typeof content === 'string' ? content : '';
  return content.map((part) => ((part?.type ?? 'text') === kind ? textOf(part?.[kind]) : '')).join('');
}

/** The embedded engine's helper speaks this protocol too. */
export async function streamChat(server: Server, model: string, request: ChatRequest, extra?: object): Promise<Reply> {
  const { schema, signal } = request;
  const body = {
    model,
    messages: onTheWire(request, model),
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool })),
    stream: true,
    stream_options: { include_usage: true },
    temperature: request.temperature,
    top_p: request.topP,
    max_tokens: request.maxTokens,
    reasoning_effort: request.reasonsBriefly ? 'low' : undefined,
    ...(request.withLogprobs && { logprobs: true, top_logprobs: TOP_LOGPROBS }),
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    ...extra,
  };
  const response = await sendWithWorkarounds(server, 'chat/completions', body, signal);
  const reply: Reply = { text: '', finished: false };
  const calls: ToolCall[] = [];
  const details: ReasoningDetail[] = [];
  let reasoning = '';
  let wantsReasoningBack = false;
  await readEvents(server, response, signal, (data) => {
    const chunk = parsedJson<Chunk>(data);
    if (chunk?.error) throw brokeDown(server, complaintIn(data, server));
    if (chunk?.usage) reply.usage = { prompt: chunk.usage.prompt_tokens, reply: chunk.usage.completion_tokens };
    const choice = chunk?.choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    reply.text += textOf(delta?.content);
    reply.tokens = withTokens(reply.tokens, choice?.logprobs?.content);
    reasoning += textOf(delta?.reasoning_content ?? delta?.reasoning) + textOf(delta?.content, 'thinking');
    wantsReasoningBack ||= typeof delta?.reasoning_content === 'string';
    addDetails(details, delta?.reasoning_details);
    addPieces(calls, delta?.tool_calls, model);
    if (delta?.tool_calls) request.onArguments?.(calls.map((call) => call.arguments).join(''));
    if (reasoning) request.onThinking?.(reasoning);
    if (choice?.finish_reason) reply.finished = /^(stop|tool_calls)$/.test(choice.finish_reason);
    if (choice?.finish_reason === 'length') reply.isCapped = true;
    request.onText?.(reply.text);
  });
  // LM Studio files a thinking model's whole JSON under its reasoning.
  if (schema && !reply.text && reply.finished && parsedJson(reasoning)) reply.text = reasoning;
  if (details.length > 0) reply.echo = { model, fields: { reasoning_details: details } };
  else if (wantsReasoningBack) reply.echo = { model, fields: { reasoning_content: reasoning } };
  return calls.length > 0 ? { ...reply, calls } : reply;
}
