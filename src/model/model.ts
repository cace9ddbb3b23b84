import type { ProviderName } from '../config/schema.ts';
import type { Reporter } from '../core/reporter.ts';

/** Fields that the model which wrote a message wants back with it: its reasoning, or a signature of that. */
export interface Echo {
  model: string;
  fields: object;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON, as the model wrote it. */
  arguments: string;
  echo?: Echo | undefined;
}

export interface ToolSpec {
  name: string;
  description: string;
  parameters: object;
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  calls?: ToolCall[] | undefined;
  echo?: Echo | undefined;
  /** The call whose result this is. */
  answers?: Pick<ToolCall, 'id' | 'name'>;
}

export interface ChatRequest {
  messages: Message[];
  /** How many of the first messages are the same in every request of this kind. */
  stableMessages?: number;
  /** Use what the model was taught for commands. Chat and questions do better without. */
  asTaught?: boolean;
  /** Tell how likely each token was, if the engine can. */
  withLogprobs?: boolean;
  /** A JSON Schema that the reply must follow. Without one the reply is free text. */
  schema?: Record<string, unknown>;
  tools?: ToolSpec[] | undefined;
  /** For engines that are told: a window other than the usual, and whether to think first. */
  window?: number;
  think?: boolean;
  maxTokens: number;
  /** A model that reasons is to keep that short. */
  reasonsBriefly?: boolean;
  /** The screen already shows that the model is at work. */
  isWatched?: boolean;
  temperature: number;
  topP: number;
  signal?: AbortSignal;
  /** Each is called with all of its text so far. */
  onText?(text: string): void;
  onThinking?(text: string): void;
  onArguments?(text: string): void;
}

export interface Token {
  /** Empty for the token that ends a reply. */
  text: string;
  chance: number;
  /** The likeliest other token in its place. */
  rival?: Token | undefined;
}

export interface Reply {
  text: string;
  tokens?: Token[] | undefined;
  /** False if the reply hit the token limit or broke off. Its text must then never be offered. */
  finished: boolean;
  /** It hit the token limit. */
  isCapped?: boolean;
  /** Drift ended it, because it repeated itself. */
  isRepetitive?: boolean;
  calls?: ToolCall[];
  echo?: Echo | undefined;
  usage?: { prompt: number; reply: number };
}

export interface Abilities {
  /** Undefined where the server does not say. */
  tools: boolean | undefined;
  thinks: boolean;
  /** The tokens that a conversation can have. */
  window: number;
}

export interface Model {
  provider: ProviderName;
  name: string;
  /** The other machine that prompts go to, if there is one. */
  remoteHost?: string | undefined;
  /** Parameters, in billions, where they are known. */
  billions?: number;
  /** Why Drift chose it, if the user did not. */
  pickedBecause?: string | undefined;
  /** It has Drift's adapter. */
  isTaught?: boolean;
  /** Given a last message of its own, it goes on from there. */
  continues?: boolean;
  /** No reasoning counts against the cap of its reply. */
  neverReasons?: boolean;
  /** Credentials that must stay out of traces. */
  secrets?: string[];
  abilities(): Promise<Abilities>;
  chat(request: ChatRequest): Promise<Reply>;
}

/** What setting an engine up needs from a front end. */
export interface SetupDialog extends Reporter {
  /** Returns if the user agrees, and throws otherwise. */
  agreeToDownload(question: string): Promise<void>;
}

/** The window that Drift asks an engine for. Prompts are sized to fit it. */
export const CONTEXT_TOKENS = 4096;

/** Below this size a model is often wrong, and escaping a command for JSON costs it half of its right answers. */
const SMALL_BELOW_BILLIONS = 3.9;

export function isSmall({ billions }: Pick<Model, 'billions'>): boolean {
  return billions !== undefined && billions < SMALL_BELOW_BILLIONS;
}

/** Reads a size such as "1.5B" or "135M" from a model's name or details. */
export function billionsIn(label: string): number | undefined {
  const sizes = [...label.matchAll(/(?<![\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])/gi)].map(
    ([, amount, unit]) => Number(amount) / (unit?.toLowerCase() === 'm' ? 1000 : 1),
  );
  return sizes.length > 0 ? Math.max(...sizes) : undefined;
}
