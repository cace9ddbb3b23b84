import type { Settings } from '../config/schema.ts';
import type { Reporter } from '../core/reporter.ts';

export type Provider = Exclude<Settings['provider'], 'auto'>;

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ChatRequest {
  messages: Message[];
  /** How many of the first messages are the same in every request of this kind. */
  stableMessages?: number;
  /** A JSON Schema that the reply must follow. Without one the reply is free text. */
  schema?: Record<string, unknown>;
  maxTokens: number;
  temperature: number;
  topP: number;
  signal?: AbortSignal;
  /** Called with all the text so far. */
  onText?(text: string): void;
}

export interface Reply {
  text: string;
  /** False if the reply hit the token limit or broke off. Its text must then never be offered. */
  finished: boolean;
  usage?: { prompt: number; reply: number };
}

export interface Model {
  provider: Provider;
  name: string;
  /** The other machine that prompts go to, if there is one. */
  remoteHost?: string;
  /** Parameters, in billions, where they are known. */
  billions?: number;
  /** Credentials that must stay out of traces. */
  secrets?: string[];
  chat(request: ChatRequest): Promise<Reply>;
}

/** What setting an engine up needs from a front end. */
export interface SetupDialog extends Reporter {
  /** Returns if the user agrees, and throws otherwise. */
  agreeToDownload(question: string): Promise<void>;
}

/** The window that Drift asks an engine for. Prompts are sized to fit it. */
export const CONTEXT_TOKENS = 4096;

/** Reads a size such as "1.5B" or "135M" from a model's name or details. */
export function billionsIn(label: string): number | undefined {
  const sizes = [...label.matchAll(/(?<![\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])/gi)].map(
    ([, amount, unit]) => Number(amount) / (unit?.toLowerCase() === 'm' ? 1000 : 1),
  );
  return sizes.length > 0 ? Math.max(...sizes) : undefined;
}
