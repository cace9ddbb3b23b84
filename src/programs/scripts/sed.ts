// sed's own language, one command at a time.

export interface SedCommand {
  text: string;
  /** The lines that it applies to, as written. */
  addresses: string[];
  negated: boolean;
  /** Empty for the rest of a script that could not be read. */
  letter: string;
  /** For s and y the pattern, the replacement and the flags. For others, what follows the letter. */
  parts: string[];
  /** The file that it writes. */
  writes?: string | undefined;
}

class Scanner {
  at = 0;
  readonly script: string;

  constructor(script: string) {
    this.script = script;
  }

  /** `pattern` must be sticky. */
  take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const [text = ''] = pattern.exec(this.script) ?? [];
    this.at += text.length;
    return text;
  }

  /** Up to the next `mark`. In a regular expression, one inside brackets does not count. */
  upTo(mark: string, isPattern: boolean): string | undefined {
    const start = this.at;
    while (this.at < this.script.length) {
      if (isPattern && mark !== '[' && this.take(/\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,500}\]/y)) continue;
      const char = this.script[this.at++];
      if (char === mark) return this.script.slice(start, this.at - 1);
      if (char === '\\') this.at++;
    }
    return undefined;
  }

  address(): string | undefined {
    const start = this.at;
    const opening = this.take(/\/|\\[^\n\\]/y);
    if (opening && this.upTo(opening.slice(-1), true) === undefined) return undefined;
    this.take(opening ? /[IM]*/y : /\d+(~\d+)?|\$|[+~]\d+/y);
    return this.script.slice(start, this.at);
  }

  private parts(letter: string): string[] | undefined {
    if (letter === 's' || letter === 'y') {
      const mark = this.take(/[^\\\n]/y);
      const parts = mark
        ? [this.upTo(mark, letter === 's'), this.upTo(mark, false), this.take(/[gpiImMe\d ]*(w.*)?/y)]
        : [undefined];
      return parts.every((part) => part !== undefined) ? parts : undefined;
    }
    // A backslash at the end of a line carries text on. After a file's name, a command or a comment it does not.
    if ('aic'.includes(letter)) return [this.take(/(?:\\[\s\S]|[^\\\n])*\\?/y).replace(/^\\?\s*/, '')];
    if ('rRwWe#'.includes(letter)) return [this.take(/.*/y).trim()];
    if (':btT'.includes(letter)) return [this.take(/[ \t]*[\w.-]*/y).trim()];
    if ('qQl'.includes(letter)) return [this.take(/[ \t]*\d*/y).trim()];
    return '{}pPdDnNgGhHxz=F'.includes(letter) ? [] : undefined;
  }

  command(): SedCommand | undefined {
    const start = this.at;
    const addresses = [this.address(), ...(this.take(/\s*,\s*/y) ? [this.address()] : [])];
    const negated = this.take(/[ \t!]*/y).includes('!');
    const letter = this.take(/./y);
    const parts = letter ? this.parts(letter) : undefined;
    this.take(/[ \t]*/y);
    const isEnded = letter === '{' || /^[;}#\n]?$/.test(this.script.charAt(this.at));
    if (!parts || !isEnded || !addresses.every((address) => address !== undefined)) return undefined;
    const writes = /[wW]/.test(letter) ? parts[0] : letter === 's' ? /w\s*(.*)/.exec(parts[2] ?? '')?.[1] : undefined;
    return {
      text: this.script.slice(start, this.at).trim(),
      addresses: addresses.filter(Boolean),
      negated,
      letter,
      parts,
      writes,
    };
  }
}

export function sedCommands(script: string): SedCommand[] {
  const scanner = new Scanner(script);
  const commands: SedCommand[] = [];
  for (scanner.take(/[\s;]*/y); scanner.at < script.length; scanner.take(/[\s;]*/y)) {
    const start = scanner.at;
    const command = scanner.command();
    if (!command)
      return [...commands, { text: script.slice(start), addresses: [], negated: false, letter: '', parts: [] }];
    commands.push(command);
  }
  return commands;
}
