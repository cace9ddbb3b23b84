import { count } from './words.ts';

/** The start and the end of a text of any length, which may come in pieces. */
export class Excerpt {
  private readonly half: number;
  private head = '';
  private tail = '';
  private total = 0;

  constructor(most: number) {
    this.half = Math.floor(most / 2);
  }

  add(text: string): this {
    const room = this.half - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-this.half);
    this.total += text.length;
    return this;
  }

  get text(): string {
    const cut = this.total - this.head.length - this.tail.length;
    return cut > 0 ? `${this.head}\n[… ${count(cut, 'character')} cut here …]\n${this.tail}` : this.head + this.tail;
  }
}
