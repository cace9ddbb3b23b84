// Chat Completions is what every server speaks. OpenAI's current models refuse tools there while they reason, and
// some refuse it altogether, so a model that says so is asked through the Responses API from then on.
import type { ChatRequest, Reply } from '../../model.ts';
import { ModelError, type Server } from '../../transport/failures.ts';
import { noteQuirks, quirksOf } from '../../transport/quirks.ts';
import { streamChat } from './chat-completions.ts';
import { quirksKey } from './workarounds.ts';

const [NEEDS_RESPONSES, LACKS_RESPONSES] = ['needs the Responses API', 'lacks the Responses API'];
const ASKS_FOR_RESPONSES = /v1\/responses|tools.*reasoning_effort|reasoning_effort.*tools/is;

export async function chat(server: Server, model: string, request: ChatRequest): Promise<Reply> {
  const key = quirksKey(server, model);
  const byResponses = async (): Promise<Reply> =>
    (await import('./responses.ts')).streamResponse(server, model, request);
  const withoutReasoning = (): Promise<Reply> =>
    streamChat(server, model, request, request.tools && { reasoning_effort: 'none' });
  const quirks = quirksOf(key);
  if (quirks.includes(NEEDS_RESPONSES)) return byResponses();
  if (quirks.includes(LACKS_RESPONSES)) return withoutReasoning();
  try {
    return await streamChat(server, model, request);
  } catch (error) {
    if (!(error instanceof ModelError && ASKS_FOR_RESPONSES.test(error.said))) throw error;
  }
  const noting =
    (quirk: string) =>
    (reply: Reply): Reply => {
      noteQuirks(key, [quirk]);
      return reply;
    };
  return byResponses().then(noting(NEEDS_RESPONSES), (error: unknown) => {
    // A gateway may pass only Chat Completions.
    if (!(error instanceof ModelError && [404, 405, 501].includes(error.status))) throw error;
    return withoutReasoning().then(noting(LACKS_RESPONSES));
  });
}
