// Making room in the model's window.
import { Excerpt } from '../../core/excerpt.ts';
import { CHARS_PER_TOKEN, type TokenBudget } from '../../model/context-window.ts';
import type { Model } from '../../model/model.ts';
import type { ChatRecord, Thread } from '../chats.ts';
import { boardText } from '../tools/task-board.ts';
import { plainText } from './prompt.ts';

const INSTRUCTION =
  'Summarise this conversation for the assistant that will go on with it: what the user wants, what was found, what was changed, and what is left. Keep names, paths and numbers. Be brief.';

export const estimatedTokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);

/** The newest entries stay as they are, as far as they are small. A result stays with its call. */
function firstKept(entries: ChatRecord[], from: number, mostTokens: number): number {
  const starts = entries.map((_, index) => index).filter((index) => index > from && entries[index]?.role !== 'tool');
  const isNewest = (index: number): boolean => index === entries.length - 1 && entries[index]?.role === 'user';
  return (
    starts.find((index) => estimatedTokens(entries.slice(index)) <= mostTokens || isNewest(index)) ?? entries.length
  );
}

/** Returns whether there was anything to summarise. */
export async function summarise(
  chat: Thread,
  model: Model,
  budget: TokenBudget,
  signal: AbortSignal,
): Promise<boolean> {
  const from = chat.summary?.upTo ?? 0;
  if (chat.entries.length - from < 2) return false;
  const upTo = firstKept(chat.entries, from, budget.promptTokens / 4);
  const older = chat.entries.slice(from, upTo);
  const room = (budget.promptTokens * CHARS_PER_TOKEN) / 2;
  const transcript = new Excerpt(room).add(chat.summary ? `Earlier: ${chat.summary.text}\n` : '');
  for (const entry of older)
    transcript.add(`${entry.role}: ${new Excerpt(Math.max(room / older.length, 300)).add(plainText(entry)).text}\n`);
  const { text } = await model.chat({
    messages: [{ role: 'user', content: `"""\n${transcript.text}"""\n${INSTRUCTION}` }],
    window: budget.window,
    isWatched: true,
    maxTokens: Math.min(Math.floor(budget.window / 12), 1000),
    temperature: 0,
    topP: 1,
    signal,
  });
  // The user's own words are the one thing that a summary must not bend.
  const request = chat.entries.slice(upTo).some(({ typed }) => typed)
    ? undefined
    : chat.entries.findLast(({ typed }) => typed)?.typed;
  const current = request ? `\nThe user's current request: ${new Excerpt(room / 4).add(request).text}` : '';
  chat.summary = { text: [`${text.trim()}${current}`, boardText(chat.board)].filter(Boolean).join('\n'), upTo };
  return true;
}
