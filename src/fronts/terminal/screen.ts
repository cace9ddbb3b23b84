// The drawing half of the terminal front end. It is loaded only when there is something to draw.

import { EXIT } from '../../core/errors.ts';
import type { Progress } from '../../core/reporter.ts';
import { hasTerminal } from '../../runner/terminal.ts';
import { watchForCancel } from './keyboard.ts';
import { LiveRows, progressBar } from './live.ts';
import { Output } from './output.ts';
import { commandRows } from './views/plan.ts';

export const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const SPIN_MS = 80;

export class Screen {
  readonly page = new Output(process.stderr);
  private readonly live = new LiveRows(this.page);
  private spinner: NodeJS.Timeout | undefined;
  private stopWatching: (() => void) | undefined;
  private draft = '';
  private frame = 0;

  notice(text: string): void {
    this.live.draw([]);
    this.page.print(this.page.rows(this.page.paint.dim(text)));
  }

  progress(label: string, total: number, noun?: string): Progress {
    return progressBar(this.page, this.live, label, total, noun);
  }

  drafting(command: string | undefined): void {
    if (command === undefined) {
      clearInterval(this.spinner);
      this.stopWatching?.();
      this.spinner = this.stopWatching = undefined;
      this.live.draw([]);
      return;
    }
    this.draft = command;
    if (!this.stopWatching && hasTerminal()) {
      this.stopWatching = watchForCancel(() => {
        this.drafting(undefined);
        process.exit(EXIT.cancelled);
      });
    }
    this.spinner ??= setInterval(() => this.drawDraft(++this.frame), SPIN_MS).unref();
    this.drawDraft(this.frame);
  }

  private drawDraft(frame: number): void {
    this.live.draw(['', ...commandRows(this.page, this.draft, SPINNER.charAt(frame % SPINNER.length))]);
  }
}
