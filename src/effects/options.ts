import { after, literal, type Value } from './value.ts';

interface Flag {
  name: string;
  long: boolean;
  value?: Value | undefined;
}

/** A command's arguments, read as getopt would read them. Flags are named without dashes, several to a string. */
export class Options {
  readonly flags: Flag[] = [];
  readonly operands: Value[] = [];

  /** `valued` names the flags that take a value. A name that ends in `?` takes one only if it is attached. */
  constructor(args: readonly Value[], valued: string, stopAtOperand: boolean) {
    const takesValue = new Set(valued.split(/\s+/));
    let flagsEnded = false;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] as Value;
      if (flagsEnded || !/^-./s.test(arg.text)) {
        this.operands.push(arg);
        flagsEnded ||= stopAtOperand;
      } else if (arg.text === '--') flagsEnded = true;
      else if (arg.text.startsWith('--')) {
        const [name = ''] = arg.text.slice(2).split('=', 1);
        const attached = arg.text.includes('=') ? after(arg, name.length + 3) : undefined;
        this.flags.push({ name, long: true, value: attached ?? (takesValue.has(name) ? args[++index] : undefined) });
      } else {
        for (let at = 1; at < arg.text.length; at++) {
          const name = arg.text.charAt(at);
          const attached = at + 1 < arg.text.length ? after(arg, at + 1) : undefined;
          const flag: Flag = { name, long: false };
          this.flags.push(flag);
          if (takesValue.has(name)) flag.value = attached ?? args[++index] ?? literal('');
          if (takesValue.has(`${name}?`)) flag.value = attached ?? literal('');
          if (flag.value) break;
        }
      }
    }
  }

  /** Long flags may be abbreviated. */
  private named(list: string): Flag[] {
    const wanted = list.split(/\s+/);
    return this.flags.filter(({ name, long }) =>
      wanted.some((other) => (long ? other.length > 1 && name !== '' && other.startsWith(name) : other === name)),
    );
  }

  has(list: string): boolean {
    return this.named(list).length > 0;
  }

  /** For flags that make a command safer, where a mere prefix of the name is not enough. */
  hasExactly(list: string): boolean {
    const wanted = list.split(/\s+/);
    if (this.flags.some(({ name }) => name.startsWith('no-') && wanted.includes(name.slice(3)))) return false;
    return this.flags.some(
      ({ name, value }) => wanted.includes(name) && !/^(false|none|no|0)$/.test(value?.text ?? ''),
    );
  }

  hasOnly(list: string): boolean {
    const allowed = list.split(/\s+/);
    return this.flags.every(({ name }) => allowed.includes(name));
  }

  /** One for each use of the flags. It is undefined where the value could not be told. */
  values(list: string): (Value | undefined)[] {
    return this.named(list).map((flag) => flag.value);
  }

  value(list: string): Value | undefined {
    return this.values(list).at(-1);
  }

  get words(): string[] {
    return this.operands.map((operand) => operand.text);
  }
}
