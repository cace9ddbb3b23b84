import { parse, type Word } from 'unbash';
import type { ShellName } from '../world.ts';

const MOST_IN_RANGE = 200;

/** The items of a range such as 1..3. There are none if it is too long to follow one by one. */
function range(body: string): string[] | undefined {
  const [, from, to, step = '1'] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?$/i.exec(body) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const letters = /[a-z]/i.test(from);
  const [start = 0, end = 0] = [from, to].map((bound) => (letters ? bound.charCodeAt(0) : Number(bound)));
  const stride = (Number(step) || 1) * (end < start ? -1 : 1);
  const length = Math.floor((end - start) / stride) + 1;
  if (!(length <= MOST_IN_RANGE)) return [];
  const width = [from, to].some((bound) => /^0\d/.test(bound)) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, index) => start + index * stride).map((item) =>
    letters ? `\\${String.fromCharCode(item)}` : String(item).padStart(width, '0'),
  );
}

function alternatives(body: string): string[] {
  const found = [''];
  let depth = 0;
  for (const [token] of body.matchAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|./gs)) {
    if (token === '{' || token === '(') depth++;
    if (token === '}' || token === ')') depth--;
    if (token === ',' && depth === 0) found.push('');
    else found[found.length - 1] += token;
  }
  return found;
}

/**
 * Whether it is a range that is not followed item by item: it is too long, or shells differ on it. fish has no ranges,
 * and the bash of a Mac has no steps and no padding.
 */
export function isOpenRange(braces: string, shell: ShellName, isMac: boolean): boolean {
  const body = braces.slice(1, -1);
  if (!body.includes('..') || body.includes(',')) return false;
  const isPlain = /^(-?(0|[1-9]\d*)\.\.-?(0|[1-9]\d*)|[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(body);
  const isAgreed = isPlain || (/^\d+\.\.\d+(\.\.[1-9]\d*)?$/.test(body) && !(isMac && shell === 'bash'));
  return shell === 'fish' || !isAgreed || range(body)?.length === 0;
}

/** The words that the first `{a,b}` or `{1..3}` in a word stands for, or undefined if it has none. */
export function expandFirstBrace(word: Word, isOpen: (braces: string) => boolean): Word[] | undefined {
  const parts = word.parts ?? [];
  const index = parts.findIndex((part) => part.type === 'BraceExpansion' && !isOpen(part.text));
  const body = parts[index]?.text.slice(1, -1);
  const options = body === undefined ? [] : (range(body) ?? alternatives(body));
  if (body === undefined || options[0] === body) return undefined;
  const [before, behind] = [parts.slice(0, index), parts.slice(index + 1)].map((side) =>
    side.map((part) => part.text).join(''),
  );
  return options.flatMap((option) => {
    const command = parse(`: ${before}${option}${behind}`.replace(/^: #/, ': \\#')).commands[0]?.command;
    return command?.type === 'Command' ? command.args.filter((arg) => arg.type === 'Word') : [];
  });
}
