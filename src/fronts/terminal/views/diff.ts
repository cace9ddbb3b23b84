import { isUtf8 } from 'node:buffer';
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Output } from '../output.ts';
import { oneLine, visible } from '../text.ts';

const TIME_MS = 1000;

/** The hunks, or why there are none to show. */
export function hunksOf([before, after]: [Buffer, Buffer]): StructuredPatchHunk[] | 'binary' | 'too much' {
  if ([before, after].some((content) => content.includes(0) || !isUtf8(content))) return 'binary';
  const options = { context: 3, timeout: TIME_MS };
  return structuredPatch('', '', before.toString(), after.toString(), '', '', options)?.hunks ?? 'too much';
}

/** A unified diff. A side whose name is undefined does not exist. */
export function diffRows(
  { paint }: Output,
  names: [string | undefined, string | undefined],
  sides: [Buffer, Buffer],
): string[] {
  if (sides[0].equals(sides[1])) return [];
  const [from, to] = names.map((name) => (name === undefined ? '/dev/null' : oneLine(name)));
  const found = hunksOf(sides);
  if (found === 'binary') return [paint.dim(`Binary files ${from} and ${to} differ`)];
  if (found === 'too much') return [paint.dim(`${to} differs too much to show`)];
  const painted = (line: string): string => {
    const text = line.split('\t').map(visible).join('\t');
    return line.startsWith('+') ? paint.green(text) : line.startsWith('-') ? paint.red(text) : text;
  };
  const hunks = found.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    paint.cyan(
      `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newLines === 0 ? newStart - 1 : newStart},${newLines} @@`,
    ),
    ...lines.map(painted),
  ]);
  return [paint.bold(`--- ${from}`), paint.bold(`+++ ${to}`), ...hunks];
}
