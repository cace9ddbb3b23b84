// Drawing below a line that the shell's editor still holds.
import { oneLine } from '../terminal/text.ts';
import type { ShellReport } from './shell-report.ts';

/** What gets from the line being edited to a free row. bash has erased its line, and zsh and fish have not. */
export function stepOffLine(shell: string, { line, cursor = line.length }: ShellReport): string {
  if (shell === 'old-bash') return '';
  if (shell === 'bash') return `\r\x1b[K${oneLine(line)}\r\n`;
  const rowsBelow = line
    .slice(cursor)
    .split('\n')
    .reduce((rows, text) => rows + 1 + Math.floor(text.length / (process.stderr.columns || 80) + 0.5), 0);
  return '\r\n'.repeat(rowsBelow);
}

/** Nothing moves until there is something to show, so a quiet check leaves the line where it is. Returns whether it has. */
export function drawAfter(firstStep: string): () => boolean {
  let drew = false;
  const write = process.stderr.write.bind(process.stderr) as (text: string, ...rest: unknown[]) => boolean;
  process.stderr.write = ((text: string, ...rest: unknown[]) => {
    if (text && !drew) write(firstStep);
    drew ||= text !== '';
    // A line editor may have left the terminal where a line feed does not return to the margin.
    return write(text.replace(/(?<!\r)\n/g, '\r\n'), ...rest);
  }) as typeof process.stderr.write;
  return () => drew;
}
