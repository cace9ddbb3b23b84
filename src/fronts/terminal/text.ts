import { DriftError } from '../../core/errors.ts';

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

/** A program that reads this may run it, so it gets the very command or nothing: with escapes it would be another. */
export function printCommand(command: string): void {
  const { stdout } = process;
  if (!stdout.isTTY && command.search(CONTROL) >= 0)
    throw new DriftError(
      `The command holds a control character, so it was not printed: ${oneLine(command)}`,
      '--json gives it exactly.',
    );
  stdout.write(`${stdout.isTTY ? visible(command) : command}\n`);
}
