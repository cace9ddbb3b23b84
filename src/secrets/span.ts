/** Where a secret stands in a text. One that `mayBeCode` is not looked for elsewhere. */
export type Span = [start: number, end: number, mayBeCode?: boolean];

/** Stands for a secret, or says that there is none: a variable, a substitution, a template's field or a switch. */
const PLACEHOLDER =
  /^(\$([({]|$)|\$[A-Za-z_]\w*$|\$[\d@*]$|\$[A-Z_]{2}|`|\{\{|\{\w*\}$|<[\w -]+>$|%s$|%\w+%$|\*+$|\.{3}$|-?$|(true|false|null|none|nil|undefined|yes|no|on|off|[01])$|\[redacted\]|HIDDEN_\d+_$)/i;

/** The span of a value without the quotes around it, unless it is no secret. */
export function valueSpan(text: string, start: number, end: number): Span[] {
  const [, quote = '', value = ''] = /^(\\?"|')((?:(?!\1).|\\.)*)\1$/s.exec(text.slice(start, end)) ?? [];
  const secret = quote ? value : text.slice(start, end);
  // Within single quotes, a dollar sign is part of the password.
  const isLiteral = quote === "'" && /^\$(?![{(]|[A-Z_]+$)/.test(secret);
  return PLACEHOLDER.test(secret) && !isLiteral ? [] : [[start + quote.length, end - quote.length]];
}

export const looksRandom = (value: string): boolean =>
  /^[\w+/=%.~-]{16,}$/.test(value) && /[A-Za-z]\d+[A-Za-z]+\d/.test(value) && !/^[/.~]|\.[a-z]{2,4}$/.test(value);
