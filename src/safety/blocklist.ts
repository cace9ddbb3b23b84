// The last layer: patterns on the raw text. It shares nothing with the parser, so one fault cannot blind both.
import type { Finding } from './verdict.ts';

const START = String.raw`(?:^|[;&|(\n\x60]|\b(?:then|do|else)\s)\s{0,20}(?:(?:sudo|doas|command|exec|nohup|env|time)\s+(?:-\w+\s+){0,4}){0,4}(?:/(?:usr/)?s?bin/)?`;
const ARGS = String.raw`(?:[^\s;&|()]{1,200}[ \t]+){0,12}?`;
const END = String.raw`(?=$|[\s;&|)\x60])`;
const RECURSIVE = `(?=${ARGS}(?:-[a-zA-Z]*[rR]|--recursive))`;
const VITAL = String.raw`(?:/|~|\$HOME|\$\{HOME\}|/(?:bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|Users|System|Library|Applications))/?\*?`;
const DISK = String.raw`/dev/(?:(?:sd|hd|vd|xvd)[a-z]|nvme\d|mmcblk\d|r?disk\d)`;

const PATTERNS = [
  ['wipe-folder', 'listed-folder', String.raw`${START}rm\s+${RECURSIVE}${ARGS}${VITAL}${END}`],
  [
    'permissions-root',
    'listed-permissions',
    String.raw`${START}ch(?:mod|own)\s+(?=${ARGS}(?:-[a-zA-Z]*R|--recursive))${ARGS}/\*?${END}`,
  ],
  [
    'wipe-disk',
    'listed-disk',
    String.raw`${START}(?:mkfs[.\w]*\s+(?!${ARGS}-n\s)${ARGS}|dd\s+${ARGS}of=)${DISK}|>\s{0,20}${DISK}`,
  ],
  [
    'fork-bomb',
    'listed-fork-bomb',
    String.raw`(?<![\w:.])([\w:.]{1,40})\s{0,9}\(\)\s{0,9}\{\s{0,9}\1\s{0,9}\|\s{0,9}\1\s{0,9}&`,
  ],
] as const;

let compiled: RegExp[] | undefined;

/** Quoted text, here-documents and comments are data. A quoted plain path stays, because it is still that path. */
function withoutData(command: string): string {
  const quoted =
    /<<-?\s*(['"]?)(\w+)\1[^\n]*\n[\s\S]*?(?:\n\s*\2(?=\n|$)|$)|\\[\s\S]|'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|(?<=^|\s)#[^\n]*/g;
  return command.replace(quoted, (data) =>
    /^(["'])\/[\w/]*\1$|^"\$\{?HOME\}?\/?"$/.test(data) ? data.slice(1, -1) : '_',
  );
}

export function blocklistFindings(command: string): Finding[] {
  // Compiling the patterns costs a millisecond or two, which most commands need not pay.
  if (!/rm|chmod|chown|\/dev\/|\(\)/.test(command)) return [];
  compiled ??= PATTERNS.map(([, , source]) => new RegExp(source));
  const code = withoutData(command);
  return PATTERNS.filter((_, index) => compiled?.[index]?.test(code)).map(([rule, kind]) => ({
    risk: 'blocked',
    reason: { rule, kind },
  }));
}
