// The terminal during a chat: rows that stay, and below them a few that are drawn over.
import { Output } from '../terminal/output.ts';
import { fitted, Keyboard } from './pi-tui.ts';

const FRAME_MS = 30;
const [ERASE_DOWN, HIDE_CURSOR, SHOW_CURSOR] = ['\r\x1b[J', '\x1b[?25l', '\x1b[?25h'];
const [NO_WRAP, WRAP, HOLD, RELEASE] = ['\x1b[?7l', '\x1b[?7h', '\x1b[?2026h', '\x1b[?2026l'];

export class Viewport {
  readonly page = new Output(process.stdout);
  private readonly keyboard = new Keyboard();
  private readonly liveRows: () => string[];
  private readonly onInput: (data: string) => void;
  private frame: NodeJS.Timeout | undefined;
  private isOpen = false;

  constructor(liveRows: () => string[], onInput: (data: string) => void) {
    this.liveRows = liveRows;
    this.onInput = onInput;
    process.on('exit', () => this.close());
  }

  get height(): number {
    return process.stdout.rows || 24;
  }

  open(): void {
    this.isOpen = true;
    this.keyboard.start(this.onInput, () => this.redraw());
    process.stdout.write(HIDE_CURSOR);
    this.redraw();
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    process.stdout.write(ERASE_DOWN + SHOW_CURSOR);
    this.keyboard.stop();
  }

  /** Adds rows to the scrollback. */
  print(rows: readonly string[]): void {
    if (this.isOpen) this.draw(rows);
    else this.page.print(rows);
  }

  redraw(): void {
    this.frame ??= setTimeout(() => (this.isOpen ? this.draw([]) : this.rest()), FRAME_MS);
  }

  private rest(): void {
    clearTimeout(this.frame);
    this.frame = undefined;
  }

  /** The cursor waits on the first live row. However a resize reflows the text, all from there down is ours to erase. */
  private draw(lasting: readonly string[]): void {
    this.rest();
    const live = this.liveRows()
      .slice(-Math.max(this.height - 1, 1))
      .map((row) => fitted(row, process.stdout.columns || 80));
    const back = live.length > 1 ? `\x1b[${live.length - 1}A` : '';
    const kept = lasting.map((row) => `${row}\r\n`).join('');
    // Erasing from the top corner would put the screen into the scrollback in some terminals, so it starts a cell later.
    process.stdout.write(`${HOLD}\r \x1b[J\r\x1b[K${kept}${NO_WRAP}${live.join('\r\n')}${WRAP}${back}\r${RELEASE}`);
  }
}
