import { hasRawBytes, native } from '../../core/file-names.ts';

/** One shell word that stands for exactly `text`. */
export function quote(text: string): string {
  if (hasRawBytes(text)) return `$'${native(text).toString('hex').replace(/../g, '\\x$&')}'`;
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function commandLine(words: readonly string[]): string {
  return words.map(quote).join(' ');
}

/** Steps as one bash script. Each is parsed on its own, shares the shell's state, and ends the script if it fails. */
export function scriptOf(steps: readonly string[]): string {
  if (steps.length === 1) return steps.join('');
  return steps.map((step) => `eval ${quote(step)}`).join('\n(exit) || exit\n');
}
