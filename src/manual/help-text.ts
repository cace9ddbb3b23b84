import { names } from '../core/words.ts';
import { findProgram, probe } from '../runner/probe.ts';
import { Manual } from './manual.ts';
import type { Paragraph } from './roff.ts';

/** Asking any other program could set it to work. */
const ANSWERS_HELP = new Set(
  names(
    'rg fd fdfind bat jq yq node python python3 pip pip3 uv cargo rustc docker podman kubectl helm gh npm pnpm deno bun curl wget ollama terraform',
  ),
);
const WITH_SUBCOMMANDS = /^(pip3?|uv|cargo|docker|podman|kubectl|helm|gh|npm|pnpm|ollama)$/;
const KNOWN_SUBCOMMAND =
  /^(install|uninstall|list|ls|run|exec|build|test|get|describe|logs|ps|images|apply|delete|rm|add|update|pull|push|show)$/;

function paragraphsIn(help: string): Paragraph[] {
  const rows = [...help.matchAll(/^ {1,8}(-\S+(?:,? \S+)*?):?(?: {2,}|\t|\n[ \t]+|$)(.*(?:\n {9,}[^\s-].*)*)/gm)];
  const summary = help.split('\n').find((line) => /^[A-Z][^:]+$/.test(line)) ?? '';
  return [
    { term: '', text: summary, section: 'NAME' },
    ...rows.map(([, term = '', text = '']) => ({ term, text: text.replace(/\s+/g, ' ').trim(), section: 'OPTIONS' })),
    { term: '', text: help, section: 'TEXT' },
  ];
}

/** Stands in for a missing man page. */
export async function helpManual(program: string, [subcommand = '']: readonly string[]): Promise<Manual | undefined> {
  const path = ANSWERS_HELP.has(program) ? findProgram(program) : undefined;
  const words = WITH_SUBCOMMANDS.test(program) && KNOWN_SUBCOMMAND.test(subcommand) ? [subcommand] : [];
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
