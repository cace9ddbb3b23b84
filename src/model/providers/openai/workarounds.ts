// The parts of a request that some servers refuse, and what Drift sends them instead.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { ModelError, type Server } from '../../transport/failures.ts';
import { noteQuirks, quirksOf } from '../../transport/quirks.ts';
import { callServer } from '../../transport/server.ts';

type Body = Record<string, unknown>;

interface Workaround {
  /** The refusal that calls for it. */
  refusal: RegExp;
  change(body: Body): Body;
}

const without = (field: string, ...more: string[]): Workaround => ({
  refusal: new RegExp(field),
  change: () => Object.fromEntries([field, ...more].map((name) => [name, undefined])),
});

interface WireMessage {
  role: string;
  tool_calls?: { id: string }[];
  tool_call_id?: string;
}

const inEachMessage = (refusal: RegExp, change: (message: WireMessage) => object): Workaround => ({
  refusal,
  change: ({ messages }) => ({ messages: (messages as WireMessage[] | undefined)?.map(change) }),
});

const shortId = (id: string): string =>
  /^[a-z\d]{9}$/i.test(id) ? id : createHash('sha256').update(id).digest('hex').slice(0, 9);

/** The first that fits a refusal is tried first: one that names both ways of sampling is met by dropping `top_p`. */
const WORKAROUNDS: Record<string, Workaround> = {
  // DeepSeek wants the field even in a message that another model wrote, or that was cut short.
  reasoning_content: inEachMessage(/reasoning_content.*passed back|missing.*reasoning_content/is, (message) =>
    message.role === 'assistant' ? { reasoning_content: '', ...message } : message,
  ),
  // Mistral takes no other, and a conversation may hold those of another model.
  'short ids': inEachMessage(/tool call id.*length of 9/is, (message) => ({
    ...message,
    tool_calls: message.tool_calls?.map((call) => ({ ...call, id: shortId(call.id) })),
    tool_call_id: message.tool_call_id && shortId(message.tool_call_id),
  })),
  max_tokens: {
    refusal: /max_tokens/,
    change: ({ max_tokens: cap }) => (cap === undefined ? {} : { max_tokens: undefined, max_completion_tokens: cap }),
  },
  top_p: without('top_p'),
  temperature: without('temperature'),
  stream_options: without('stream_options'),
  response_format: without('response_format'),
  logprobs: without('logprobs', 'top_logprobs'),
  reasoning_effort: without('reasoning_effort'),
};

/** Such a server counts the cap of the reply against its window or a quota, before it has written anything. */
const CAP_IS_TOO_HIGH =
  /tokens per minute|in the completion|max_\w*tokens.*(too large|less than|at most|exceed|maximum|range)/is;
const LOWEST_CAP = 700;
const CAP_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

function withLowerCap(body: Body, { said }: ModelError): Body | undefined {
  const field = CAP_FIELDS.find((name) => body[name] !== undefined) ?? '';
  const cap = Number(body[field]);
  return CAP_IS_TOO_HIGH.test(said) && cap > LOWEST_CAP
    ? { ...body, [field]: Math.max(cap >> 1, LOWEST_CAP) }
    : undefined;
}

const applying = (body: Body, name: string): Body => ({ ...body, ...WORKAROUNDS[name]?.change(body) });

export const quirksKey = ({ url }: Server, model: unknown): string => `${model} at ${url}`;

/** Asks until the server takes the request. What that took is remembered. */
export async function sendWithWorkarounds(
  server: Server,
  route: string,
  wanted: Body,
  signal: AbortSignal | undefined,
): Promise<IncomingMessage> {
  const key = quirksKey(server, wanted.model);
  const learned: string[] = [];
  let body = quirksOf(key).reduce(applying, wanted);
  for (;;) {
    try {
      const response = await callServer(server, `${server.url}/${route}`, {
        body: JSON.stringify(body),
        signal,
        silenceMs: 0,
      });
      if (learned.length > 0) noteQuirks(key, learned);
      return response;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const helps = ([name, { refusal }]: [string, Workaround]): boolean =>
        !learned.includes(name) &&
        refusal.test(error.said) &&
        JSON.stringify(applying(body, name)) !== JSON.stringify(body);
      const lower = withLowerCap(body, error);
      const [name] = (!lower && error.kind === 'server' && Object.entries(WORKAROUNDS).find(helps)) || [];
      if (!lower && !name) throw error;
      if (name) learned.push(name);
      body = lower ?? applying(body, name ?? '');
    }
  }
}
