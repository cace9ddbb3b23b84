// Secrets among a command's arguments, as the `secret` lines of its program's entry place them. The command may stand
// anywhere: in a sentence, in a log or in another command's quotes. So the text is split into words, and not parsed.
import { readArguments } from '../programs/arguments.ts';
import { entryFor, secretRulesOf } from '../programs/facts.ts';
import { readEntry } from '../programs/format/read-entry.ts';
import type { SecretRule } from '../programs/format/secret-rules.ts';
import type { ArgumentSpan, Reading } from '../programs/reading.ts';
import { secrecyOf } from './names.ts';
import { type Span, valueSpan } from './span.ts';

interface Word {
  raw: string;
  start: number;
}

const [MOST_ARGUMENTS, MOST_PROGRAMS, DEEPEST_QUOTES] = [200, 12, 3];
/** The apostrophe of "don't" opens nothing. */
const QUOTED = /(?!(?<=[a-z])'(?:[stdm]|re|ll|ve) )'[^']{0,20000}'|"(?:[^"\\]|\\.){0,20000}"/gs;
const WORD_OR_OPERATOR = new RegExp(
  String.raw`<<<|\\\r?\n|\|\|?|[\n;&()\x60]|(?:${QUOTED.source}|\\[^\n]|[^\s;&|()\x60<>]){1,20000}`,
  'gs',
);
const OPERATOR = /^(\|\|?|[\n;&()`])$/;
const PORT_MAPPING = /^[\d.]+(:\d+){1,2}(\/\w+)?$/;
const TAKES_SECRET_INPUT = /^--((password|passphrase|token)-(stdin|fd)|with-token)\b/;
const NO_ENTRY = readEntry('', [], () => undefined);

const whole = ({ raw, start }: Word): [number, number] => [start, start + raw.length];
const unquoted = ({ raw }: Word): string => raw.replace(/^(["'])(.*)\1$/s, '$2');

/** The values that the rule's option is given. */
function optionValues({ flags }: Reading, { option }: SecretRule): ArgumentSpan[] {
  return flags.flatMap(({ spelling, index, values: [value] }, at): ArgumentSpan[] => {
    if (!option?.spellings.includes(spelling)) return [];
    // After a letter that is not known, the rest of the word may be that letter's value.
    const isGuess = flags.slice(0, at).some((other) => other.index === index && !other.option);
    if (value) return isGuess && value.index === index ? [] : [value];
    return option.takes === 'next' ? [{ index: index + 1, from: 0 }] : [];
  });
}

/** Undefined unless the command has the rule's words. Else the operands that stand where it says SECRET. */
function operandValues(reading: Reading, { operands: patterns }: SecretRule): ArgumentSpan[] | undefined {
  const operands = [...reading.subcommandAt, ...reading.operands].sort((a, b) => a - b);
  const found: ArgumentSpan[] = [];
  let next = 0;
  for (const pattern of patterns) {
    const fits = (index: number): boolean => {
      const word = reading.words[index] as string;
      // In "set the password for sam", no variable is named.
      if (pattern === 'KEY') return secrecyOf(word) === 'certain' && (next > 0 || /[^a-z]/.test(word));
      return /^[A-Z]/.test(pattern) || pattern.split('|').includes(word.toLowerCase());
    };
    next = operands.findIndex((index, at) => at >= next && fits(index)) + 1;
    if (next === 0) return undefined;
    if (pattern.includes('SECRET'))
      for (const index of operands.slice(next - 1, pattern.endsWith('...') ? undefined : next))
        found.push({ index, from: 0 });
  }
  return found;
}

function spanOf(text: string, word: Word | undefined, from: number, { after }: SecretRule): Span[] {
  if (!word) return [];
  const quotes = (word.raw.length - unquoted(word).length) / 2;
  if (from === 0 && !after) return PORT_MAPPING.test(unquoted(word)) ? [] : valueSpan(text, ...whole(word));
  const value = unquoted(word).slice(from);
  if (PORT_MAPPING.test(value) || (after && !value.includes(after))) return [];
  const closing = after && /^(["']).*\1$/s.test(value) ? 1 : 0;
  const start = word.start + quotes + from + (after ? value.indexOf(after) + 1 : 0);
  return valueSpan(text, start, word.start + word.raw.length - quotes - closing);
}

/** What a command is given on its standard input by `echo … |` or by `<<<`. */
function inputOf(text: string, words: Word[], feeder: Word[]): Span[] {
  const echo = feeder.findLastIndex(({ raw }) => raw === 'echo' || raw === 'printf');
  const echoed = echo < 0 ? [] : feeder.slice(echo + 1).filter((word) => !/^(-[ne]+|%s(\\n)?)$/.test(unquoted(word)));
  const hereStrings = words.filter((_, at) => words[at - 1]?.raw === '<<<');
  return [...echoed, ...hereStrings].flatMap((word) => valueSpan(text, ...whole(word)));
}

/** Reading an entry takes time, and most commands lack the rule's words. */
function mayApply({ operands, option }: SecretRule, args: Word[]): boolean {
  const words = args.map((word) => unquoted(word).toLowerCase());
  return (
    (!option || words.some((word) => word.startsWith('-'))) &&
    operands.every((pattern) => /^[A-Z]/.test(pattern) || pattern.split('|').some((word) => words.includes(word)))
  );
}

function secretsOfCommand(text: string, words: Word[], feeder: Word[]): Span[] {
  let takesInput = words.some(({ raw }) => TAKES_SECRET_INPUT.test(raw));
  let programs = 0;
  const spans = words.flatMap(({ raw }, at) => {
    const program = raw.slice(raw.lastIndexOf('/') + 1);
    const rules = secretRulesOf(program);
    if (rules.length === 0 || ++programs > MOST_PROGRAMS) return [];
    const args = words.slice(at + 1, at + 1 + MOST_ARGUMENTS);
    const applicable = rules.filter((rule) => mayApply(rule, args));
    return applicable.flatMap((rule) => {
      const ownOption = (spelling: string) => (rule.option?.spellings.includes(spelling) ? rule.option : undefined);
      const reading = readArguments(entryFor(program) ?? NO_ENTRY, args.map(unquoted), 'GNU', ownOption);
      const operands = operandValues(reading, rule);
      if (!operands) return [];
      if (!rule.isInput)
        return [...operands, ...optionValues(reading, rule)].flatMap(({ index, from }) =>
          spanOf(text, args[index], from, rule),
        );
      takesInput ||= !rule.option || reading.flags.some(({ spelling }) => ownOption(spelling));
      return [];
    });
  });
  return takesInput ? spans.concat(inputOf(text, words, feeder)) : spans;
}

/** The inside of quotes as the next shell sees it, at the same length, so that offsets hold. */
function inside(quoted: string): string {
  const inner = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return inner;
  return inner
    .replace(/\\"((?:[^\\]|\\[^"])*)\\"/g, '"_$1_"')
    .replace(/\\./gs, (pair) => (pair === '\\n' ? ' \n' : pair));
}

export function secretArgumentsIn(text: string, depth: number = 0): Span[] {
  const spans: Span[][] = [];
  let [words, feeder]: [Word[], Word[]] = [[], []];
  for (const { 0: raw, index: start } of `${text}\n`.matchAll(WORD_OR_OPERATOR)) {
    if (OPERATOR.test(raw)) {
      spans.push(secretsOfCommand(text, words, feeder));
      [words, feeder] = [[], raw === '|' ? words : []];
    } else if (!/^\\\r?\n$/.test(raw)) words.push({ raw, start });
    if (depth === DEEPEST_QUOTES || !raw.includes(' ')) continue;
    for (const { 0: quoted, index } of raw.matchAll(QUOTED)) {
      const offset = start + index + 1;
      for (const [from, to] of secretArgumentsIn(inside(quoted), depth + 1)) {
        const isInEscapedQuotes = text[offset + from - 1] === '\\';
        spans.push(valueSpan(text, offset + from - Number(isInEscapedQuotes), offset + to + Number(isInEscapedQuotes)));
      }
    }
  }
  return spans.flat();
}
