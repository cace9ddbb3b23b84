// Whether an awk program does more than print.
import { awkCode } from '../../programs/scripts/awk.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { concat, isKnown, literal, unknown, type Value } from '../shell/value.ts';

/** After print, a `>` outside brackets names a file. */
function redirects(code: string): boolean {
  let printDepth: number | undefined;
  let depth = 0;
  for (const [token] of code.matchAll(/\bprintf?\b|(?:[,\\?:]|&&|\|\|)[ \t]*\n\s*|[()>;}\n]/g)) {
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (token.startsWith('print')) printDepth = depth;
    else if (token === '>' && printDepth !== undefined && depth <= printDepth) return true;
    else if (token.length === 1 && token !== '>') printDepth = undefined;
  }
  return false;
}

function follow(call: Call, program: Value): void {
  const code = awkCode(program.text);
  const runsCommands = /\bsystem\b|(?<!\|)\|(?!\|)/.test(code);
  if (!isKnown(program) || runsCommands || redirects(code) || code.includes('@') || program.text.includes('/inet'))
    call.opaque('has a script that may write files or run commands');
  if (!runsCommands) return;
  for (const [, command = ''] of program.text.matchAll(/(?:system\s{0,9}\(|\|)\s{0,9}"((?:\\.|[^"\\])*)"/g)) {
    const text = literal(command.replace(/\\(.)/g, '$1'));
    call.script(command.endsWith(' ') ? concat([text, unknown('…')]) : text);
  }
}

export function awk(call: Call, given: Given): void {
  const files = given.values('FILE').filter(({ text }) => !/^\w+=/.test(text));
  call.settle(files);
  call.files(given.reading.texts('LIBRARY').includes('inplace') ? 'edit' : 'read', files);
  for (const program of given.values('PROGRAM')) follow(call, program);
}
