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

/** One row of the timeline. That of a turn has its prompt as the query, and the id of its first call with copies. */
export interface TimelineRow extends RunSummary {
  /** It stays the same while a turn grows. */
  key: string;
  /** Only for a turn: its calls, newest first. */
  calls?: TimelineRow[];
}

/** Besides one run: its whole turn, all later runs in its project, or all that were undone with it. */
export type Reach = 'turn' | 'later' | 'group';

export interface UndoTarget {
  id: string;
  reach?: Reach | undefined;
  /** With `reach`: the runs that the user was shown. No other is touched. */
  runs?: string[] | undefined;
}

export interface UndoPlan {
  /** Newest first. */
  runs: { id: string; command: string }[];
  summary: string;
  /** What would stay as it is. */
  cautions: string[];
  merges: FileChange[];
  /** Why it cannot be done from the page. */
  refusal?: string | undefined;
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
  /** In a run that is partly undone. */
  isUndone?: boolean | undefined;
  hunks: { left: Cell; right: Cell; same: boolean }[][];
}

export interface Changes {
  summary: string;
  leftOut: string[];
  files: FileChange[];
  /** How many changed paths are not in `files`. */
  more: number;
}

export interface RunChanges extends Changes {
  /** The runs whose net change this is. */
  runs: string[];
  /** If other runs were undone with these: all of them. */
  group?: string[] | undefined;
  /** An earlier run of that group changed the same paths, so these cannot be redone alone. */
  needsGroup: boolean;
}

export interface Restored {
  summary: string;
  /** How far it went, as the terminal says it. */
  outcome: string;
  conflicts: string[];
  /** The command that overrules the conflicts. */
  overrule?: string | undefined;
  caution?: string | undefined;
  /** The files that have kept their later lines, as they were and as they are now. */
  merges: FileChange[];
}

/** A path as it was before a run. */
export interface VersionSummary {
  id: string;
  timestamp: string;
  command: string;
  /** As the routes take it, and as it is shown. */
  path: string;
  name: string;
  /** Its size, what the run did to it, and who ran that. */
  facts: string;
}

export interface PathRestored {
  run: string;
  summary: string;
  leftOut: string[];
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
  providers: string[];
  model: string;
  models: string[];
  tools: Record<string, string>;
  chat_auto: boolean;
  /** In the open conversation, where /auto comes before the setting. */
  isAutoNow: boolean;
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
  | {
      type: 'state';
      chat: string;
      busy: boolean;
      isAuto: boolean;
      /** The last message that was sent with an id. One that is `returned` has got no reply, and goes back into its box. */
      message?: { id: string; status: 'pending' | 'taken' | 'returned' } | undefined;
    };

export type FromPage =
  | { type: 'open'; id?: string | undefined }
  | { type: 'say'; text: string; id?: string | undefined }
  /** `question` is the id of the one that is meant. */
  | { type: 'answer'; values: string[]; always?: string[] | undefined; question?: string | undefined }
  /** Asks for the conversation so far. */
  | { type: 'join' }
  | { type: 'cancel' }
  /** The turn that has this run, or else the last one. */
  | { type: 'undo'; run?: string | undefined };
