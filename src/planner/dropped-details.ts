// The request's quoted texts, names and numbers that a command lacks. They look the same in any language.
import { basename } from 'node:path';
import type { Doubt, Suspect } from './doubts.ts';

const QUOTED_TEXT = /(?<=^|\s)["'`\u201c\u201e\u00ab](.{1,60}?)["'`\u201c\u201d\u00bb](?=$|[\s.,?])/g;
const PATH = /(?<=^|\s)(?:[~.]?\/[\w./-]*\w|[\w/-]+\.[a-z]\w{0,3}|\.[a-z]{1,4})(?=$|[\s,?]|\.(\s|$))/gi;
const IDENTIFIER = /^([a-z]+[A-Z]\w+|[A-Za-z]\w*_\w+)$/;
/** A number may rightly turn up in another unit of time or size. */
const FACTORS = [1, 7, 12, 24, 30, 31, 60, 168, 365, 1000, 1024, 1440, 3600, 86_400, 1e6, 1024 ** 2, 1e9, 1024 ** 3];

function droppedNames({ command, said, context }: Suspect): string[] {
  const { cwd, paths } = context.card;
  const lowered = command.toLowerCase().replace(/\\(?=\W)/g, '');
  const has = (text: string): boolean => lowered.includes(text.toLowerCase());
  const isReal = (name: string): boolean => paths.some((path) => path.includes(name));
  // "Node.js" and "e.g" only look like files.
  const mayBeWord = (name: string): boolean => /^\w+\.\w+$/.test(name) && !isReal(name);
  const isUsedPath = (path: string): boolean =>
    has(path) ||
    path === cwd ||
    (path.startsWith(`${cwd.replace(/\/$/, '')}/`) && has(basename(path))) ||
    (mayBeWord(path) && (has(path.replace(/\..*/, '')) || /^\w\.\w$/.test(path)));
  const quoted = [...said.matchAll(QUOTED_TEXT)].map(([, text = '']) => text.replace(/(?<=.)\/$/, ''));
  const identifiers = said.split(/[\s,?]+/).filter((word) => IDENTIFIER.test(word) && !isReal(word));
  return [
    ...[...quoted, ...identifiers].filter((text) => !has(text)),
    ...(said.match(PATH) ?? []).filter((path) => !isUsedPath(path)),
  ];
}

function droppedNumbers({ command, said }: Suspect): string[] {
  const written = (command.match(/\d+/g) ?? []).map(Number);
  // Counting from 0, or "more than" put as "at least", shifts a number by one.
  const isWritten = (wanted: number): boolean => written.some((number) => Math.abs(number - wanted) <= 1);
  const isUsed = (number: number): boolean =>
    command.includes(String(number)) ||
    FACTORS.some(
      (factor) => isWritten(number * factor) || (number % factor === 0 && written.includes(number / factor)),
    ) ||
    (number === 10 && /\b(head|tail)\b/.test(command));
  const numbers = said.replace(/\S*[/.]\w\S*/g, '').match(/(?<![\w-])\d+/g) ?? [];
  return numbers.filter((number) => Number(number) > 1 && !isUsed(Number(number)));
}

export function droppedDetails(suspect: Suspect): Doubt[] {
  return [...new Set([...droppedNames(suspect), ...droppedNumbers(suspect)])].map((text) => ({
    text: `The request says ${text}, and the command does not use it.`,
    weight: 2,
  }));
}
