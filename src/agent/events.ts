// All that the agent says to a front end, and asks of it.
import { Cancelled } from '../core/errors.ts';
import type { Confirmation, Proposal } from '../workflow/front.ts';
import type { Outlook } from '../workflow/outlook.ts';

export type Status = 'waiting' | 'running' | 'done' | 'failed' | 'declined' | 'blocked';

/** One use of a tool. */
export interface Step {
  id: string;
  tool: string;
  /** The command, path or pattern. */
  subject: string;
  status: Status;
  /** A few words on how it ended. */
  outcome?: string | undefined;
}

export interface Edit {
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
}

/** A step that needs the user's word, with all that they need to give it. */
export interface Request {
  step: Step;
  confirmation: Confirmation;
  /** Why work that only reads is asked about. */
  concern?: string | undefined;
  proposal?: Proposal | undefined;
  outlook?: Outlook | undefined;
  edit?: Edit | undefined;
}

export interface Inquiry {
  question: string;
  kind: 'text' | 'one' | 'many';
  options: string[];
}

export type AgentEvent =
  | { type: 'user'; text: string }
  /** Both hold all of the reply so far. */
  | { type: 'thinking' | 'text'; text: string }
  | { type: 'replied' }
  /** The steps of one reply, whenever one of them changes. `ended` comes once, with the last change. */
  | { type: 'steps'; steps: Step[]; ended: boolean }
  | { type: 'output'; id: string; text: string }
  /** An edit that was made without being shown for approval. */
  | { type: 'edited'; edit: Edit }
  | { type: 'usage'; tokens: number; window: number }
  | { type: 'notice' | 'error'; text: string };

export interface AgentFront {
  emit(event: AgentEvent): void;
  /** Returns the ids of the approved steps. These two throw Cancelled when the signal aborts. */
  approve(requests: Request[], signal: AbortSignal): Promise<string[]>;
  inquire(inquiries: Inquiry[], signal: AbortSignal): Promise<string[]>;
  /** Only where there is a terminal: lets go of it while `work` runs. */
  handOver?<T>(work: () => Promise<T>): Promise<T>;
}

/** For a front end: `put` shows a question, and hands on its answer. */
export function answerUnless<Answer>(
  signal: AbortSignal,
  put: (onAnswer: (answer: Answer) => void) => void,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) throw new Cancelled();
    signal.addEventListener('abort', () => reject(new Cancelled()), { once: true });
    put(resolve);
  });
}
