import { orUndefined } from '../../core/errors.ts';
import { replaceSecrets } from '../../core/redact.ts';
import type { ChatRequest, Message, Model, Reply, ToolCall } from '../model.ts';

/** It is held back from a stream, which cannot take back what it has shown. */
const HALF_A_STAND_IN = /H(I(D(D(E(N(_\d*)?)?)?)?)?)?$/;

type Rewrite = (text: string) => string;

/** Each string in the arguments on its own, so that they stay JSON. */
function rewrittenCall(call: ToolCall, rewrite: Rewrite): ToolCall {
  const inStrings = (_key: string, value: unknown): unknown => (typeof value === 'string' ? rewrite(value) : value);
  const json = orUndefined(() => JSON.stringify(JSON.parse(call.arguments), inStrings));
  return { ...call, arguments: json ?? rewrite(call.arguments) };
}

function rewritten(messages: Message[], rewrite: Rewrite): Message[] {
  return messages.map((message) => ({
    ...message,
    content: rewrite(message.content),
    calls: message.calls?.map((call) => rewrittenCall(call, rewrite)),
  }));
}

/** The same model, which is sent stand-ins for secrets. Where its answer uses one, the secret is put back. */
export function withRedaction(model: Model): Model {
  const secrets: string[] = [];
  const standIn = (secret: string): string =>
    `HIDDEN_${(secrets.includes(secret) ? secrets.indexOf(secret) : secrets.push(secret) - 1) + 1}_`;
  // A secret that is known from one message may stand bare in another.
  const hideKnown: Rewrite = (text) =>
    secrets.reduce((rest, secret) => (secret.length > 3 ? rest.replaceAll(secret, standIn(secret)) : rest), text);
  const chat = async (request: ChatRequest): Promise<Reply> => {
    const escaped = (secret: string): string => (request.schema ? JSON.stringify(secret).slice(1, -1) : secret);
    const show: Rewrite = (text) =>
      text.replace(/HIDDEN_(\d+)_/g, (found, number) => escaped(secrets[number - 1] ?? found));
    const messages = rewritten(
      rewritten(request.messages, (text) => replaceSecrets(text, standIn)),
      hideKnown,
    );
    const reply = await model.chat({
      ...request,
      messages,
      onText: (text) => request.onText?.(show(text).replace(HALF_A_STAND_IN, '')),
    });
    // Tokens spell the stand-ins, and are left so: they may be sent back.
    return { ...reply, text: show(reply.text), calls: reply.calls?.map((call) => rewrittenCall(call, show)) };
  };
  return { ...model, chat };
}
