// What passes between the server and the page. It imports nothing, because the page is built for a browser.

export interface RunSummary {
  id: string;
  timestamp: string;
  query: string;
  command: string;
  folder: string;
  risk: string;
  executed: boolean;
  exit_code: number | null;
  duration_ms?: number | undefined;
  undo: string;
}

/** A line's number and its text. */
export type Cell = [number, string] | null;

export interface FileChange {
  path: string;
  fate: string;
  note?: string | undefined;
  hunks: { left: Cell; right: Cell; same: boolean }[][];
}

export interface RunChanges {
  summary: string;
  leftOut: string[];
  files: FileChange[];
  /** How many changed paths are not in `files`. */
  more: number;
}

export interface Restored {
  summary: string;
  conflicts: string[];
  caution?: string | undefined;
}

export interface FolderEntry {
  name: string;
  isFolder: boolean;
}

/** Each line is its pieces: a highlighter's class, and the text. */
export type Highlighted = [string, string][][];

export interface PanelSettings {
  project: string;
  provider: string;
  model: string;
  models: string[];
  tools: Record<string, string>;
}

export interface ChatSummary {
  id: string;
  title: string;
  updated: string;
}

export interface StepView {
  id: string;
  tool: string;
  subject: string;
  status: string;
  outcome?: string | undefined;
}

export interface RequestView {
  step: StepView;
  risk?: string | undefined;
  /** Labelled lines, as in the terminal. */
  facts: [string, string][];
  files: FileChange[];
}

export type ToPage =
  | { type: 'user' | 'thinking' | 'text' | 'notice' | 'error'; text: string }
  | { type: 'replied' }
  | { type: 'steps'; steps: StepView[]; ended: boolean }
  | { type: 'output'; id: string; text: string }
  | { type: 'edited'; file: FileChange }
  | { type: 'usage'; tokens: number; window: number }
  | { type: 'approve'; requests: RequestView[] }
  | { type: 'inquire'; inquiries: { question: string; kind: 'text' | 'one' | 'many'; options: string[] }[] }
  | { type: 'opened' }
  | { type: 'state'; chat: string; busy: boolean };

export type FromPage =
  | { type: 'open'; id?: string | undefined }
  | { type: 'say'; text: string }
  | { type: 'answer'; values: string[] }
  | { type: 'cancel' }
  | { type: 'undo' };
