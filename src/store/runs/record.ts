// snapshots/ID/metadata.json: a run's changes, and its state while it is in progress.
import { accessSync, constants, readdirSync, rmSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { DriftError, errorCode, orUndefined } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import type { Owner } from '../../core/lock.ts';
import { type HistoryRow, isRow } from '../history/history.ts';
import { type FileState, kindOf, sameEntry } from '../snapshot/file-state.ts';
import type { Root } from '../snapshot/scope.ts';
import type { Gap } from '../snapshot/survey.ts';

export interface Change {
  original: string;
  /** The file in the store that holds the old content, at `before.saved.offset`. */
  snapshot: string | null;
  before?: FileState | undefined;
  after?: FileState | undefined;
  /** Where it was moved to. `after` describes it there, and what is in a folder went along unless it has a change of its own. */
  to?: string | undefined;
  /** It only moved because its folder did. */
  rides?: boolean;
  /** Its content was not saved, and did not need to be: it was only moved, or given another mode or time. */
  intact?: boolean;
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
  /** A folder whose time the command set on purpose. */
  dated?: boolean;
}

export type Direction = 'undo' | 'redo';

export interface Snapshot {
  /** The Python Drift's snapshots have none, and only the next three fields. */
  version?: number;
  id: string;
  timestamp: string;
  files: Change[];
  state?: 'saving' | 'running' | 'done';
  /** The history row, kept here too so that a run which is cut short can still be recorded. */
  row?: HistoryRow;
  owner?: Owner;
  /** The sizes of before.manifest and of the history as the run began. */
  sizes?: { manifest: number; history: number };
  roots?: Root[];
  gaps?: Gap[];
  /** What else the command did, that undo cannot take back. */
  beyond?: string[];
  /** Its effects were not fully known, and it was not rehearsed. */
  blind?: boolean;
  /** What changed in its scope by the hand of others, and is no part of it. */
  others?: { path: string; why: string }[] | undefined;
  /** Why what it changed could not be worked out. */
  damage?: string;
  ended?: string;
  /** Set while an undo or a redo is under way. */
  restoring?: Direction | undefined;
  restored?: string | undefined;
  /** Its command may not have ended, so this is kept for comparing again. */
  scope?: { roots: Root[]; gaps: Gap[] } | undefined;
  /** The runs that one undo took back share this, and one `redo` returns them. */
  journey?: string | undefined;
}

export const FORMAT_VERSION = 2;

export const snapshotPath = (id: string, name: string = ''): string => driftPath('snapshots', id, name);
/** It exists from the start of a run until the run is recorded. */
export const beforePath = (id: string): string => snapshotPath(id, 'before.manifest');

/** Where that manifest waits, once a run is recorded whose command may not have ended. */
export const sparePath = (id: string): string => snapshotPath(id, 'spare.manifest');

/** Space that is kept free for the record, in case the command fills the disk. Without it, the command has ended. */
export const reservePath = (id: string): string => snapshotPath(id, 'reserve');

/** Names the command's own process, which may outlive the run's owner. */
export const commandPath = (id: string): string => snapshotPath(id, 'command');

export const markPath = (id: string = ''): string => driftPath('running', id);

export function snapshotIds(): string[] {
  return orUndefined(() => readdirSync(driftPath('snapshots'))) ?? [];
}

/** Format 2 adds moves, links and unsaved folders. A record that has none of them stays readable to older releases. */
function versionFor({ files }: Snapshot): number {
  return files.some(({ to, before, after }) => to ?? before?.held ?? after?.held ?? before?.unentered) ? 2 : 1;
}

export function saveSnapshot(snapshot: Snapshot, flush: boolean = true): void {
  const record = { ...snapshot, version: versionFor(snapshot) };
  replaceFile(snapshotPath(snapshot.id, 'metadata.json'), `${JSON.stringify(record)}\n`, { flush });
}

const isPath = (path: unknown): boolean => typeof path === 'string' && path.startsWith('/');

// By hand, because a record may have 100,000 changes, and a schema would double the time to read it.
function isEntry(entry: FileState | undefined): boolean {
  if (entry === undefined) return true;
  return (
    [entry?.mode, entry?.size, entry?.mtime].every(Number.isFinite) &&
    /^\w*$/.test(entry.saved?.object ?? '') &&
    /^([\w-]+\/held\/[\w-]+)?$/.test(entry.held ?? '')
  );
}

function isRecord(snapshot: Snapshot | undefined): snapshot is Snapshot {
  if (typeof snapshot?.timestamp !== 'string') return false;
  const { files, row, gaps = [], others = [], beyond = [], version = 0 } = snapshot;
  return (
    [files, gaps, others, beyond].every(Array.isArray) &&
    (row === undefined || isRow(row)) &&
    [...gaps, ...others].every((item) => isPath(item?.path)) &&
    (version > FORMAT_VERSION
      ? files.every(Boolean)
      : files.every(
          (change) =>
            isPath(change?.original) && isPath(change.to ?? '/') && isEntry(change.before) && isEntry(change.after),
        ))
  );
}

/** Undefined if there is none, or none that can be read. */
export function loadSnapshot(id: string): Snapshot | undefined {
  const snapshot = /^[\w-]+$/.test(id)
    ? orUndefined<Snapshot>(() => JSON.parse(readText(snapshotPath(id, 'metadata.json')) ?? ''))
    : undefined;
  return isRecord(snapshot) ? { ...snapshot, id } : undefined;
}

/** Why `loadSnapshot` gave nothing. */
export function absenceOf(id: string): 'expired' | 'damaged' | "another user's" {
  try {
    accessSync(snapshotPath(id, 'metadata.json'), constants.R_OK);
    return 'damaged';
  } catch (error) {
    return errorCode(error) === 'EACCES' ? "another user's" : 'expired';
  }
}

export function assertReadable({ version = 0, id }: Snapshot): void {
  if (version > FORMAT_VERSION)
    throw new DriftError(`The run ${id} was saved by a newer Drift.`, 'Upgrade Drift to use it.');
}

/** Newest first. */
export function allSnapshots(): Snapshot[] {
  const snapshots = snapshotIds().flatMap((id) => loadSnapshot(id) ?? []);
  return snapshots.sort((a, b) => Date.parse(b.ended ?? b.timestamp) - Date.parse(a.ended ?? a.timestamp));
}

export function removeSnapshot(id: string): void {
  // The record goes first, so that a crash leaves files that nothing refers to, and not the reverse.
  rmSync(snapshotPath(id, 'metadata.json'), { force: true });
  for (const path of [snapshotPath(id), markPath(id)]) rmSync(path, { recursive: true, force: true });
}

export const endsOf = ({ original, to }: Change): string[] => (to === undefined ? [original] : [original, to]);

export function isFolderTime({ before, after, to, rides }: Change): boolean {
  return (to === undefined || rides === true) && kindOf(before) === 'folder' && sameEntry(before, after);
}

/** A folder's time moved only because of what happened in it. That is restored, but not worth a word. */
export function isQuiet(change: Change): boolean {
  return !change.dated && isFolderTime(change);
}

export type UndoState = 'undoable' | 'partly undone' | 'undone' | 'no changes' | 'running' | 'damaged';

export function canUndo(snapshot: Snapshot): boolean {
  return ['undoable', 'partly undone'].includes(undoState(snapshot));
}

export function undoState({ state, files, restoring, damage }: Snapshot): UndoState {
  if (damage) return 'damaged';
  if (state === 'saving' || state === 'running') return 'running';
  const changes = files.filter((change) => !isQuiet(change));
  const undone = changes.filter((change) => change.undone).length;
  if (changes.length === 0) return 'no changes';
  if (restoring || (undone > 0 && undone < changes.length)) return 'partly undone';
  return undone === 0 ? 'undoable' : 'undone';
}
