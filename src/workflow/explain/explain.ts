// A command, piece by piece, with the meaning of each.
import { basename } from 'node:path';
import { type Command, parse, type Redirection, type SyntaxNode } from 'unbash';
import { clipped } from '../../core/words.ts';
import { eachNode } from '../../effects/shell/syntax.ts';
import { builtinManual, helpManual } from '../../manual/help-text.ts';
import type { Manual } from '../../manual/manual.ts';
import { annotate, type NestedCode, ownManual } from '../../programs/annotate.ts';
import { hasTrait, isBuiltin, readingOf } from '../../programs/facts.ts';
import { awkSteps, sedSteps } from './scripts.ts';

export interface Explained {
  text: string;
  kind: 'program' | 'flag' | 'subcommand' | 'operand' | 'syntax';
  /** Empty for an operand that needs no words. */
  meaning: string;
  /** How the manual spells the flag. */
  term?: string | undefined;
  found: boolean;
}

const DEEPEST_INNER = 20;
const OPERATORS: Record<string, string> = {
  '|': 'sends the output to the next command',
  '|&': 'sends the output and the errors to the next command',
  '&&': 'runs the next command only if this one succeeded',
  '||': 'runs the next command only if this one failed',
};
const COMPOUNDS: Partial<Record<SyntaxNode['type'], string>> = {
  For: 'runs its body once for each word',
  While: 'repeats its body for as long as its test says',
  If: 'runs a branch, by whether its test succeeds',
  Case: 'runs the branch whose pattern matches',
  Subshell: 'runs in a shell of its own, so `cd` and variables do not last',
  Function: 'defines a function',
  TestCommand: 'succeeds if the condition holds',
  CommandExpansion: 'is replaced by the output of the command inside',
  ProcessSubstitution: 'stands for a file that is connected to the command inside',
  ArithmeticExpansion: 'is replaced by the result of the calculation',
  ParameterExpansion: "is replaced by the variable's value, changed as the braces say",
  BraceExpansion: 'makes one word for each alternative',
};

const syntax = (text: string, meaning: string): Explained => ({
  text: clipped(text.split('\n', 1).join(''), 40),
  kind: 'syntax',
  meaning,
  found: true,
});

function redirection(node: Redirection, text: string): Explained {
  if (node.type !== 'Redirect') return syntax(text, "gives this text as the command's input");
  const stream = node.operator.startsWith('&')
    ? 'the output and the errors'
    : node.descriptor?.type === 'FileDescriptor' && node.descriptor.value === 2
      ? 'the errors'
      : 'the output';
  if (node.operator === '<') return syntax(text, 'reads the input from this file');
  if (node.operator === '<>') return syntax(text, 'opens this file for reading and writing');
  if (node.operator.endsWith('&') && node.target?.value === '-') return syntax(text, 'closes this stream');
  if (node.operator === '<&') return syntax(text, 'reads the input from this open stream');
  if (node.operator === '>&' && /^[3-9]$|^\d\d+$/.test(node.target?.value ?? ''))
    return syntax(text, `sends ${stream} to this open stream`);
  if (node.operator === '>&' && /^\d$/.test(node.target?.value ?? ''))
    return syntax(text, `sends ${stream} where ${node.target?.value === '2' ? 'the errors go' : 'the output goes'}`);
  if (node.target?.value === '/dev/null') return syntax(text, `throws ${stream} away`);
  return syntax(
    text,
    node.operator.endsWith('>>')
      ? `adds ${stream} to the end of this file`
      : `writes ${stream} to this file, replacing what it held`,
  );
}

/** The first sentences, up to about two lines. */
function gist(text: string): string {
  const sentences = text.replace(/\s+/g, ' ').split(/(?<=[a-z)]\.) (?=[A-Z])/);
  return clipped(
    sentences[0] && sentences[0].length < 60 ? sentences.slice(0, 2).join(' ') : (sentences[0] ?? ''),
    240,
  );
}

