// One streamed reply through OpenAI's Responses API. Nothing is stored there, so its reasoning comes back encrypted.
import type { ChatRequest, Message, Reply, ToolCall } from '../../model.ts';
import { brokeDown, complaintIn, type Server } from '../../transport/failures.ts';
import { parsedJson } from '../../transport/http.ts';
import { readEvents } from './events.ts';
import { sendWithWorkarounds } from './workarounds.ts';

interface Item {
  type?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  encrypted_content?: string | null;
  content?: { text?: string; refusal?: string }[];
}

interface Outcome {
  status?: string;
  output?: Item[];
  error?: object | null;
  incomplete_details?: { reason?: string } | null;
  usage?: { input_tokens: number; output_tokens: number } | null;
}

/** A server that does not stream sends the outcome alone. */
interface Event extends Outcome {
  type?: string;
  delta?: string;
  item?: Item;
  response?: Outcome;
}

/** What Chat Completions gave a model of the same name is no use here. */
const echoName = (model: string): string => `${model} responses`;

function itemsOf({ role, content, calls = [], answers, echo }: Message, model: string): object[] {
  if (role === 'tool') return [{ type: 'function_call_output', call_id: answers?.id, output: content }];
  const own = [
    ...(content ? [{ role, content }] : []),
    ...calls.map(({ id, name, arguments: given }) => ({ type: 'function_call', call_id: id, name, arguments: given })),
  ];
  // Reasoning that nothing follows is refused.
  const { reasoning = [] } = own.length > 0 && echo?.model === echoName(model) ? (echo.fields as Reasoning) : {};
  return [...reasoning, ...own];
}

interface Reasoning {
  reasoning: Item[];
}

function bodyOf(model: string, { messages, tools, schema, ...request }: ChatRequest): Record<string, unknown> {
  return {
    model,
    input: messages.flatMap((message) => itemsOf(message, model)),
    // Strict, which is the default here, would make every parameter a required one.
    tools: tools?.map((tool) => ({ type: 'function', ...tool, strict: false })),
    text: schema && { format: { type: 'json_schema', name: 'reply', strict: true, schema } },
    reasoning: request.reasonsBriefly ? { effort: 'low' } : undefined,
    max_output_tokens: request.maxTokens,
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
  };
}

export async function streamResponse(server: Server, model: string, request: ChatRequest): Promise<Reply> {
  const response = await sendWithWorkarounds(server, 'responses', bodyOf(model, request), request.signal);
  const soFar = { text: '', thinking: '', arguments: '' };
  const finishedItems: Item[] = [];
  let outcome: Outcome | undefined;
  await readEvents(server, response, request.signal, (data) => {
    const event = parsedJson<Event>(data) ?? {};
    const { type = '', delta = '', item } = event;
    const failure = event.response?.error ?? event.error ?? (type === 'error' ? event : undefined);
    if (failure) throw brokeDown(server, complaintIn(JSON.stringify(failure), server));
    if (/^response\.(output_text|refusal)\.delta$/.test(type)) soFar.text += delta;
    else if (/^response\.reasoning\w*_text\.delta$/.test(type)) soFar.thinking += delta;
    else if (type === 'response.function_call_arguments.delta') soFar.arguments += delta;
    else if (type === 'response.output_item.done' && item) finishedItems.push(item);
    else if (/^response\.(completed|incomplete)$/.test(type))
      outcome = { status: type.replace('response.', ''), ...event.response };
    else if (event.output) outcome = event;
    if (soFar.thinking) request.onThinking?.(soFar.thinking);
    request.onArguments?.(soFar.arguments);
    request.onText?.(soFar.text);
  });

  const { status, output = [], usage, incomplete_details: cut } = outcome ?? {};
  const ofType = (wanted: string): Item[] =>
    (finishedItems.length > 0 ? finishedItems : output).filter(({ type }) => type === wanted);
  const parts = ofType('message').flatMap(({ content = [] }) => content);
  const calls = ofType('function_call').map(
    ({ call_id: id = '', name = '', arguments: given = '' }): ToolCall => ({ id, name, arguments: given }),
  );
  const reasoning = ofType('reasoning').filter((item) => item.encrypted_content);
  return {
    text: soFar.text || parts.map(({ text, refusal }) => text ?? refusal ?? '').join(''),
    finished: status === 'completed',
    ...(cut?.reason === 'max_output_tokens' && { isCapped: true }),
    ...(calls.length > 0 && { calls }),
    ...(reasoning.length > 0 && { echo: { model: echoName(model), fields: { reasoning } } }),
    ...(usage && { usage: { prompt: usage.input_tokens, reply: usage.output_tokens } }),
  };
}
