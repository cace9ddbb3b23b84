// Takes a run's lines out of a text file that has been changed since, and keeps the later ones.
import { isUtf8 } from 'node:buffer';
import { diff3Merge } from 'node-diff3';
import { type FileState, kindOf, sameAttributes } from '../snapshot/file-state.ts';
import { StoreWriter, savedBytes } from '../storage/objects.ts';
import type { RestoreStep } from './steps.ts';

/** The merge takes a time that grows with the square of the number of lines that are alike. */
const MOST = { bytes: 1_000_000, lines: 20_000 };

function linesOf(state: FileState | undefined): string[] | undefined {
  const bytes = state && savedBytes(state);
  const lines =
    bytes && !bytes.includes(0) && isUtf8(bytes) ? (bytes.toString().match(/[^\n]*\n|[^\n]+/g) ?? []) : undefined;
  return lines && lines.length <= MOST.lines ? lines : undefined;
}

/** The step with the merged text as what it wants. Undefined if it is no text, or both have changed the same lines. */
export function merged(step: RestoreStep): RestoreStep | undefined {
  const { from, current, expected, wanted } = step;
  const isSmallFile = (state: FileState | undefined): state is FileState =>
    kindOf(state) === 'file' && (state?.size ?? 0) <= MOST.bytes;
  if (!isSmallFile(current) || !isSmallFile(expected) || !isSmallFile(wanted)) return undefined;
  // A merge takes back lines and the mode, and would pass over these in silence.
  if (!sameAttributes(expected, wanted) || expected.uid !== wanted.uid || expected.gid !== wanted.gid) return undefined;
  const writer = new StoreWriter();
  const present = current.saved || current.held ? current : writer.save(from);
  writer.close();
  const [later, left, original] = [present, expected, wanted].map(linesOf);
  if (!later || !left || !original || present?.content !== current.content) return undefined;
  const regions = diff3Merge(later, left, original);
  if (regions.some(({ conflict }) => conflict)) return undefined;
  const lines = regions.flatMap(({ ok = [] }) => ok);
  // A last line without a line end would run into the one after it.
  if (lines.slice(0, -1).some((line) => !line.endsWith('\n'))) return undefined;
  const content = writer.saveBytes(Buffer.from(lines.join('')));
  // The link that may keep it is let go after this undo.
  const copy = wanted.saved ? {} : writer.saveBytes(Buffer.from(original.join('')));
  writer.close();
  const mode = current.mode === expected.mode ? wanted.mode : current.mode;
  // It is a new text, and a build tool has to see that.
  const result = {
    ...current,
    ...content,
    mode,
    held: undefined,
    ctime: 0,
    mtime: Math.max(Date.now() * 1000, current.mtime + 1),
  };
  return {
    ...step,
    current: { ...current, saved: present?.saved },
    expected: { ...current, saved: present?.saved },
    wanted: result,
    isMerged: true,
    unmerged: { ...wanted, ...copy, held: undefined },
  };
}
