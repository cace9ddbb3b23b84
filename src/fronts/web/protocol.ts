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
  /** Who ran it, in words, if Drift only guarded it. */
  by?: string | undefined;
  /** The runs of one turn of an agent share this. */
  turn?: string | undefined;
}

/** Besides one run, an undo can take its whole turn, or all later runs in its project. */
export type Reach = 'turn' | 'later';

export interface UndoPlan {
  /** Newest first. */
  runs: { id: string; command: string }[];
  summary: string;
  /** What would stay as it is. */
  cautions: string[];
}

export interface Source {
  text: string;
  /** A save names the version that it was made from. */
  version: string;
}

/** A line's number and its text. */
export type Cell = [number, string] | null;

export interface FileChange {
  path: string;
  status: string;
  note?: string | undefined;
  /** Lines, those beyond `hunks` too. */
  added: number;
  removed: number;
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
  chat_auto: boolean;
  /** The environment variable that comes before the file. */
  overruled: Record<'provider' | 'model', string | undefined>;
}

export interface ChatSummary {
  id: string;
  title: string;
  updated: string;
  /** Where it began, if that is not here. */
  folder?: string | undefined;
}

export interface StepView {
  id: string;
  tool: string;
  subject: string;
  status: string;
  outcome?: string | undefined;
  /** The tool's name in words. */
  title: string;
  inner?: StepView[] | undefined;
}

export interface RequestView {
  step: StepView;
  risk?: string | undefined;
  /** Labelled lines, as in the terminal. */
  facts: [string, string][];
  files: FileChange[];
  agent?: string | undefined;
  always?: string[] | undefined;
}

export type ToPage =
  | { type: 'user' | 'thinking' | 'text' | 'notice' | 'error'; text: string }
  | { type: 'replied' }
  | { type: 'steps'; steps: StepView[]; ended: boolean }
  | { type: 'delegated'; agent: string; steps: StepView[] }
  | { type: 'output'; id: string; text: string }
  | { type: 'edited'; file: FileChange }
  | { type: 'usage'; tokens: number; window: number; total: number }
  | { type: 'board'; tasks: { text: string; status: string }[]; notes: string[] }
  | { type: 'listing'; title: string; rows: [string, string][] }
  | { type: 'tally'; text: string; runs: string[] }
  | { type: 'approve'; id?: string; requests: RequestView[] }
  | {
      type: 'inquire';
      id?: string;
      inquiries: { question: string; kind: 'text' | 'one' | 'many'; options: string[] }[];
    }
  | { type: 'answered' }
  | { type: 'opened' }
  | { type: 'state'; chat: string; busy: boolean };

export type FromPage =
  | { type: 'open'; id?: string | undefined }
  | { type: 'say'; text: string }
  /** `question` is the id of the one that is meant. */
  | { type: 'answer'; values: string[]; always?: string[] | undefined; question?: string | undefined }
  /** Asks for the conversation so far. */
  | { type: 'join' }
  | { type: 'cancel' }
  /** The turn that has this run, or else the last one. */
  | { type: 'undo'; run?: string | undefined };
