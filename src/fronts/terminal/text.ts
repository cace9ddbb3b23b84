/** Control characters, and the invisible ones that reorder or hide text. */
const HIDDEN = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NAMED: Record<string, string> = { '\t': '\\t', '\r': '\\r' };

/** Text from a user, a file or a model, made unable to repaint the screen. Line breaks stay. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (char) => {
    const code = char.codePointAt(0) ?? 0;
    const isByte = code < 0x100 || (code >= 0xdc80 && code <= 0xdcff);
    return (
      NAMED[char] ??
      (isByte ? `\\x${(code & 0xff).toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`)
    );
  });
}

/** The same for prose, code and output, where tabs and Windows line ends are only layout. */
export function readable(text: string): string {
  return text
    .replace(/\r(?=\n|$)/g, '')
    .split('\t')
    .map(visible)
    .join('\t');
}

/** What a terminal or a pager would obey. */
const CONTROL = /(?![\n\t]|\r\n)\p{Cc}/gu;

/** A model's prose for stdout. A pipe may end in a terminal too, but keeps the invisible characters that scripts and emoji need. */
export function forStdout(text: string): string {
  return process.stdout.isTTY ? readable(text) : text.replace(/\r$/, '').replace(CONTROL, visible);
}

export function oneLine(text: string): string {
  return visible(text).replaceAll('\n', '\\n');
}

/** JSON that parses to the same value and is safe to look at. */
export function jsonText(value: unknown): string {
  const unit = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replace(HIDDEN, (char) => char.split('').map(unit).join(''))}\n`;
}

/** A line with no control character, from which any POSIX shell runs these very bytes. */
function encodedCommand(command: string): string {
  const octal = (char: string): string =>
    [...Buffer.from(char)].map((byte) => `\\0${byte.toString(8).padStart(3, '0')}`).join('');
  return `eval "$(printf %b '${command.replace(/[\p{Cc}'\\]/gu, octal)}')"`;
}

/** A program that reads a pipe may run it, and with escapes in place of its characters it would be another command. */
export function printCommand(command: string): void {
  const piped = command.search(CONTROL) < 0 ? command : encodedCommand(command);
  process.stdout.write(`${process.stdout.isTTY ? visible(command) : piped}\n`);
}
