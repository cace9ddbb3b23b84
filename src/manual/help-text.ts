import { findProgram, probe } from '../runner/probe.ts';
import { Manual } from './manual.ts';
import type { Paragraph } from './roff.ts';

function paragraphsIn(help: string): Paragraph[] {
  const rows = [...help.matchAll(/^ {1,8}(-\S+(?:,? \S+)*?):?(?: {2,}|\t|\n[ \t]+|$)(.*(?:\n {9,}[^\s-].*)*)/gm)];
  const summary = help.split('\n').find((line) => /^[A-Z][^:]+$/.test(line)) ?? '';
  return [
    { term: '', text: summary, section: 'NAME' },
    ...rows.map(([, term = '', text = '']) => ({ term, text: text.replace(/\s+/g, ' ').trim(), section: 'OPTIONS' })),
    { term: '', text: help, section: 'TEXT' },
  ];
}

/** Stands in for a missing man page. It runs the program, so ask only one that is known to answer and do nothing else. */
export async function helpManual(program: string, words: readonly string[]): Promise<Manual | undefined> {
  const path = findProgram(program);
  const help = path && (await probe(path, [...words, '--help'], { cwd: '/', timeoutMs: 2000 }));
  return help ? new Manual(`${[program, ...words].join(' ')} --help`, '', paragraphsIn(help)) : undefined;
}

/** What bash says of one of its builtins. Its man page has them all in one, and takes ten times as long to read. */
export async function builtinManual(name: string): Promise<Manual | undefined> {
  const help = await probe('bash', ['--norc', '-c', 'help -- "$1"', 'bash', name === '[' ? 'test' : name], {
    timeoutMs: 2000,
  });
  return help
    ? new Manual(`help ${name}`, '', paragraphsIn(help.replace(/^ {4}/gm, '').replace(/\n *\t+/g, ' ')))
    : undefined;
}
