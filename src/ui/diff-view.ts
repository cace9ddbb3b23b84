import { isUtf8 } from 'node:buffer';
import { structuredPatch } from 'diff';
import type { Page } from './page.ts';
import { oneLine, visible } from './text.ts';

const TIME_MS = 1000;

/** A unified diff. A side whose name is undefined does not exist. */
export function diffRows(
  { paint }: Page,
  names: [string | undefined, string | undefined],
  [before, after]: [Buffer, Buffer],
): string[] {
  if (before.equals(after)) return [];
  const [from, to] = names.map((name) => (name === undefined ? '/dev/null' : oneLine(name)));
  if ([before, after].some((content) => content.includes(0) || !isUtf8(content)))
    return [paint.dim(`Binary files ${from} and ${to} differ`)];
  const patch = structuredPatch('', '', before.toString(), after.toString(), '', '', { context: 3, timeout: TIME_MS });
  if (!patch) return [paint.dim(`${to} differs too much to show`)];
  const painted = (line: string): string => {
    const text = line.split('\t').map(visible).join('\t');
    return line.startsWith('+') ? paint.green(text) : line.startsWith('-') ? paint.red(text) : text;
  };
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    paint.cyan(
      `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newLines === 0 ? newStart - 1 : newStart},${newLines} @@`,
    ),
    ...lines.map(painted),
  ]);
  return [paint.bold(`--- ${from}`), paint.bold(`+++ ${to}`), ...hunks];
}
