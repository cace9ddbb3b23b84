// One streamed reply from Ollama.
import type { Message as OllamaMessage, Tool } from 'ollama/browser';
import { Cancelled, DriftError, errorCode, errorMessage } from '../../../core/errors.ts';
import type { ChatRequest, Message, Reply } from '../../model.ts';
import { brokeDown, complaintIn, type Server } from '../../transport/failures.ts';
import { parsedJson } from '../../transport/http.ts';
import { type Logprob, TOP_LOGPROBS, withTokens } from '../logprobs.ts';
import { clientOf } from './client.ts';

function onTheWire({ role, content, calls, answers, echo }: Message, model: string): OllamaMessage {
  const toolCalls = calls?.map((call) => ({
    function: { name: call.name, arguments: parsedJson<object>(call.arguments) ?? {} },
  }));
  return {
    role,
    content,
    tool_calls: toolCalls,
    tool_name: answers?.name,
    ...(echo?.model === model && echo.fields),
  };
}

export async function chat(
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
  if (reply.calls && thinking) reply.echo = { model: fixed.model, fields: { thinking } };
  return reply;
}
