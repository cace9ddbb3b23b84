// The small programs that sed and awk are given, in plain words.
import { listed } from '../../core/words.ts';
import { awkCode, awkRules } from '../../programs/scripts/awk.ts';
import { type SedCommand, sedCommands } from '../../programs/scripts/sed.ts';

/** A part of a script, and what it does. The meaning is empty where Drift cannot tell. */
export type ScriptStep = [text: string, meaning: string];

const SED_LETTERS: Record<string, string> = {
  '{': 'starts a group of commands',
  '}': 'ends the group',
  '#': 'is a comment',
  '=': "prints the line's number",
  ':': 'marks a place called %',
  a: 'adds "%" after the line',
  b: 'jumps to the place %, or to the end of the script if none is named',
  c: 'puts "%" in place of the line',
  d: 'deletes the line',
  D: 'deletes up to the first line break',
  e: 'runs a shell command',
  F: "prints the file's name",
  g: 'replaces the line with the text that is held',
  G: 'adds the text that is held to the line',
  h: 'holds the line for later',
  H: 'adds the line to the text that is held',
  i: 'adds "%" before the line',
  l: 'prints the line with its invisible characters shown',
  n: 'goes on to the next line',
  N: 'joins the next line to this one',
  p: 'prints the line',
  P: 'prints up to the first line break',
  q: 'stops',
  Q: 'stops without printing the line',
  r: 'adds the content of the file %',
  R: 'adds the next line of the file %',
  t: 'jumps to the place % if something was replaced',
  T: 'jumps to the place % if nothing was replaced',
  w: 'writes the line to the file %',
  W: 'writes up to the first line break to the file %',
  x: 'swaps the line with the text that is held',
  z: 'empties the line',
};

function sedPlace(address: string): string {
  if (address === '$') return 'the last line';
  if (/^\d+$/.test(address)) return `line ${address}`;
  if (address.startsWith('+')) return `${address.slice(1)} lines after that`;
  const [, first, step] = /^(\d+)~(\d+)$/.exec(address) ?? [];
  if (step) return `one line in every ${step}, counted from line ${first}`;
  return address === '/^$/' ? 'an empty line' : `a line that matches ${address}`;
}

function substitution({ parts: [pattern, replacement, flags = ''], writes }: SedCommand): string {
  const letters = flags.replace(/w.*/, '');
  const which = letters.includes('g')
    ? 'every match'
    : /\d/.test(letters)
      ? `match number ${letters.match(/\d+/)?.[0]}`
      : 'the first match';
  const change = replacement
    ? `replaces ${which} of "${pattern}" with "${replacement}"`
    : `removes ${which} of "${pattern}"`;
  const then = [
    letters.includes('p') && 'prints the line',
    letters.includes('e') && 'runs the result as a shell command',
    writes && `writes the line to the file ${writes}`,
  ];
  return listed(
    [`${change}${/i/i.test(letters) ? ', in any case' : ''}`, ...then.filter((part) => typeof part === 'string')],
    4,
  );
}

export function sedSteps(script: string): ScriptStep[] {
  return sedCommands(script).map((command) => {
    const { text, letter, parts, addresses, negated } = command;
    const does =
      letter === 's'
        ? substitution(command)
        : letter === 'y'
          ? `turns each character of "${parts[0]}" into its partner in "${parts[1]}"`
          : (SED_LETTERS[letter]?.replace(/ ?%/, (mark) =>
              parts[0] ? mark.replace('%', () => parts[0] as string) : '',
            ) ?? '');
    const [from, to] = addresses.map(sedPlace);
    const where = from && `${negated ? 'except ' : ''}${to ? `from ${from} to ${to}` : `on ${from}`}`;
    return [text, does && where ? `${where}, ${does}` : does];
  });
}

