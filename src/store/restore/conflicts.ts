// Why one step of a restore should not simply be done.

import { isRefresh } from '../git/data.ts';
import { isIndex } from '../git/repositories.ts';
import { shortId } from '../history/history.ts';
import type { Direction, Snapshot } from '../runs/record.ts';
import { isRestoring } from '../runs/record.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { isFolder, isUnsaved, kindOf, sameContent, sameEntry } from '../snapshot/file-state.ts';
import { hashFile, isStartOf } from '../storage/objects.ts';
import type { Overlap } from './overlap.ts';
import type { RestoreStep } from './steps.ts';

export interface RestoreObjection {
  why: string;
  /** Whether --force would overrule it. */
  forcible: boolean;
  /** Something that the run destroyed cannot come back. */
  lost?: boolean;
  /** It has only been changed since, so a merge may settle it. */
  isEdit?: boolean;
  /** It is about a repository that has changed since. */
  isMovedOn?: boolean;
}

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
  const forcible = (why: string): RestoreObjection => ({ why, forcible: true });
  const isMove = change.to !== undefined;
  if (isMove && isFolder(wanted) && !isFolder(current))
    return { why: 'it has been moved or deleted since', forcible: false };
  if (wanted && isUnsaved(wanted) && (wanted.unentered || !keepsContent(step)))
    return {
      why: isMove && !current ? 'it has been moved or deleted since' : 'its content was not saved',
      forcible: false,
      lost: !isMove,
    };
  if (writer) return { why: `${writer} has it open for writing`, forcible: false };
  if (direction === 'undo' && change.disputed && !overlap.settles(change))
    return forcible(`the run ${shortId(change.disputed)} may have changed it at the same time`);
  if (direction === 'undo' && change.maybeYours)
    return forcible('you may have changed it yourself, while the command ran');
  if (direction === 'undo' && change.movedIn && current)
    return forcible('the command moved it here from a place that Drift had not saved, so it may be the only copy');
  // A later run and its undo may have given it another inode.
  if (sameEntry(current, change.intact && expected && current ? { ...expected, inode: current.inode } : expected))
    return undefined;
  if ((isMove && !renames && !current) || (expected && isIndex(from) && isRefresh(expected, from))) return undefined;
  if ((isRestoring(snapshot) && isHalfRestored(step)) || overlap.explains(from, current)) return undefined;
  if (current && expected) return { ...forcible('changed since'), isEdit: true };
  return forcible(current ? 'created since' : 'deleted since');
}

/** A moved thing that has been worked on since, and whose content stays, keeps the time of that work. */
export function withUntouchedTime(step: RestoreStep, snapshot: Snapshot): RestoreStep {
  const { change, current, expected, wanted, renames } = step;
  const keepsTime =
    renames && !isRestoring(snapshot) && (isFolder(current) || change.intact) && current?.mtime !== expected?.mtime;
  return keepsTime && current && wanted ? { ...step, wanted: { ...wanted, mtime: current.mtime } } : step;
}
