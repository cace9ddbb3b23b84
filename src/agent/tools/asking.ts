import * as z from 'zod/mini';
import { count } from '../../core/words.ts';
import type { Inquiry } from '../events.ts';
import { defineTool, described, readOnlyAction, type Tool } from './tool.ts';

const question = z.object({
  question: z.string(),
  kind: z.optional(described(z.enum(['text', 'one', 'many']), 'Free text, one of the options, or any of them')),
  options: z.optional(z.array(z.string())),
});

export const ASKING_TOOL: Tool = defineTool(
  {
    name: 'ask_user',
    about: 'Ask the user what only they can tell. Put all questions in one call.',
    shape: { questions: z.array(question).check(z.minLength(1), z.maxLength(10)) },
  },
  ({ questions }, place) => {
    const { front, signal } = place;
    const inquiries = questions.map(
      ({ question: text, kind = 'one', options = [] }): Inquiry => ({
        question: text,
        kind: options.length > 0 ? kind : 'text',
        options,
      }),
    );
    return {
      subject: count(questions.length, 'question'),
      ...readOnlyAction(place),
      async perform() {
        const answers = await front.inquire(inquiries, signal);
        const pairs = inquiries.map((inquiry, index) => `${inquiry.question}\nAnswer: ${answers[index] || '(none)'}`);
        return { text: pairs.join('\n\n'), outcome: 'answered' };
      },
    };
  },
);
