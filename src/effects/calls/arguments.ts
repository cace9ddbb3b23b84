import type { ArgumentSpan, Reading } from '../../programs/reading.ts';
import { after, isSeveral, literal, type Value } from '../shell/value.ts';

/** A reading, with the shell's values in place of positions. */
export class Given {
  readonly reading: Reading;
  private readonly args: readonly Value[];

  constructor(reading: Reading, args: readonly Value[]) {
    this.reading = reading;
    this.args = args;
  }

  get operands(): Value[] {
    return this.reading.operands.map((index) => this.args[index] as Value);
  }

  at({ index, from }: ArgumentSpan): Value {
    const arg = this.args[index] as Value;
    return from === 0 ? arg : after(arg, from);
  }

  /** The options' values and the operands that the entry calls `name`. */
  values(name: string): Value[] {
    if (name === 'SUBCOMMAND') return this.reading.texts(name).map(literal);
    return this.reading.spans(name).map((span) => this.at(span));
  }

  value(name: string): Value | undefined {
    return this.values(name).at(-1);
  }

  /** Also a glob that stands earlier, since its second match takes the next place: `uniq *.txt` writes a file. */
  paths(name: string): Value[] {
    const { slots } = this.reading;
    const place = slots.findIndex((slot) => slot.replace('...', '') === name);
    const earlier = slots.slice(0, Math.max(place, 0));
    const spilled = earlier.some((slot) => slot.endsWith('...'))
      ? []
      : this.operands.slice(0, earlier.length).filter(isSeveral);
    const own = this.values(name);
    return own.length > 0 && slots[place]?.endsWith('...') ? own : [...spilled, ...own];
  }

  has(...spellings: string[]): boolean {
    return this.reading.has(...spellings);
  }

  surelyHas(...spellings: string[]): boolean {
    return spellings.some((spelling) => this.reading.surelyHas(spelling));
  }
}
