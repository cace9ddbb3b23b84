import { clipped, count } from '../../../core/words.ts';
import type { ReadOutput } from '../../../preview/read-output.ts';
import { redact } from '../../../secrets/redact.ts';
import type { Output } from '../output.ts';
import { readable } from '../text.ts';

const [LONGEST_LINE, MOST_CHECKED, LABEL_WIDTH] = [200, 20_000, 12];

const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

/** One row for each of the first lines, however long they are. */
function firstRows(page: Output, text: string, most: number): string[] {
  return linesOf(redact(text.slice(0, MOST_CHECKED)))
    .slice(0, most)
    .map((line) => readable(line.slice(0, LONGEST_LINE + 1)).replaceAll('\t', '  '))
    .map((line) => clipped(line, Math.min(LONGEST_LINE, page.width - LABEL_WIDTH)))
    .flatMap((line) => page.rows(line, { indent: LABEL_WIDTH - 1, code: true }).slice(0, 1));
}

/** A count and the first lines of what a read printed. */
export function outputRows(page: Output, { stdout, stderr, exitCode }: ReadOutput, most: number = 5): string[] {
  const { length } = linesOf(stdout);
  const amount = exitCode === undefined ? `at least ${count(length, 'line')}` : count(length, 'line');
  const none = exitCode === undefined ? 'nothing before Drift stopped it' : 'nothing';
  const summary = length === 0 ? none : length > most ? `${amount}, starting with` : amount;
  return [
    ...page.field('Output', [summary]),
    ...firstRows(page, stdout, most),
    ...firstRows(page, stderr, 1).map((row) => page.paint.yellow(row)),
  ];
}
