// A list of past runs with the diff of the chosen one beside it.
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { commandsOf } from '../../core/plan.ts';
import { age } from '../../core/words.ts';
import { readKeys, withKeyboard } from './keyboard.ts';
import { type Menu, meaningOf, menuItems } from './keys.ts';
import type { Output } from './output.ts';
import { oneLine } from './text.ts';
import type { ListedRow } from './views/history.ts';

export interface PickedRow {
  action: 'take' | 'yes' | 'undo';
  row: ListedRow;
}

export interface PickerSource {
  title: string;
  /** What can be done with that row, and the words for that. */
  keys(row: ListedRow | undefined): Partial<Record<PickedRow['action'], string | undefined>>;
  rowsFor(words: string): ListedRow[];
  detailsOf(row: ListedRow): string[];
}

const ACTIONS: readonly PickedRow['action'][] = ['take', 'yes', 'undo'];
const SIDE_BY_SIDE_FROM = 90;
const STEPS: Record<string, number> = { '\x1b[A': -1, '\x1bOA': -1, k: -1, '\x1b[B': 1, '\x1bOB': 1, j: 1 };
const SCROLLS: Record<string, number> = { '\x1b[6~': 1, d: 1, '\x1b[5~': -1 };

function fitted(text: string, width: number): string {
  const [first = ''] = wrapAnsi(text.slice(0, width * 20).replaceAll('\t', '  '), width, {
    hard: true,
    trim: false,
    wordWrap: false,
  }).split('\n');
  return first + ' '.repeat(Math.max(width - stringWidth(first), 0));
}

class Picker {
  private rows: ListedRow[];
  private chosen = 0;
  private scrolled = 0;
  private isTyping = false;
  private details: string[] | undefined;
  private words: string;
  private readonly page: Output;
  private readonly source: PickerSource;

  constructor(page: Output, source: PickerSource, words: string) {
    this.page = page;
    this.source = source;
    this.words = words;
    this.rows = source.rowsFor(words);
  }

  private listRows(height: number, width: number): string[] {
    const { dim, inverse } = this.page.paint;
    const top = Math.max(0, Math.min(this.chosen - (height >> 1), this.rows.length - height));
    const shown = this.rows.slice(top, top + height).map((row, index) => {
      const [when, command] = [oneLine(age(row.timestamp)).padEnd(12), oneLine(commandsOf(row.plan).join(' && '))];
      return top + index === this.chosen
        ? inverse(fitted(`> ${when}${command}`, width))
        : fitted(`  ${dim(when)}${command}`, width);
    });
    return Array.from(
      { length: height },
      (_, index) => shown[index] ?? fitted(index === 0 ? '  No run matches that.' : '', width),
    );
  }

  readonly draw = (): void => {
    const { stream, paint } = this.page;
    const [width, height, row] = [this.page.width - 1, Math.max((stream.rows || 24) - 2, 4), this.rows[this.chosen]];
    this.details ??= row ? this.source.detailsOf(row) : [];
    const details = this.details.slice(this.scrolled);
    const listed = Math.max(Math.min(this.rows.length, height >> 1), 1);
    const left = Math.floor(width * 0.45);
    const body =
      width >= SIDE_BY_SIDE_FROM
        ? this.listRows(height, left).map(
            (text, index) => `${text} ${paint.dim('│')} ${fitted(details[index] ?? '', width - left - 3)}`,
          )
        : [
            ...this.listRows(listed, width),
            paint.dim('─'.repeat(width)),
            ...details.map((text) => fitted(text, width)),
          ].slice(0, height);
    const hasMore = details.length > (width >= SIDE_BY_SIDE_FROM ? height : height - listed - 1);
    const menu: Menu = this.isTyping
      ? { take: 'done', cancel: 'cancel' }
      : {
          ...this.source.keys(row),
          diff: hasMore ? 'more of the diff' : undefined,
          search: 'search',
          cancel: 'cancel',
        };
    const lines = [
      fitted(
        this.words || this.isTyping ? `Search: ${oneLine(this.words)}${this.isTyping ? '_' : ''}` : this.source.title,
        width,
      ),
      ...body,
    ];
    stream.write(
      `\x1b[H${lines.map((line) => `${line}\x1b[K`).join('\r\n')}\r\n\x1b[J\x1b[${height + 2}H${fitted(menuItems(this.page, menu).join('  '), width)}`,
    );
  };

  private choose(index: number): void {
    Object.assign(this, {
      chosen: Math.max(0, Math.min(index, this.rows.length - 1)),
      scrolled: 0,
      details: undefined,
    });
  }

  private type(key: string): void {
    this.isTyping = key !== '\r';
    if (key === '\x7f' || key === '\b') this.words = [...this.words].slice(0, -1).join('');
    else if (/^\P{Cc}+$/u.test(key)) this.words += key;
    else return;
    this.rows = this.source.rowsFor(this.words);
    this.choose(0);
  }

  readonly take = (key: string): PickedRow | undefined => {
    const [row, step, scroll] = [this.rows[this.chosen], STEPS[key], SCROLLS[key]];
    const meaning = meaningOf(key);
    const action = ACTIONS.find((one) => one === meaning && this.source.keys(row)[one]);
    if (this.isTyping && !key.startsWith('\x1b')) this.type(key);
    else if (row && action) return { action, row };
    else if (step) this.choose(this.chosen + step);
    else if (scroll)
      this.scrolled = Math.max(0, Math.min(this.scrolled + scroll * 10, (this.details?.length ?? 0) - 1));
    else if (meaning === 'search') this.isTyping = true;
    this.draw();
    return undefined;
  };
}

/** Throws Cancelled after Esc. The screen is left as it was. */
export function pickRun(page: Output, source: PickerSource, words: string): Promise<PickedRow> {
  const picker = new Picker(page, source, words);
  return withKeyboard((input) => {
    page.stream.on('resize', picker.draw).write('\x1b[?1049h\x1b[?25l');
    picker.draw();
    return readKeys(input, picker.take);
  }).finally(() => page.stream.off('resize', picker.draw).write('\x1b[?25h\x1b[?1049l'));
}
