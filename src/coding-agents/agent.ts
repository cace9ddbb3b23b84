// What Drift has to know of a coding agent to guard it. A record is exported under the name of the agent's program.
import type { Fields } from './fields.ts';

export interface ShellWork {
  command: string;
  /** Undefined where the client does not tell. */
  folder: string | undefined;
  /** Where `folder` is undefined, the folders besides the event's `cwd` that it may run in. They are absolute, and may not exist. */
  folders: string[];
  /** The client starts bash, whatever the user's shell is. */
  alwaysBash: boolean;
  description: string | undefined;
  isBackground: boolean;
}

export interface EditWork {
  verb: string;
  files: { path: string; deletes: boolean }[];
}

export type Moment = 'before' | 'after' | 'turn starts' | 'turn ends';

/** What a hook is told, in one form for all clients. */
export interface ClientEvent {
  /** The client's own name for the event. */
  name: string;
  moment: Moment;
  session: string;
  turn: string | undefined;
  /** It carries a new turn's id, but is the client's own notification, so the user's last turn goes on. */
  isNotification?: boolean;
  callId: string | undefined;
  /** The same before and after, for a client that gives its calls no id. */
  input: string;
  cwd: string | undefined;
  /** The folder that the agent was started in, for a client whose `cwd` follows its commands. */
  workspace: string | undefined;
  /** The user's words, at the start of a turn. They may hold secrets. */
  prompt: string | undefined;
  /** After a call: its command was moved to the background, and is still running. */
  goesOn: boolean;
  /** Undefined for a tool that changes no file. */
  work(): ShellWork | EditWork | undefined;
  /** The client is sure to put a question to its user. */
  canAsk: boolean;
  exitCode: number | null;
  /** After a call: how long its command took, without any wait for approval. Few clients tell. */
  durationMs?: number | undefined;
}

/** There is no `allow`: Drift never approves in the user's place. */
export interface Objection {
  decision: 'deny' | 'ask';
  reason: string;
}

/** Hooks in the client's settings, each of which starts `drift hook`. */
export interface HookSettings {
  file: string;
  /** The events that tell of a call of one of `tools`. */
  toolEvents: string[];
  tools: string[];
  otherEvents: string[];
  entry(command: string, matcher: string | undefined): object;
  /** Keys that the client needs in any such file. */
  required?: Fields;
}

/** A plugin that starts `drift hook`. Its source is the file in plugins/ that has the agent's name. */
export interface Plugin {
  file: string;
}

export interface GuardLimit {
  problem: string;
  mend: string;
}

export interface CodingAgent {
  /** Such as "Claude Code". */
  title: string;
  /** The oldest version that Drift can guard, and the first that it does not know, as `NAME --version` prints them. */
  versions?: { from: string; before: string };
  install(): HookSettings | Plugin;
  /** What the user has to do before new hooks run, besides starting the client anew. */
  activation?: string;
  /** What keeps the guard from working on this machine. `settings` are those in the file of `install`. */
  limits?(settings: Fields): GuardLimit[];
  /** For a client that also runs the hooks of another: whether this payload is its own. */
  recognises?(payload: Fields): boolean;
  /** Undefined for an event that is none of Drift's business. */
  parse(payload: Fields): ClientEvent | undefined;
  /** The notice is for the user. */
  answer(objection: Objection | undefined, notice: string | undefined): object;
}
