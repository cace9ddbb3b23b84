// Why one step of a restore should not simply be done.

import type { Direction } from '../../core/direction.ts';
import { isRefresh } from '../git/data.ts';
import { isIndex } from '../git/repositories.ts';
import type { Snapshot } from '../runs/record.ts';
import { isRestoring } from '../runs/record.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { isFolder, isUnsaved, kindOf, sameContent, sameEntry } from '../snapshot/file-state.ts';
import { hashFile, isStartOf } from '../storage/objects.ts';
import type { Overlap } from './overlap.ts';
import type { RestoreStep } from './steps.ts';

/** fronts/wording/conflicts.ts words these for the user. The chat's model is told the kind. */
export type ConflictCause =
  | { kind: 'changed-since' | 'created-since' | 'deleted-since' | 'maybe-changed-by-user' }
  | { kind: 'moved-or-deleted' | 'folder-moved-or-deleted' | 'partly-saved-folder' | 'content-stays' }
  | { kind: 'edited-after-move' }
  | { kind: 'not-saved' | 'only-copy' | 'may-replace-lost-file' | 'place-taken' | 'place-taken-by-folder' }
  | { kind: 'open-for-writing'; writer: string }
  | { kind: 'changed-by-another-run'; id: string }
  | { kind: 'no-longer-a-folder'; folder: string }
  | { kind: 'part-of-repository' | 'commits-stay' }
  /** `commands` would take the repository back all the same. */
  | { kind: 'repository-moved-on'; commands: string[] };

export type RestoreObjection = ConflictCause & {
  /** Whether --force would overrule it. */
  forcible: boolean;
  /** Something that the run destroyed cannot come back. */
  lost?: boolean;
};

/** The file itself is held, and what stands in its place, however alike, lacks its other names. */
export const isCopyOfHeld = (current: FileState | undefined, wanted: FileState | undefined): boolean =>
  wanted?.held !== undefined && current?.inode !== wanted.inode;

/** Whether the step only renames what is there, or sets its mode and time. */
export function keepsContent({ change, current, wanted, renames }: RestoreStep): boolean {
  if (!current || !wanted || kindOf(current) !== kindOf(wanted)) return false;
  if (change.intact || isFolder(current)) return true;
  if (isCopyOfHeld(current, wanted) || (wanted.sparse && !current.sparse)) return false;
  // Another file with the same bytes would pass the new mode and time on to its other names.
  return sameContent(current, wanted) && (renames || current.links === 1 || current.inode === wanted.inode);
}

/** A restore that was cut short leaves paths between the two states. */
export function isHalfRestored({ from, current: found, expected, wanted }: RestoreStep): boolean {
  if (!found || isFolder(found)) return true;
  // A large file whose size is that of neither side has not been read yet.
  const current = kindOf(found) === 'file' && !found.content ? { ...found, content: hashFile(from) } : found;
  return [expected, wanted].some(
    (side) => side && kindOf(side) === kindOf(current) && (sameContent(current, side) || isStartOf(current, side)),
  );
}

export function conflictOf(
  step: RestoreStep,
  snapshot: Snapshot,
  direction: Direction,
  writer: string | undefined,
  overlap: Overlap,
): RestoreObjection | undefined {
  const { change, from, current, expected, wanted, renames } = step;
  const isMove = change.to !== undefined;
  if (isMove && isFolder(wanted) && !isFolder(current)) return { kind: 'moved-or-deleted', forcible: false };
  if (wanted && isUnsaved(wanted) && (wanted.unentered || !keepsContent(step)))
    return { kind: isMove && !current ? 'moved-or-deleted' : 'not-saved', forcible: false, lost: !isMove };
  if (writer) return { kind: 'open-for-writing', writer, forcible: false };
  if (direction === 'undo' && change.disputed && !overlap.settles(change))
    return { kind: 'changed-by-another-run', id: change.disputed, forcible: true };
  if (direction === 'undo' && change.maybeYours) return { kind: 'maybe-changed-by-user', forcible: true };
  if (direction === 'undo' && change.movedIn && current) return { kind: 'only-copy', forcible: true };
  // A later run and its undo may have given it another inode.
  if (sameEntry(current, change.intact && expected && current ? { ...expected, inode: current.inode } : expected))
    return undefined;
  if ((isMove && !renames && !current) || (expected && isIndex(from) && isRefresh(expected, from))) return undefined;
  if ((isRestoring(snapshot) && isHalfRestored(step)) || overlap.explains(from, current)) return undefined;
  return { kind: !current ? 'deleted-since' : expected ? 'changed-since' : 'created-since', forcible: true };
}

/** A moved thing that has been worked on since, and whose content stays, keeps the time of that work. */
export function withUntouchedTime(step: RestoreStep, snapshot: Snapshot): RestoreStep {
  const { change, current, expected, wanted, renames } = step;
  const keepsTime =
    renames && !isRestoring(snapshot) && (isFolder(current) || change.intact) && current?.mtime !== expected?.mtime;
  return keepsTime && current && wanted ? { ...step, wanted: { ...wanted, mtime: current.mtime } } : step;
}
