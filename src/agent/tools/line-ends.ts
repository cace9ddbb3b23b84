// Models and browsers know only one kind of line end, and no byte-order mark. A file keeps its own.

import { diffArrays } from 'diff';
import { decodeText, withMarkOf } from '../../core/files.ts';

const LINE_END = /\r\n|\r|\n/g;
const DIFF_MS = 1000;

export const plainLines = (text: string): string => decodeText(Buffer.from(text)).replace(LINE_END, '\n');

/** Each line that stays keeps its own end, and a new one gets that of the first. */
export function inFormOf(before: string, edited: string): string {
  const ends = before.match(LINE_END) ?? [];
  const [old, lines] = [plainLines(before).split('\n'), plainLines(edited).split('\n')];
  const kept: (string | undefined)[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(old, lines, { timeout: DIFF_MS }) ?? []) {
    for (let line = 0; line < count && !removed; line++) kept.push(added ? undefined : ends[at + line]);
    if (!added) at += count;
  }
  const ended = lines.map((line, index) => (index < lines.length - 1 ? line + (kept[index] ?? ends[0] ?? '\n') : line));
  return withMarkOf(Buffer.from(before), ended.join(''));
}