const AWK_TERMS: [RegExp, string][] = [
  [/\$0\b/g, 'the whole line'],
  [/\$NF\b/g, 'the last field'],
  [/\$(\d+)/g, 'field $1'],
  [/\bFNR\b/g, "the line's number in its file"],
  [/\bNR\b/g, "the line's number"],
  [/\bNF\b/g, 'the number of fields'],
  [/\bFILENAME\b/g, "the file's name"],
  [/\bOFS\b/g, 'the separator of printed fields'],
  [/\bFS\b/g, 'the separator of fields'],
  [/ ?!~ ?/g, ' does not match '],
  [/ ?~ ?/g, ' matches '],
  [/ ?== ?/g, ' is '],
  [/ ?!= ?/g, ' is not '],
  [/ ?&& ?/g, ' and '],
  [/ ?\|\| ?/g, ' or '],
];

/** The expression with awk's own names spelled out. Strings and regular expressions stay as they are. */
function inWords(expression: string): string {
  let at = 0;
  const parts = awkCode(expression)
    .split(/(" *")/)
    .map((part, index) => {
      const text = expression.slice(at, at + part.length);
      at += part.length;
      return index % 2 === 1 ? text : AWK_TERMS.reduce((words, [term, meaning]) => words.replace(term, meaning), text);
    });
  return parts.join('').trim();
}

const AWK_STATEMENTS: [RegExp, (first: string, second: string) => string][] = [
  [/^print$/, () => 'prints the line'],
  [/^printf\b(.*)/s, (what) => `prints in a format: ${what}`],
  [/^print\b(.*)/s, (what) => `prints ${what}`],
  [/^next$/, () => 'goes on to the next line'],
  [/^exit\b/, () => 'stops reading'],
  [/^for ?\((\w+) in (\w+)\)/, (key, table) => `repeats for each key ${key} of the table ${table}`],
  [/^(?:for|while|do)\b/, () => 'repeats for as long as its test holds'],
  [/^if\b/, () => 'acts only if its test holds'],
  [/^else\b/, () => 'acts if the test before it did not hold'],
  [/^g?sub ?\(/, () => 'replaces matches of a pattern'],
  [/^split ?\(/, () => 'cuts text into a table of parts'],
  [/^system ?\(/, () => 'runs a shell command'],
  [/^getline\b/, () => 'reads another line'],
  [/^delete (.*)/s, (what) => `forgets ${what}`],
  [/^([^=]+)\+\+$/, (name) => `adds 1 to ${name}`],
  [/^([^=]+)\+=(.*)/s, (name, amount) => `adds ${amount} to ${name}`],
  [/^([^=]*[^-=*/%!<>])=([^=].*)/s, (name, value) => `sets ${name} to ${value}`],
];

function awkStatement(statement: string): ScriptStep {
  for (const [shape, meaning] of AWK_STATEMENTS) {
    const [matched, first = '', second = ''] = shape.exec(statement) ?? [];
    if (matched) return [statement, meaning(inWords(first), inWords(second))];
  }
  return [statement, 'works out this expression'];
}

function awkPattern(pattern: string, does: string): string {
  if (pattern === 'BEGIN') return 'runs the steps below once, before the first line';
  if (pattern === 'END') return 'runs the steps below once, after the last line';
  if (/^function\b/.test(pattern)) return 'defines a function';
  if (/^!\w+\[\$\w+\]\+\+$/.test(pattern))
    return `${does} each line in which ${inWords(pattern.replace(/.*\[|\].*/g, ''))} is seen for the first time`;
  if (/^!?\/[^/]*\/$/.test(pattern))
    return `${does} each line that ${pattern.startsWith('!') ? 'does not match' : 'matches'} ${pattern.replace('!', '')}`;
  return pattern === '1' ? `${does} every line` : `${does} each line where ${inWords(pattern)}`;
}

export function awkSteps(program: string): ScriptStep[] {
  return awkRules(program).flatMap(({ pattern, statements }): ScriptStep[] => [
    pattern
      ? [pattern, awkPattern(pattern, statements ? 'runs the steps below for' : 'prints')]
      : ['{ … }', 'runs the steps below for every line'],
    ...(statements ?? []).map(awkStatement),
  ]);
}
