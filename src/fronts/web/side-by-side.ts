import type { StructuredPatchHunk } from 'diff';
import { shortPath } from '../../core/paths.ts';
import { clipped } from '../../core/words.ts';
import { isSecretPath } from '../../effects/files/secrets.ts';
import type { World } from '../../effects/world.ts';
import type { Difference } from '../../preview/differences.ts';
import type { Item } from '../../preview/preview.ts';
import { oneLine, readable } from '../terminal/text.ts';
import { detailOf } from '../terminal/views/changes.ts';
import { hunksOf } from '../terminal/views/diff.ts';
import type { Cell, FileChange } from './protocol.ts';

type Rows = FileChange['hunks'][number];

const MOST_FILES = 100;
const MOST_ROWS = 3000;
const LONGEST_LINE = 5000;

/** Removed lines stand beside the added ones that follow them. */
function paired({ oldStart, newStart, lines }: StructuredPatchHunk, showsEnds: boolean): Rows {
  const rows: Rows = [];
  let [oldAt, newAt, unpaired] = [oldStart, newStart, 0];
  for (const [index, line] of lines.entries()) {
    const end = lines[index + 1]?.startsWith('\\')
      ? ' (no line end)'
      : showsEnds && line.endsWith('\r')
        ? ' (CRLF)'
        : '';
    const cell = (at: number): Cell => [
      at,
      readable(clipped(line.slice(1), LONGEST_LINE)) + (line.startsWith(' ') ? '' : end),
    ];
    if (line.startsWith('-')) rows.push({ left: cell(oldAt++), right: null, same: false });
    else if (line.startsWith(' ')) unpaired = rows.push({ left: cell(oldAt++), right: cell(newAt++), same: true });
    else if (line.startsWith('+')) {
      rows[unpaired] = { left: rows[unpaired]?.left ?? null, right: cell(newAt++), same: false };
      unpaired++;
    }
  }
  return rows;
}

export function fileChange(
  { path, status, to }: Pick<Item, 'path' | 'status' | 'to'>,
  sides: [Buffer, Buffer] | undefined,
  world: World,
  note?: string,
): FileChange {
  const isSecret = [path, to ?? path].some((end) => isSecretPath(end));
  const found = sides && !isSecret ? hunksOf(sides) : [];
  let left = MOST_ROWS;
  const all = typeof found === 'string' ? [] : found;
  const [added = [], removed = []] = ['+', '-'].map((sign) =>
    all.flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign))),
  );
  const [isCrlf, wasCrlf] = ['+', '-'].map((sign) => {
    // A last line may have no end at all.
    const ended = all.flatMap(({ lines }) =>
      lines.filter((line, at) => line[0] === sign && lines[at + 1]?.[0] !== '\\'),
    );
    return ended.length > 0 ? ended.some((line) => line.endsWith('\r')) : undefined;
  });
  const endsChange = isCrlf !== undefined && wasCrlf !== undefined && isCrlf !== wasCrlf;
  const hunks = all.flatMap((hunk) => {
    const rows = paired(hunk, endsChange);
    const kept = rows.slice(0, Math.max(left, 0));
    left -= rows.length;
    return kept.length > 0 ? [kept] : [];
  });
  const notes = [
    to && `to ${shortPath(to, world)}`,
    note,
    sides && isSecret && 'it may hold secrets; `drift diff` shows it',
    endsChange && `line ends change from ${wasCrlf ? 'CRLF to LF' : 'LF to CRLF'}`,
    found === 'binary' && 'binary',
    (found === 'too much' || left < 0) && 'the difference is too large to show in full',
  ];
  return {
    path: oneLine(shortPath(path, world)),
    status,
    note: oneLine(notes.filter(Boolean).join('; ')),
    added: added.length,
    removed: removed.length,
    hunks,
  };
}

export function filesOf(differences: readonly Difference[], world: World): { files: FileChange[]; more: number } {
  const files = differences.slice(0, MOST_FILES).map((difference) => {
    const { note, sides } = detailOf(difference);
    return fileChange(difference, sides, world, note);
  });
  return { files, more: differences.length - files.length };
}
