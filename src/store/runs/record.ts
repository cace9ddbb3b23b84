// snapshots/ID/metadata.json: what a run changed, and how far that is undone.

import { rmSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { childrenOf } from '../../core/file-names.ts';
import { makePrivateFolder, replaceFile } from '../../core/files.ts';
import type { Realm } from '../../effects/effects.ts';
import type { HistoryRow } from '../history/history.ts';
import { type FileState, kindOf, sameEntry } from '../snapshot/file-state.ts';
import type { Gap } from '../snapshot/survey.ts';
import { addToIndex, type IndexEntry, touchIndex } from './path-index.ts';

export interface Change {
  original: string;
  /** The file in the store that holds the old content, at `before.saved.offset`. */
  snapshot: string | null;
  before?: FileState | undefined;
  after?: FileState | undefined;
  /** As the run found it, once an undo has put a merged text into `before`. */
  unmerged?: FileState | undefined;
  /** Where it was moved to. `after` describes it there, and what is in a folder went along unless it has a change of its own. */
  to?: string | undefined;
  /** It only moved because its folder did. */
  rides?: boolean;
  /** Its content was not saved, and did not need to be: it was only moved, or given another mode or time. */
  intact?: boolean;
  /** It is a new hard link to the file that has this name. */
  linkTo?: string | undefined;
  /** Where it waits between its two names, while a restore is under way. */
  parked?: string | undefined;
  undone?: boolean;
  /** An overlapping run has the last word on it, so its undo had nothing to do, and its redo has nothing either. */
  superseded?: boolean | undefined;
  /** How well the command's effects explain it, if they do not name it: 1 is by its area, and 0 not at all. */
  claim?: number;
  /** The id of an overlapping run that may as well have made it. */
  disputed?: string | undefined;
  /** It changed during a long run, and the command's effects do not explain it. */
  maybeYours?: boolean;
  /** The same after a shorter run, where it is only worth a warning. */
  unexplained?: boolean;
  /** The file is older than the run, so it was moved here from a place that was not saved. */
  movedIn?: boolean;
  /** The database that it is, or is a journal of. They go back together. */
  database?: string;
  /** Whether git has its old content, once that has been asked. */
  inGit?: boolean;
  /** A folder whose time the command set on purpose. */
  dated?: boolean;
}

/** Something that a restore has given its owner access to, with the mode that it really has. */
export interface Unlocked {
  /** Before the restore and after it. */
  paths: [string, string];
  inode: number;
  mode: number;
}

/** By the folder of a repository's data: the size and time of each reference and log in it. */
export type References = Record<string, Record<string, string>>;

/** What a command does besides changing the files that are saved. `described` is how an earlier release stored it. */
export type OtherEffect =
  | { kind: Exclude<Realm, 'files'> | 'background-writes' | 'unnamed-files' | 'servers' }
  | { kind: 'new-files'; folders: string[] }
  | { kind: 'described'; text: string };

export interface Snapshot {
  version: number;
  id: string;
  /** When the run began and ended, for people to read. `sequence` gives the order. */
  timestamp: string;
  ended: string;
  sequence: { began: number; ended: number; restored?: number };
  /** It stays `undoing` or `redoing` if that is cut short. `damaged`: the list of the files as they were was lost. */
  state: 'done' | 'undoing' | 'redoing' | 'damaged';
  /** The Python Drift's snapshots have none. */
  row: HistoryRow | undefined;
  files: Change[];
  gaps: Gap[];
  /** What else the command did, that undo cannot take back. */
  beyond: OtherEffect[];
  /** Its effects were not fully known, and it was not rehearsed. */
  blind: boolean;
  /** Its files were saved this long before its command may have started, which is time enough to edit them. */
  waitSeconds?: number | undefined;
  /** It went on after its caller had moved on, so its end does not place it among the other runs. */
  inBackground?: boolean | undefined;
  /** Set while a restore is under way. */
  unlocked?: Unlocked[] | undefined;
  /** What changed in its scope by the hand of others, and is no part of it. */
  others: { path: string; why: string }[];
  /** Of the repositories that it changed, as it left them. */
  references: References;
  /** The runs that one undo took back share this, and one `redo` returns them. */
  group: string | undefined;
}

export const FORMAT_VERSION = 3;
export const snapshotPath = (id: string, name: string = ''): string => driftPath('snapshots', id, name);
/** The files as they were. It exists for as long as the run is pending. */
export const manifestPath = (id: string): string => snapshotPath(id, 'before.manifest');
/** What an agent's call had changed when the next one started. */
export const checkpointPath = (id: string): string => snapshotPath(id, 'checkpoint.json');
/** The ids of the runs that were undone or redone while this one was pending. */
export const restoresPath = (id: string): string => snapshotPath(id, 'restores');
/** Space that is kept free for the record, in case the command fills the disk. */
export const reservePath = (id: string): string => snapshotPath(id, 'reserve');
/** What a restore calls a file until it is in its place. */
export const draftName = (id: string): string => `.drift-${id.slice(0, 8)}.tmp`;
export const snapshotIds = (): string[] => childrenOf(driftPath('snapshots'));

export function indexEntryOf({ id, sequence, ended, files }: Snapshot): IndexEntry {
  const changes = files.filter((change) => !isQuiet(change));
  const deleted = changes.filter(isDeletion).map(({ original }) => original);
  return { id, order: sequence.ended, time: Date.parse(ended) || 0, changed: changes.flatMap(endsOf), deleted };
}

export function saveSnapshot(snapshot: Snapshot): void {
  // The index goes first, because it may name too much but not too little.
  makePrivateFolder(snapshotPath(snapshot.id));
  addToIndex(indexEntryOf(snapshot));
  replaceFile(snapshotPath(snapshot.id, 'metadata.json'), `${JSON.stringify(snapshot)}\n`, { flush: true });
}

export function removeSnapshot(id: string): void {
  // The record goes first, so that a crash leaves files that nothing refers to, and not the reverse.
  rmSync(snapshotPath(id, 'metadata.json'), { force: true });
  rmSync(snapshotPath(id), { recursive: true, force: true });
  touchIndex();
}

export const isRestoring = ({ state }: Snapshot): boolean => state === 'undoing' || state === 'redoing';

/** Whether the run did nothing that its record lacks. */
export const isWhole = ({ gaps, beyond, others, blind }: Snapshot): boolean =>
  !blind && gaps.length + beyond.length + others.length === 0;

export const endsOf = ({ original, to }: Change): string[] => (to === undefined ? [original] : [original, to]);

/** Of something that a person might want back, which git's own files are not. */
export const isDeletion = ({ original, before, after }: Change): boolean =>
  before !== undefined && !after && !original.includes('/.git/');

export function isFolderTime({ before, after, to, rides }: Change): boolean {
  return (to === undefined || rides === true) && kindOf(before) === 'folder' && sameEntry(before, after);
}

/** A folder's time moved only because of what happened in it. That is restored, but not worth a word. */
export function isQuiet(change: Change): boolean {
  return !change.dated && isFolderTime(change);
}

export type UndoState = 'undoable' | 'partly undone' | 'undone' | 'no changes' | 'damaged';

export function canUndo(snapshot: Snapshot): boolean {
  return ['undoable', 'partly undone'].includes(undoState(snapshot));
}

/** In whole or in part. */
export const isUndone = (snapshot: Snapshot): boolean => ['undone', 'partly undone'].includes(undoState(snapshot));

export function undoState(snapshot: Snapshot): UndoState {
  const { state, files } = snapshot;
  if (state === 'damaged') return state;
  const changes = files.filter((change) => !isQuiet(change));
  const undone = changes.filter((change) => change.undone).length;
  if (changes.length === 0) return 'no changes';
  if (isRestoring(snapshot) || (undone > 0 && undone < changes.length)) return 'partly undone';
  return undone === 0 ? 'undoable' : 'undone';
}
