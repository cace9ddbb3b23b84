// All that the agent says to a front end, and asks of it.

import { Cancelled } from '../core/errors.ts';
import type { Concern } from '../safety/exposure.ts';
import type { Verdict } from '../safety/verdict.ts';
import type { Proposal } from '../workflow/front.ts';
import type { Impact } from '../workflow/impact.ts';

export type StepStatus = 'waiting' | 'running' | 'done' | 'failed' | 'declined' | 'blocked';

/** What the model is told of a tool that printed nothing. */
export const NO_OUTPUT = '(no output)';

/** One use of a tool. */
export interface ToolStep {
  id: string;
  tool: string;
  /** The command, path or pattern. */
  subject: string;
  status: StepStatus;
  /** A few words on how it ended. */
  outcome?: string | undefined;
  /** The model called a tool that there is not. */
  isUnknownTool?: boolean;
  /** The steps of a sub-agent. */
  inner?: ToolStep[] | undefined;
}

export interface Edit {
  path: string;
  /** Undefined for a new file. */
  before: string | undefined;
  after: string;
}

/** A step that needs the user's word, with all that they need to give it. */
export interface ApprovalRequest {
  step: ToolStep;
  /** Why work that only reads is asked about. */
  concern?: Concern | { kind: 'takes-terminal' } | { kind: 'remembers'; path: string } | undefined;
  proposal?: Proposal | undefined;
  impact?: Impact | undefined;
  edit?: Edit | undefined;
  /** The sub-agent that asks. */
  agent?: string | undefined;
  /** The kinds of command, such as "npm test", that can be allowed from now on. */
  always?: string[] | undefined;
}

/** Both hold the ids of steps. */
export interface ApprovalAnswers {
  approved: string[];
  always: string[];
}

export interface Board {
  tasks: { text: string; status: 'open' | 'started' | 'done' }[];
  notes: string[];
}

/** What Drift says in its own name. A saved conversation keeps these. */
export type Remark =
  | { type: 'notice' | 'error'; text: string }
  /** The end of a turn. `runs` are those that it left to undo, oldest first. */
  | { type: 'tally'; text: string; paths: string[]; runs: string[] };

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
  | { type: 'steps'; steps: ToolStep[]; ended: boolean }
  /** The steps of one reply of a sub-agent, once they have ended. */
  | { type: 'delegated'; agent: string; steps: ToolStep[] }
  | { type: 'output'; id: string; text: string }
  /** An edit that was made without being shown for approval. */
  | { type: 'edited'; edit: Edit }
  /** `tokens` fill the window now. `total` is all that was read and written, by sub-agents too. */
  | { type: 'usage'; tokens: number; window: number; total: number }
  | ({ type: 'board' } & Board)
  | { type: 'listing'; title: string; rows: [name: string, about: string][] }
  | Remark;

export interface AgentFront {
  emit(event: AgentEvent): void;
  /** Why a call is blocked, as the user and the model are told. */
  explain(verdict: Verdict): string;
  /** These two throw Cancelled when the signal aborts. */
  approve(requests: ApprovalRequest[], signal: AbortSignal): Promise<ApprovalAnswers>;
  inquire(inquiries: Inquiry[], signal: AbortSignal): Promise<string[]>;
  /** Only where there is a terminal: lets go of it while `work` runs. */
  handOver?<T>(work: () => Promise<T>): Promise<T>;
}

/** "read file", or for a server's tool "docs: search_pages". */
export function toolTitle(tool: string): string {
  return tool.startsWith('mcp__') ? tool.slice(5).replace('__', ': ') : tool.replace('_', ' ');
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
