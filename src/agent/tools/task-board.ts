// The tasks and notes that an agent shares with its sub-agents.
import * as z from 'zod/mini';
import { DriftError } from '../../core/errors.ts';
import { clipped } from '../../core/words.ts';
import type { Board } from '../events.ts';
import { defineTool, described, readOnlyAction, type Tool } from './tool.ts';

const MOST_TASKS = 40;
const MOST_NOTES = 20;
const LONGEST_TEXT = 400;

/** Empty for an empty board. */
export function boardText({ tasks, notes }: Board = { tasks: [], notes: [] }): string {
  const rows = [
    ...tasks.map(({ text, status }, index) => `${index + 1}. [${status}] ${text}`),
    ...notes.map((note) => `Note: ${note}`),
  ];
  return rows.length > 0 ? `The board:\n${rows.join('\n')}` : '';
}

export const BOARD_TOOL: Tool = defineTool(
  {
    name: 'update_board',
    about: 'Keep the plan of a long job. The user and all sub-agents see the board. With no arguments it is only read.',
    shape: {
      add: z.optional(described(z.array(z.string()), 'New tasks')),
      start: z.optional(described(z.array(z.number()), 'The numbers of tasks')),
      finish: z.optional(z.array(z.number())),
      note: z.optional(described(z.string(), 'A finding to keep')),
    },
  },
  ({ add = [], start = [], finish = [], note }, place) => ({
    subject: '',
    ...readOnlyAction(place),
    async perform() {
      const { board } = place.turn;
      const tasks = [
        ...board.tasks,
        ...add.map((text) => ({ text: clipped(text, LONGEST_TEXT), status: 'open' as const })),
      ];
      const stray = [...start, ...finish].find((number) => !tasks[number - 1]);
      if (stray !== undefined) throw new DriftError(`There is no task ${stray}.`, boardText(board));
      if (tasks.length > MOST_TASKS) throw new DriftError(`The board holds at most ${MOST_TASKS} tasks.`);
      board.tasks = tasks.map(({ text, status }, index) => ({
        text,
        status: finish.includes(index + 1) ? 'done' : start.includes(index + 1) ? 'started' : status,
      }));
      if (note) board.notes = [...board.notes, clipped(note, LONGEST_TEXT)].slice(-MOST_NOTES);
      place.front.emit({ type: 'board', ...board });
      const done = board.tasks.filter(({ status }) => status === 'done').length;
      return {
        text: boardText(board) || 'The board is empty.',
        outcome: tasks.length > 0 ? `${done} of ${tasks.length} tasks done` : undefined,
      };
    },
  }),
);
