import type { Progress } from '../../core/reporter.ts';
import { byteSize, count } from '../../core/words.ts';
import type { Output } from './output.ts';

const SHOW_AFTER_MS = 500;
const REDRAW_MS = 80;
const BAR_CELLS = 20;

/** Rows at the bottom of a terminal that are drawn over, and gone in the end. */
export class LiveRows {
  private readonly page: Output;
  private height = 0;

  constructor(page: Output) {
    this.page = page;
  }

  draw(rows: readonly string[]): void {
    const { stream } = this.page;
    if (process.env.TERM === 'dumb') return;
    // Rows that scroll off the top could not be erased.
    const shown = rows.slice(0, Math.max((stream.rows || 24) - 2, 1));
    stream.write(`${this.height > 0 ? `\r\x1b[${this.height}A\x1b[J` : ''}${shown.map((row) => `${row}\n`).join('')}`);
    this.height = shown.length;
  }
}

/** A bar that appears only if the work is slow. */
export function progressBar(page: Output, live: LiveRows, label: string, total: number, noun?: string): Progress {
  let nextDraw = Date.now() + SHOW_AFTER_MS;
  return {
    update(done) {
      if (Date.now() < nextDraw) return;
      nextDraw = Date.now() + REDRAW_MS;
      const share = Math.min(done / (total || 1), 1);
      const filled = Math.round(share * BAR_CELLS);
      const bar = page.paint.cyan('━'.repeat(filled)) + page.paint.dim('─'.repeat(BAR_CELLS - filled));
      live.draw(
        page.rows(`${label} ${bar} ${Math.floor(share * 100)}% of ${noun ? count(total, noun) : byteSize(total)}`),
      );
    },
    end: () => live.draw([]),
  };
}
