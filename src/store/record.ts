// snapshots/ID/metadata.json: a run's changes, and its state while it is in progress.
import { readdirSync, rmSync } from 'node:fs';
import { driftPath } from '../config/home.ts';
import { DriftError, orUndefined } from '../core/errors.ts';
import { readText, replaceFile } from '../core/files.ts';
import type { Owner } from '../core/lock.ts';
import { type Entry, kindOf, sameEntry } from './entry.ts';
import type { HistoryRow } from './history.ts';
import type { Root } from './scope.ts';
import type { Gap } from './survey.ts';

export interface Change {
  original: string;
  /** The file in the store that holds the old content, at `before.saved.offset`. */
  snapshot: string | null;
  before?: Entry | undefined;
  after?: Entry | undefined;
  undone?: boolean;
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
  roots?: Root[];
  gaps?: Gap[];
  /** What else the command did, that undo cannot take back. */
  beyond?: string[];
  ended?: string;
  /** Set while an undo or a redo is under way. */
  restoring?: Direction | undefined;
  restored?: string;
}

export const FORMAT_VERSION = 1;

export const snapshotPath = (id: string, name: string = ''): string => driftPath('snapshots', id, name);
/** It exists from the start of a run until the run is recorded. */
export const beforePath = (id: string): string => snapshotPath(id, 'before.manifest');

export function snapshotIds(): string[] {
  return orUndefined(() => readdirSync(driftPath('snapshots'))) ?? [];
}

export function saveSnapshot(snapshot: Snapshot, flush: boolean = true): void {
  replaceFile(snapshotPath(snapshot.id, 'metadata.json'), `${JSON.stringify(snapshot)}\n`, { flush });
}

/** Undefined if there is none, or none that can be read. */
export function loadSnapshot(id: string): Snapshot | undefined {
  const snapshot = /^[\w-]+$/.test(id)
    ? orUndefined<Snapshot>(() => JSON.parse(readText(snapshotPath(id, 'metadata.json')) ?? ''))
    : undefined;
  return Array.isArray(snapshot?.files) && typeof snapshot.timestamp === 'string' ? { ...snapshot, id } : undefined;
}

export function assertReadable({ version = 0, id }: Snapshot): void {
  if (version > FORMAT_VERSION)
    throw new DriftError(`The snapshot ${id} was written by a newer Drift.`, 'Upgrade Drift to use it.');
}

/** Newest first. */
export function allSnapshots(): Snapshot[] {
  const snapshots = snapshotIds().flatMap((id) => loadSnapshot(id) ?? []);
  return snapshots.sort((a, b) => Date.parse(b.ended ?? b.timestamp) - Date.parse(a.ended ?? a.timestamp));
}

export function removeSnapshot(id: string): void {
  // The record goes first, so that a crash leaves files that nothing refers to, and not the reverse.
  rmSync(snapshotPath(id, 'metadata.json'), { force: true });
  rmSync(snapshotPath(id), { recursive: true, force: true });
}

export function isFolderTime({ before, after }: Change): boolean {
  return kindOf(before) === 'folder' && sameEntry(before, after);
}

/** A folder's time moved only because of what happened in it. That is restored, but not worth a word. */
export function isQuiet(change: Change): boolean {
  return !change.dated && isFolderTime(change);
}

export type UndoState = 'undoable' | 'partly undone' | 'undone' | 'no changes' | 'running';

export function canUndo(snapshot: Snapshot): boolean {
  return ['undoable', 'partly undone'].includes(undoState(snapshot));
}

export function undoState({ state, files, restoring }: Snapshot): UndoState {
  if (state === 'saving' || state === 'running') return 'running';
  const changes = files.filter((change) => !isQuiet(change));
  const undone = changes.filter((change) => change.undone).length;
  if (changes.length === 0) return 'no changes';
  if (restoring || (undone > 0 && undone < changes.length)) return 'partly undone';
  return undone === 0 ? 'undoable' : 'undone';
}
