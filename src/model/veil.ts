import { replaceSecrets } from '../core/redact.ts';
import type { ChatRequest, Model, Reply } from './model.ts';

/** The same model, which is sent stand-ins for secrets. Where its answer uses one, the secret is put back. */
export function veiled(model: Model): Model {
  const secrets: string[] = [];
  const hide = (text: string): string =>
    replaceSecrets(
      text,
      (secret) => `HIDDEN_${(secrets.includes(secret) ? secrets.indexOf(secret) : secrets.push(secret) - 1) + 1}_`,
    );
  const chat = async (request: ChatRequest): Promise<Reply> => {
    const escaped = (secret: string): string => (request.schema ? JSON.stringify(secret).slice(1, -1) : secret);
    const show = (text: string): string =>
      text.replace(/HIDDEN_(\d+)_/g, (standIn, number) => escaped(secrets[number - 1] ?? standIn));
    // A secret that is known from one message may stand bare in another.
    const hidden = request.messages
      .map(({ content }) => hide(content))
      .map((text) =>
        secrets.reduce(
          (rest, secret, index) => (secret.length > 3 ? rest.replaceAll(secret, `HIDDEN_${index + 1}_`) : rest),
          text,
        ),
      );
    const messages = request.messages.map((message, index) => ({ ...message, content: hidden[index] ?? '' }));
    const reply = await model.chat({ ...request, messages, onText: (text) => request.onText?.(show(text)) });
    return { ...reply, text: show(reply.text) };
  };
  return { ...model, chat };
}
