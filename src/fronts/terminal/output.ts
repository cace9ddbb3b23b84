import { Chalk, type ChalkInstance } from 'chalk';
import wrapAnsi from 'wrap-ansi';
import { oneLine } from './text.ts';

const WIDEST_PROSE = 100;

/** One stream, with its colours and its width. In a pipe, text is plain and lines are not broken. */
export class Output {
  readonly stream: NodeJS.WriteStream;
  readonly paint: ChalkInstance;

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
    this.paint = new Chalk({ level: stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb' ? 1 : 0 });
  }

  get width(): number {
    return this.stream.isTTY ? Math.max(this.stream.columns || 80, 20) : Number.POSITIVE_INFINITY;
  }

  /** `text` under a hanging `label` that is `indent` columns wide. Code keeps its blanks and uses the full width. */
  rows(text: string, { label = '', indent = 2, code = false } = {}): string[] {
    const room = (code ? this.width : Math.min(this.width, WIDEST_PROSE)) - indent - 1;
    const wrapped = this.stream.isTTY ? wrapAnsi(text, room, { hard: true, trim: !code }) : text;
    return wrapped.split('\n').map((row, index) => (index === 0 && label ? label : ' '.repeat(indent)) + row);
  }

  /** One line, with an ellipsis where it is wider than `room`. */
  cut(line: string, room: number): string {
    if (line.length <= room && !/[\u1100-\uffff]/.test(line)) return line;
    const wrapped = (width: number): string[] =>
      wrapAnsi(line.slice(0, room * 3), width, { hard: true, trim: false, wordWrap: false }).split('\n');
    return room === Number.POSITIVE_INFINITY || wrapped(room).length === 1 ? line : `${wrapped(room - 1)[0]}…`;
  }

  /** A labelled paragraph in the plan's two-column layout. */
  field(name: string, paragraphs: string[], colour: (text: string) => string = this.paint.dim): string[] {
    const indent = 11;
    const label = `  ${colour(name)}${' '.repeat(indent - 2 - name.length)}`;
    return paragraphs.flatMap((text, index) => this.rows(text, { label: index === 0 ? label : '', indent }));
  }

  print(rows: readonly string[]): void {
    if (rows.length > 0) this.stream.write(`${rows.join('\n')}\n`);
  }
}

/** Whole sentences, which a terminal gets broken at their blanks. */
export function say(text: string): void {
  const page = new Output(process.stdout);
  page.print(page.rows(oneLine(text), { indent: 0 }));
}
