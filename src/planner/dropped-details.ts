// The request's quoted texts, names and numbers that a command lacks. They look the same in any language.

import { basename } from 'node:path';
import type { Doubt } from './doubt-kinds.ts';
import type { Examined } from './doubts.ts';

const QUOTED_TEXT = /(?<=^|\s)["'`\u201c\u201e\u00ab](.{1,60}?)["'`\u201c\u201d\u00bb](?=$|[\s.,?])/g;
const PATH = /(?<=^|\s)(?:[~.]?\/[\w./-]*\w|[\w/-]+\.[a-z]\w{0,3}|\.[a-z]{1,4})(?=$|[\s,?]|\.(\s|$))/gi;
/** What stands before a message that the user quotes from a program. It tells the trouble, and is no part of the mend. */
const BEFORE_A_MESSAGE =
  /(^|:|\b(says|said|shows|prints|reports|complains|error|gets?|getting|got|stuck on|(fail|exit|die)\w* with))\s*$/i;
const IDENTIFIER = /^([a-z]+[A-Z]\w+|[A-Za-z]\w*_\w+)$/;
/** A number may rightly turn up in another unit of time or size. */
const FACTORS = [1, 7, 12, 24, 30, 31, 60, 168, 365, 1000, 1024, 1440, 3600, 86_400, 1e6, 1024 ** 2, 1e9, 1024 ** 3];

function droppedNames({ command, said, context }: Examined): string[] {
  const { cwd, paths } = context.card;
  const lowered = command
    .toLowerCase()
    .replace(/\\(?=\W)/g, '')
    .replace(/\s+/g, ' ');
  const has = (text: string): boolean => lowered.includes(text.toLowerCase().trim().replace(/\s+/g, ' '));
  const isReal = (name: string): boolean => paths.some((path) => path.includes(name));
  // "Node.js" and "e.g" only look like files.
  const mayBeWord = (name: string): boolean => /^\w+\.\w+$/.test(name) && !isReal(name);
  const isUsedPath = (path: string): boolean =>
    has(path.replace(/^~\//, '')) ||
    // One of a series, such as page_001.jpg, stands for a pattern.
    (!isReal(path) && /^\D{3,}\d+\.\w+$/.test(path) && has(path.replace(/\d.*/, '')) && /[%{$]/.test(command)) ||
    path === cwd ||
    (path.startsWith(`${cwd.replace(/\/$/, '')}/`) && has(basename(path))) ||
    (mayBeWord(path) && (has(path.replace(/\..*/, '')) || /^\w\.\w$/.test(path)));
  const quoted = [...said.matchAll(QUOTED_TEXT)]
    .filter(({ 1: text = '', index }) => !(/\S \S/.test(text) && BEFORE_A_MESSAGE.test(said.slice(0, index))))
    .map(([, text = '']) => text.replace(/(?<=.)\/$/, ''));
  const identifiers = said.split(/[\s,?]+/).filter((word) => IDENTIFIER.test(word) && !isReal(word));
  return [
    ...[...quoted, ...identifiers].filter((text) => !has(text)),
    ...(said.match(PATH) ?? []).filter((path) => !isUsedPath(path)),
  ];
}

function droppedNumbers({ command, said }: Examined): string[] {
  const written = (command.match(/\d+/g) ?? []).map(Number);
  // Counting from 0, or "more than" put as "at least", shifts a number by one.
  const isWritten = (wanted: number): boolean => written.some((number) => Math.abs(number - wanted) <= 1);
  const isUsed = (number: number): boolean =>
    command.includes(String(number)) ||
    FACTORS.some(
      (factor) => isWritten(number * factor) || (number % factor === 0 && written.includes(number / factor)),
    ) ||
    // A range can be given by its length.
    (written.length === 2 &&
      Math.abs(Math.abs((written[0] ?? 0) - (written[1] ?? 0)) - number) <= 1 &&
      /\btail\b/.test(command)) ||
    (said.includes(`${number}%`) && command.includes(String(number / 100).slice(1))) ||
    (/^[0-7]{3}$/.test(String(number)) && /\bchmod\b.*\b[ugoa]+[-+=]/.test(command)) ||
    (number === 10 && /\b(head|tail)\b/.test(command));
  const numbers =
    said
      .replace(QUOTED_TEXT, '')
      .replace(/\S*[/.]\w\S*/g, '')
      .match(/(?<![\w-])\d+/g) ?? [];
  return numbers.filter((number) => Number(number) > 1 && !isUsed(Number(number)));
}

export function droppedDetails(examined: Examined): Doubt[] {
  return [...new Set([...droppedNames(examined), ...droppedNumbers(examined)])].map((name) => ({
    kind: 'dropped-detail',
    name,
  }));
}
