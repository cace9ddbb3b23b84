import { mapStrings, replaceSecrets } from '../../secrets/redact.ts';
import type { ChatRequest, Message, Model, Reply } from '../model.ts';

/** It is held back from a stream, which cannot take back what it has shown. */
const HALF_A_PLACEHOLDER = /H(I(D(D(E(N(_\d*)?)?)?)?)?)?$/;

/** The same model, which is sent placeholders for secrets. Where its answer uses one, the secret is put back. */
export function withRedaction(model: Model): Model {
  const secrets: string[] = [];
  const placeholder = (secret: string): string =>
    `HIDDEN_${(secrets.includes(secret) ? secrets.indexOf(secret) : secrets.push(secret) - 1) + 1}_`;
  const restored = (text: string, spell: (secret: string) => string = String): string =>
    text.replace(/HIDDEN_(\d+)_/g, (found, number) => spell(secrets[number - 1] ?? found));

  /** Ids and echoes are the server's own, and must come back as they were. */
  const masked = (messages: Message[]): Message[] => {
    const texts = replaceSecrets(
      messages.map(({ content, calls }) => ({ content, calls: calls?.map((call) => ({ arguments: call.arguments })) })),
      placeholder,
      [...secrets, ...(model.secrets ?? [])],
    );
    return messages.map((message, at) => ({
      ...message,
      content: texts[at]?.content ?? '',
      calls: message.calls?.map((call, index) => ({ ...call, ...texts[at]?.calls?.[index] })),
    }));
  };

  const chat = async (request: ChatRequest): Promise<Reply> => {
    const shown = (text: string): string =>
      restored(text, (secret) => (request.schema ? JSON.stringify(secret).slice(1, -1) : secret));
    const reply = await model.chat({
      ...request,
      messages: masked(request.messages),
      onText: (text) => request.onText?.(shown(text).replace(HALF_A_PLACEHOLDER, '')),
    });
    const calls = reply.calls?.map((call) => ({
      ...call,
      ...mapStrings({ arguments: call.arguments }, (text) => restored(text)),
    }));
    // Tokens spell the placeholders, and are left so: they may be sent back.
    return { ...reply, text: shown(reply.text), calls };
  };
  return { ...model, chat };
}