/** What takes the place of a man page that the program does not have. */
async function standInFor(program: string, args: string[]): Promise<Manual | undefined> {
  if (isBuiltin(program)) return builtinManual(program);
  if (ownManual(program) || !hasTrait(program, 'answers-help')) return undefined;
  // Only the entry's own subcommands are asked about: any other word could set the program to work.
  const reading = readingOf({ program, args });
  return helpManual(
    program,
    reading && !reading.does('may-run') && !reading.does('runs-tasks') ? reading.subcommand : [],
  );
}

async function explainInner(inner: NestedCode, depth: number): Promise<Explained[]> {
  if (inner.language === 'words') return explainCall(inner.words, depth);
  if (inner.language === 'shell') return explainCommand(inner.code, depth);
  const steps = inner.language === 'sed' ? sedSteps(inner.code) : awkSteps(inner.code);
  return steps.map(([text, meaning]) => ({
    ...syntax(text, meaning || 'Drift cannot read this part of the script'),
    found: meaning !== '',
  }));
}

async function explainCall([name = '', ...args]: string[], depth: number): Promise<Explained[]> {
  const program = basename(name);
  const { manual, pieces, inner } = annotate(program, args, await standInFor(program, args));
  const rows: Explained[] = [
    {
      text: name,
      kind: 'program',
      meaning: manual ? gist(manual.summary) : 'has no manual here',
      found: manual !== undefined,
    },
  ];
  for (const { text, kind, meaning, unlisted, valueMeaning } of pieces) {
    const exact = unlisted ? undefined : valueMeaning?.();
    const absent =
      kind !== 'flag'
        ? ''
        : unlisted || !manual
          ? 'not in the manual'
          : 'the manual mentions it, but does not describe it';
    rows.push({
      text,
      kind,
      meaning: exact ?? (meaning ? gist(meaning.text) : absent),
      term: kind === 'flag' ? meaning?.term : undefined,
      found: kind !== 'flag' || (exact ?? meaning) !== undefined,
    });
  }
  return [
    ...rows,
    ...(await Promise.all(depth < DEEPEST_INNER ? inner.map((part) => explainInner(part, depth + 1)) : [])).flat(),
  ];
}

export async function explainCommand(source: string, depth: number = 0): Promise<Explained[]> {
  const parts: { pos: number; rows: Explained[] | Promise<Explained[]> }[] = [];
  const textOf = ({ pos, end }: { pos: number; end: number }): string => source.slice(pos, end);
  const wordsOf = ({ name, args }: Command): string[] =>
    [...(name ? [name] : []), ...args].map((word) => (word.type === 'Word' ? word.value : word.text));
  eachNode(parse(source), (node) => {
    const { pos } = node;
    const meaning = COMPOUNDS[node.type];
    if (meaning) parts.push({ pos: pos - 0.5, rows: [syntax(textOf(node), meaning)] });
    else if (node.type === 'Command' && node.name)
      parts.push({ pos: node.name.pos, rows: explainCall(wordsOf(node), depth) });
    else if (node.type === 'Assignment')
      parts.push({ pos, rows: [syntax(node.text, `sets the variable ${node.name}`)] });
    else if (node.type === 'Redirect' || node.type === 'HereDoc' || node.type === 'HereString')
      parts.push({ pos, rows: [redirection(node, textOf(node))] });
    else if (node.type === 'Statement' && node.background)
      parts.push({ pos: node.end, rows: [syntax('&', 'runs it in the background')] });
    else if (node.type === 'Pipeline' || node.type === 'AndOr') {
      for (const [index, operator] of node.operators.entries())
        parts.push({ pos: node.commands[index]?.end ?? pos, rows: [syntax(operator, OPERATORS[operator] ?? '')] });
    }
  });
  return (await Promise.all(parts.sort((a, b) => a.pos - b.pos).map(({ rows }) => rows))).flat();
}
