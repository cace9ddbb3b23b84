// The fields of a chat request that some servers refuse, and what Drift sends them instead.
import type { IncomingMessage } from 'node:http';
import { ModelError, type Server } from '../transport/failures.ts';
import { noteQuirks, quirksOf } from '../transport/quirks.ts';
import { callServer } from '../transport/server.ts';

type Body = Record<string, unknown>;

interface Concession {
  /** The refusal that calls for it. */
  refusal: RegExp;
  change(body: Body): Body;
}

const without = (field: string, ...more: string[]): Concession => ({
  refusal: new RegExp(field),
  change: () => Object.fromEntries([field, ...more].map((name) => [name, undefined])),
});

/** The first that fits a refusal is tried first: one that names both ways of sampling is met by dropping `top_p`. */
const CONCESSIONS: Record<string, Concession> = {
  'no reasoning with tools': {
    refusal: /tools.*reasoning_effort|reasoning_effort.*tools/is,
    change: ({ tools }) => (tools ? { reasoning_effort: 'none' } : {}),
  },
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

function withLowerCap(body: Body, { said }: ModelError): Body | undefined {
  const field = body.max_tokens === undefined ? 'max_completion_tokens' : 'max_tokens';
  const cap = Number(body[field]);
  return CAP_IS_TOO_HIGH.test(said) && cap > LOWEST_CAP
    ? { ...body, [field]: Math.max(cap >> 1, LOWEST_CAP) }
    : undefined;
}

const conceding = (body: Body, name: string): Body => ({ ...body, ...CONCESSIONS[name]?.change(body) });

/** Asks until the server takes the request. What that took is remembered. */
export async function startChat(
  server: Server,
  wanted: Body,
  signal: AbortSignal | undefined,
): Promise<IncomingMessage> {
  const key = `${wanted.model} at ${server.url}`;
  const learned: string[] = [];
  let body = quirksOf(key).reduce(conceding, wanted);
  for (;;) {
    try {
      const response = await callServer(server, `${server.url}/chat/completions`, {
        body: JSON.stringify(body),
        signal,
        silenceMs: 0,
      });
      if (learned.length > 0) noteQuirks(key, learned);
      return response;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const helps = ([name, { refusal }]: [string, Concession]): boolean =>
        !learned.includes(name) &&
        refusal.test(error.said) &&
        JSON.stringify(conceding(body, name)) !== JSON.stringify(body);
      const lower = withLowerCap(body, error);
      const [name] = (!lower && error.kind === 'server' && Object.entries(CONCESSIONS).find(helps)) || [];
      if (!lower && !name) throw error;
      if (name) learned.push(name);
      body = lower ?? conceding(body, name ?? '');
    }
  }
}
