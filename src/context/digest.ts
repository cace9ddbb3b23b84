// A long text cut down to the lines that matter: errors and rare lines, wherever they stand, and then its two ends.
import { count } from '../core/words.ts';
import { redact } from '../secrets/redact.ts';

interface Line {
  number: number;
  text: string;
  /** How many lines are like it. Only the first of them counts. */
  alike: number;
  isError: boolean;
  /** It is inside a private key. Such lines are all rare, and alone they could not be told for a secret. */
  isInKey: boolean;
}

const ERROR =
  /\b(\w*error|err|fatal|panic|fail(ed|ure|s)?|\w*exception|traceback|critical|denied|refused|cannot|killed|segfault)\b/i;
const VARYING = /[\da-f]*\d[\da-f]*/gi;
const MOST_KINDS = 5000;
const [LONGEST_READ, LONGEST_SHOWN] = [20_000, 400];
/** Room for the mark of a gap beside a line. */
const MARK_BYTES = 32;

/** A long line keeps its start and its end, and the place of its error. It loses its secrets, as a part of one could not be masked. */
function shortened(line: string, most: number): string {
  const text = line.length > most ? redact(line) : line;
  if (text.length <= most) return text;
  const [third, at] = [Math.floor(most / 3), text.search(ERROR)];
  const middle =
    at > third - 20 && at < text.length - third ? `${text.slice(Math.max(at - 20, 0), at - 20 + third)} … ` : '';
  return `${text.slice(0, third)} … ${middle}${text.slice(-third)}`;
}

export class Digest {
  private readonly mostBytes: number;
  private readonly kinds = new Map<string, Line>();
  private readonly head: Line[] = [];
  private tail: Line[] = [];
  private readonly sizes = { head: 0, tail: 0, all: 0 };
  private unfinished = '';
  private lines = 0;
  private isInKey = false;

  constructor(mostBytes: number) {
    this.mostBytes = mostBytes;
  }

  get isTrimmed(): boolean {
    return this.sizes.all > this.mostBytes;
  }

  add(piece: string): this {
    this.sizes.all += Buffer.byteLength(piece);
    const lines = (this.unfinished + piece).split('\n');
    const [rest = '', longest] = [lines.pop(), Math.max(LONGEST_READ, this.mostBytes)];
    this.unfinished = rest.length > longest * 2 ? `${rest.slice(0, longest)} ${rest.slice(-longest)}` : rest;
    for (const text of lines) this.addLine(text);
    return this;
  }

  private addLine(raw: string): void {
    if (raw.includes('PRIVATE KEY-----')) this.isInKey = !raw.includes('-----END');
    const isInKey = this.isInKey && /[\w+/=]{16}/.test(raw) && !raw.includes('-----');
    const text = raw.replace(/\r$/, '');
    const kind = text.slice(0, LONGEST_SHOWN).replace(VARYING, '#');
    const first = this.kinds.get(kind);
    const line: Line = { number: ++this.lines, text, alike: 0, isError: !first && ERROR.test(text), isInKey };
    if (first) first.alike++;
    else if (this.kinds.size < MOST_KINDS * (line.isError ? 2 : 1))
      this.kinds.set(kind, Object.assign(line, { alike: 1 }));
    if (this.sizes.head <= this.mostBytes) {
      this.head.push(line);
      this.sizes.head += text.length + 1;
    }
    this.tail.push(line);
    this.sizes.tail += text.length + 1;
    if (this.sizes.tail > this.mostBytes * 4 && this.tail.length > 1) {
      this.tail = this.tail.slice(Math.floor(this.tail.length / 2));
      this.sizes.tail = this.tail.reduce((sum, kept) => sum + kept.text.length + 1, 0);
    }
  }

  /** Most important first, each with the share of the room that may be full when it is taken. */
  private ranked(): [lines: Line[], share: number][] {
    const fromEnds = (line: Line): number => Math.min(line.number, this.lines - line.number + 1);
    const kinds = [...this.kinds.values()].sort((a, b) => a.alike - b.alike || fromEnds(a) - fromEnds(b));
    const ends = [...this.head, ...this.tail].sort((a, b) => fromEnds(a) - fromEnds(b));
    // Where most lines are unlike all others, as in prose or code, being rare says nothing.
    const rare = kinds.length * 2 < this.lines ? kinds : [];
    return [
      [ends.slice(0, 2), 1],
      [kinds.filter(({ isError }) => isError), rare.length > 0 ? 0.8 : 0.5],
      [rare, 0.85],
      [ends, 1],
    ];
  }

  /** Call it once, after the last piece. */
  finish(): string {
    if (this.unfinished) this.addLine(this.unfinished);
    if (!this.isTrimmed)
      return this.head
        .map(({ text }) => text)
        .join('\n')
        .trimEnd();
    const longest = Math.max(LONGEST_SHOWN, Math.floor(this.mostBytes / (this.lines + 1)) - MARK_BYTES);
    const kept = new Map<number, string>();
    let used = 0;
    for (const [lines, share] of this.ranked())
      for (const { number, text, alike, isInKey } of lines) {
        if (kept.has(number) || isInKey) continue;
        const shown = shortened(text, longest) + (alike > 9 ? `  [${count(alike, 'line')} like this]` : '');
        const bytes = Buffer.byteLength(shown) + 1 + (kept.has(number - 1) || kept.has(number + 1) ? 0 : MARK_BYTES);
        if (used + bytes > this.mostBytes * share) break;
        kept.set(number, shown);
        used += bytes;
      }
    const numbers = [...kept.keys()].sort((a, b) => a - b);
    const gapBefore = (number: number, index: number): string[] => {
      const left = number - (numbers[index - 1] ?? 0) - 1;
      return left > 0 ? [`[… ${count(left, 'line')} …]`] : [];
    };
    return numbers
      .flatMap((number, index) => [...gapBefore(number, index), kept.get(number)])
      .join('\n')
      .trimEnd();
  }
}
