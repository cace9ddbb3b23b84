// Where the user's own shell differs from bash.
import { type Command, parse, type SyntaxNode, type Word } from 'unbash';
import { does } from '../../programs/facts.ts';
import type { World } from '../world.ts';
import { expandGlob } from './glob.ts';
import { quote } from './quote.ts';
import { eachNode } from './syntax.ts';

export const QUOTED = String.raw`\\.|'[^']*'|"(?:\\.|[^"\\])*"`;
const FISH_READS =
  /^(Script|Statement|AndOr|Pipeline|Command|Word|Literal|SingleQuoted|DoubleQuoted|SimpleExpansion|Glob|Redirect|FileDescriptor|Assignment)$/;

/** What bash takes for a variable and more text, or for text alone: `$f:h`, `$f[1]`, `$~f`, `$#f`, `~[name]`, `$$f`. */
const OWN_EXPANSIONS = {
  zsh: /\$(\w+|[@*])(\[|:[gfw]*[aAcehlPqQrsStux&FW])|\$\{?[~=^+]+[\w{@*]|\$#[A-Za-z_]|^~\[/,
  fish: /\$\w+\[|\$\$\w/,
};

/** Whether the shell expands the word by a rule that bash does not have. */
export function hasOwnExpansion({ text }: Word, shell: World['shell']): boolean {
  if (shell === 'bash') return false;
  const active = text.replace(new RegExp(QUOTED, 'gs'), (quoted) =>
    quoted.startsWith('"') ? quoted.replace(/\\./gs, ' ') : ' ',
  );
  return OWN_EXPANSIONS[shell].test(active);
}

/** The line as bash would have to be given it to do what the user's shell will do. */
export function asShellReads(line: string, { shellOptions }: World): string {
  if (!shellOptions) return line;
  return line.replace(new RegExp(String.raw`${QUOTED}|(?<=^|\s)[^\s'"\\;|&]+`, 'gs'), (word) => {
    if (Object.hasOwn(shellOptions.globalAliases, word)) return shellOptions.globalAliases[word] ?? word;
    return shellOptions.literalHash && word.startsWith('#') ? `\\${word}` : word;
  });
}

export function hasFishEscape(line: string): boolean {
  return [...line.matchAll(new RegExp(QUOTED, 'gs'))].some(([text]) => text.startsWith("'") && /\\[\\']/.test(text));
}

/** Whether a sandbox, which has none of the user's aliases, functions or options, would run something else. */
export function dependsOnShellOptions(steps: readonly string[], { shellOptions }: World): boolean {
  if (!shellOptions) return false;
  // `rm -i` and `ls --color` come to the same changes as without the alias.
  const differs = (word: string): boolean =>
    shellOptions.aliases[word]?.replace(/ (-[iIvh]+|--colou?r\S*)/g, '') !== word;
  const redefined = (word: string): boolean =>
    shellOptions.functions.includes(word) || (Object.hasOwn(shellOptions.aliases, word) && differs(word));
  return steps.some(
    (step) => (shellOptions.unusualGlobs && /[*?]/.test(step)) || step.split(/[\s;|&()]+/).some(redefined),
  );
}

function needsBash(node: SyntaxNode, shell: World['shell']): boolean {
  if (node.type === 'Command') {
    const call = { program: node.name?.value ?? '', args: node.args.map(({ text }) => text) };
    // fish has no bare assignment.
    return shell === 'zsh' ? does(call, 'not-in-zsh') : call.program === '' || does(call, 'not-in-fish');
  }
  if (node.type === 'Word' && hasOwnExpansion(node, shell)) return true;
  if (shell === 'zsh') {
    if (node.type === 'ParameterExpansion')
      return node.prefix === '!' || node.index !== undefined || /Case|Transform/.test(node.operation?.type ?? '');
    // zsh does not split a variable's value into words.
    if (node.type === 'For') return node.wordlist?.some(({ text }) => /^\$\{?\w+\}?$/.test(text)) ?? false;
    return node.type === 'ExtendedGlob';
  }
  if (node.type === 'Glob') return node.kind !== 'star';
  if (node.type === 'SimpleExpansion') return !/^\$[A-Za-z_]\w*$/.test(node.text);
  if (node.type === 'Pipeline') return node.operators.includes('|&');
  // Outside quotes, fish gives braces, brackets and a backslash before a letter meanings of their own.
  if (node.type === 'Word')
    return /\\\w|\$\w+\[|\{[^}]|(?<!\{)\}|^\[./.test(node.text.replace(/'[^']*'|"[^"$]*"/g, ''));
  return !FISH_READS.test(node.type);
}

/** bash passes a glob that matches nothing on as it is, where zsh and fish give up. */
function unmatchedGlobs(command: Command, alone: boolean, cwd: string): Word[] {
  return command.args.filter((word): word is Word => {
    if (
      word.type !== 'Word' ||
      !word.parts?.some(({ type }) => type === 'Glob') ||
      !word.parts.every(({ type }) => /Glob|Literal|SingleQuoted/.test(type))
    )
      return false;
    const isNoPath = /^-|:\/\//.test(word.text);
    return isNoPath || (alone && !/^~|\*\*/.test(word.text) && expandGlob(word.value, cwd, 1000)?.length === 0);
  });
}

/** Quotes that bash and fish read alike. */
function portablyQuoted(text: string): string {
  return `'${text.replace(/['\\]/g, (char) => (char === "'" ? `'"'"'` : `'"\\\\"'`))}'`;
}

export const quoteFor = (text: string, shell: World['shell']): string =>
  shell === 'fish' ? portablyQuoted(text) : quote(text);

/** A bash command as a line that does the same in the user's shell. Unless `isFirst`, files may be made before it runs. */
export function forShell(command: string, { shell, cwd }: World, isFirst: boolean = true): string {
  if (shell === 'bash') return command;
  const script = parse(command);
  const alone = isFirst && script.commands.length === 1 && script.commands[0]?.command.type !== 'AndOr';
  const globs: Word[] = [];
  let foreign = shell === 'fish' && hasFishEscape(command);
  eachNode(script, (node) => {
    foreign ||= needsBash(node, shell);
    if (node.type === 'Command') globs.push(...unmatchedGlobs(node, alone, cwd));
  });
  if (foreign) return `bash -c ${quoteFor(command, shell)}`;
  const quoted = globs
    .sort((a, b) => b.pos - a.pos)
    .reduce((line, { pos, end, value }) => line.slice(0, pos) + portablyQuoted(value) + line.slice(end), command);
  // zsh would take a comment as more arguments.
  return quoted.includes('<<')
    ? quoted
    : quoted.replace(new RegExp(String.raw`(${QUOTED})|(?:^|[ \t]+)#[^\n]*`, 'gms'), '$1').trim();
}
