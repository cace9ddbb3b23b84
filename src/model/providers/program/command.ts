import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parse } from 'unbash';
import { usageError } from '../../../core/errors.ts';
import { withHome } from '../../../core/paths.ts';
import { commandLine } from '../../../effects/shell/quote.ts';
import { eachNode } from '../../../effects/shell/syntax.ts';

const PLAIN_NODES = new Set([
  'Script',
  'Statement',
  'Command',
  'Word',
  'Literal',
  'Glob',
  'SingleQuoted',
  'DoubleQuoted',
]);

/** The program and its arguments, with quotes and `~` read as a shell would. No shell runs it, so nothing else is. */
export function commandWords(command: string): string[] {
  const script = parse(command);
  const words: string[] = [];
  let isPlain = script.commands.length === 1 && !script.errors?.length && !/&\s*$/.test(command);
  eachNode(script, (node) => {
    isPlain &&= PLAIN_NODES.has(node.type);
    if (node.type === 'Word') words.push(node.text.startsWith('~') ? withHome(node.value, homedir()) : node.value);
  });
  if (isPlain && words[0]) return words;
  throw usageError(
    `\`${command}\` is not one program with its arguments, and no shell will read it.`,
    `For a pipe or a variable, write it like --command "sh -c '…'".`,
  );
}

/** The program will run in another folder, so each file of this one that it names gets its whole path. */
export function withWholePaths(command: string): string {
  const words = commandWords(command);
  const isFileHere = (word: string, at: number): boolean =>
    (at === 0 ? /^[^/].*\// : /^[^/-].*[./]\w/).test(word) && existsSync(word);
  if (!words.some(isFileHere)) return command;
  return commandLine(words.map((word, at) => (isFileHere(word, at) ? resolve(word) : word)));
}
