// Keeps a model's reasoning apart from its answer, and leaves it room.
import { type ChatRequest, isSmall, type Model, type Reply } from '../model.ts';
import { noteQuirks, quirksOf } from '../transport/quirks.ts';

/** Reasoning counts against a reply's cap, and takes about 1,400 tokens for a short answer. A far higher cap is refused by some servers. */
const [USUAL_CAP, HIGHEST_CAP] = [3000, 12_000];
/** In quotes, a tag is part of a command or of a sentence about it. */
const [OPENING, CLOSING] = [/(?<!['"`])<think(?:ing)?>(?!['"`])/, /(?<!['"`])<\/think(?:ing)?>(?!['"`])\s*/g];
const ALWAYS_THINKS = /think|reason|qwq|\br1\b/i;
const THINKS_ALOUD = 'thinks aloud';

/** Some servers leave reasoning in the text: between tags, or only ended by one. `answer` is undefined while it goes on. */
function splitThinking(text: string): { thinking: string; answer: string | undefined } {
  const end = [...text.matchAll(CLOSING)].at(-1);
  const [before, rest] = end ? [text.slice(0, end.index), text.slice(end.index + end[0].length)] : ['', text];
  const isOpen = OPENING.test(rest) || (rest.trim() !== '' && '<thinking>'.startsWith(rest.trim()));
  return { thinking: (isOpen ? text : before).replace(OPENING, ''), answer: isOpen ? undefined : rest };
}

async function answerOnly(model: Model, request: ChatRequest): Promise<Reply> {
  const speaksOfTags = request.messages.findLast(({ role }) => role === 'user')?.content.includes('think>');
  const split = (text: string): ReturnType<typeof splitThinking> =>
    speaksOfTags && !/^\s*<think/.test(text) ? { thinking: '', answer: text } : splitThinking(text);
  // What such a model writes is held back until it has shown that it is past its reasoning.
  let isHeld = ALWAYS_THINKS.test(model.name) || quirksOf(model.name).includes(THINKS_ALOUD);
  const reply = await model.chat({
    ...request,
    onThinking(text) {
      isHeld = false;
      request.onThinking?.(text);
    },
    onText(text) {
      const { thinking, answer = '' } = split(text);
      isHeld &&= answer === text;
      if (thinking || (isHeld && text)) request.onThinking?.(thinking || text);
      request.onText?.(isHeld ? '' : answer);
    },
  });
  const { answer = '' } = split(reply.text);
  if (answer === reply.text) return isHeld && reply.isCapped ? { ...reply, text: '' } : reply;
  if (!/^\s*<think/.test(reply.text)) noteQuirks(model.name, [THINKS_ALOUD]);
  return { ...reply, text: answer, tokens: undefined };
}

/** The same model, whose text is only ever its answer. */
export function withoutThinking(model: Model): Model {
  const mayReason = !model.neverReasons;
  const chat = async (request: ChatRequest): Promise<Reply> => {
    const maxTokens = mayReason && !isSmall(model) ? Math.max(request.maxTokens, USUAL_CAP) : request.maxTokens;
    const reply = await answerOnly(model, { ...request, maxTokens });
    const onlyReasoned = reply.isCapped && !reply.text.trim() && !reply.calls;
    if (!onlyReasoned || !mayReason || maxTokens >= HIGHEST_CAP) return reply;
    return answerOnly(model, { ...request, maxTokens: isSmall(model) ? USUAL_CAP : HIGHEST_CAP, reasonsBriefly: true });
  };
  return { ...model, chat };
}
