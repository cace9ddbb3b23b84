// What a command would do, as far as its text tells. Risk, the preview and undo's scope are all read from this.

import type { Realm } from '../programs/entry.ts';
import type { Invocation } from '../programs/facts.ts';
import type { Cause, Condition, SizeLimit } from './cause.ts';
import type { Value } from './shell/value.ts';

/** The `program` of an edit's effects. */
export const EDIT = 'the edit';

export type FileAction =
  /** Sees names and sizes, not content. */
  | 'list'
  | 'read'
  /** Makes the path if it is missing, and keeps its content otherwise. */
  | 'create'
  /** Replaces the content. */
  | 'write'
  /** Appends to the content, or changes it in place. */
  | 'edit'
  /** Changes mode, owner or times. */
  | 'alter'
  /** Takes the path away to another name. */
  | 'move'
  | 'delete';

export interface FileEffect {
  action: FileAction;
  program: string;
  /** The path as the command wrote it. */
  shown: string;
  /** Absolute, with links followed as the program would follow them. Undefined if it is known only at run time. */
  path: string | undefined;
  /** The link that led to `path`. */
  link?: string;
  /** Where the path leads if the earlier parts of the command fail. */
  otherwise?: string;
  /** An earlier part of the command may put a link on its way, so it may fall somewhere else. */
  divertible?: boolean;
  /** It may fall elsewhere, because its path is not fully known. */
  unsure?: boolean;
  /** It writes through the links that it meets below `path`, as an unpacked archive does. */
  throughLinks?: boolean | undefined;
  /** It takes each link that it meets for what that leads to, as `cp -L` and `zip` do. */
  dereferences?: boolean | undefined;
  /** Folders below `path` that it leaves alone. */
  spares?: string[];
  /** The effect falls on names below `path` that match this glob, not on `path` itself. */
  glob?: string;
  /** Only some of what `path` and `glob` describe is affected, such as the matches of a search. */
  partial?: boolean;
  /** It reaches everything below too. */
  tree?: boolean;
  /** For a copy or a move: where the content comes from. */
  from?: string;
  /** For a change to a repository's data: the folder with the HEAD and index of the working tree that git runs in. */
  gitDir?: string | undefined;
  /** For a hard link: the file that gets another name. */
  linkTo?: string | undefined;
  /** For the preview: read-only shell text that prints the content which the file will have. */
  becomes?: string | undefined;
  /** The other machine or container where this happens. */
  elsewhere?: string;
  /** Nothing is lost: a folder that is empty, or a file whose content lives on in a compressed one. */
  lossless?: boolean;
  /** What it creates is a folder, along with any that are missing above it. */
  folder?: boolean;
  /** It does not create the file if that is missing. */
  existing?: boolean;
  /** An edit that writes into no file: it `replaces` them with new ones, or merely adds and `unlinks` them. */
  manner?: 'replaces' | 'unlinks';
  /** It happens only on this condition. Risk and undo count it, and the preview does not. */
  supposing?: Condition;
}

export type { Invocation, Realm };

export interface Consequence {
  rule: string;
  severity: 'changes' | 'destroys' | 'catastrophic';
  realm: Realm;
  cause: Cause;
}

/** A call of a program whose effects are not all known. */
interface OpaqueCall {
  program: string;
  /** Undefined if it is not known, or is on another machine. */
  folder: string | undefined;
  /** Its arguments, and the values of the variables that the line has set. A part that is not known is `UNKNOWN`. */
  words: Value[];
  /** The repository or the folder makes it run code that the command does not name, such as a hook or a plugin. */
  runsProjectCode?: boolean;
}

/** A program that the command starts. */
export interface ProgramCall extends Invocation {
  /** Undefined if it is not known, or is on another machine. */
  folder: string | undefined;
  /** The arguments with what is known of each. */
  words: readonly Value[];
  /** The line names it plainly: it is no local file, and no other program starts it. */
  isDirect: boolean;
  /** It changes nothing, and uses no network. */
  onlyReads: boolean;
}

/** What a command can show besides the files that it names. */
export type Exposure =
  /** One inherited variable, or all of them. */
  | { kind: 'environment'; variable?: string }
  /** Files that it finds by itself, or by names that it reads. */
  | { kind: 'unnamed-files'; program: string }
  /** What the files of the repository there hold, or once held. */
  | { kind: 'repository'; folder: string | undefined }
  /** A `cd` may fail, or leads to a place that is not known, so its relative paths may mean other files. */
  | { kind: 'unknown-folder' }
  /** It reads or changes the shell's variables, functions or options. */
  | { kind: 'shell-state' };

export interface Effects {
  programs: ProgramCall[];
  /** Known commands among the arguments of a program that may be a launcher. */
  supposedPrograms: Invocation[];
  files: FileEffect[];
  consequences: Consequence[];
  /** Each thing that could not be worked out. */
  unknowns: Cause[];
  opaque: OpaqueCall[];
  /** Local scripts and task files whose content runs. */
  scripts: string[];
  /** For the preview: what it does to commits, branches and stashes, in sentences. */
  gitSummary: string[];
  /** The Kubernetes contexts and cloud profiles that would be used. */
  targets: string[];
  /** True when `unknowns` is empty: the command does nothing but what is listed. */
  complete: boolean;
  /** Some of its changes happen only if a test, made as it runs, says so. */
  conditional: boolean;
  /** It stops to ask before a change, as `rm -i` does. */
  asks: boolean;
  /** A job that it starts may outlive it. */
  leavesJobs: boolean;
  network: boolean;
  readsSecrets: boolean;
  exposes: Exposure[];
  /** Where the shell is afterwards, if that is known. */
  lastFolder: string | undefined;
  /** Set when the command is past a limit of length or nesting, and was not read to its end. */
  refused?: SizeLimit;
}

export function isChange(file: FileEffect): boolean {
  return file.action !== 'read' && file.action !== 'list';
}

/** Its place hangs on the folder that the command is in. */
export const isRelative = ({ shown }: FileEffect): boolean => !/^[/~]/.test(shown);

export function isReadOnly(effects: Effects): boolean {
  return effects.complete && effects.consequences.length === 0 && !effects.files.some(isChange);
}
