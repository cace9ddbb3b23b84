// Tells a verb from a request that merely starts with a verb's name.

import type { Flag } from '../../setup/grammar.ts';
import { arePaths } from './paths-or-words.ts';
import { VERBS, type Verb } from './verb-table.ts';

export interface Route {
  verb: Verb;
  flags: string[];
  operands: string[];
}

const SUGGEST = VERBS[0] as Verb;

const spellingsOf = ({ flags }: Flag): string[] => flags.split(/[, ]+/);

function takesValue(word: string, known: readonly Flag[]): boolean {
  // In a bundle such as -ym, the last letter is the one that can take the next word.
  const name = /^-[a-z]{2,}$/.test(word) ? `-${word.at(-1)}` : word;
  return known.some((flag) => flag.flags.includes('<') && spellingsOf(flag).includes(name));
}

/** The flags at the start of `words`, and the rest. */
function leadingFlags(words: readonly string[], known: readonly Flag[]): [flags: string[], rest: string[]] {
  let end = 0;
  for (let word = words[0]; word && /^--?[a-z][\w-]*(=|$)/i.test(word); word = words[end])
    end += takesValue(word, known) ? 2 : 1;
  return [words.slice(0, end), words.slice(end)];
}

function fit(verb: Verb, words: readonly string[]): Omit<Route, 'verb'> | undefined {
  const [flags, rest] = leadingFlags(words, verb.flags);
  const dashed = rest[0] === '--';
  if (verb.takes === 'request') return { flags, operands: dashed ? rest.slice(1) : rest };
  if (verb.takes === 'command' && (dashed || rest.length === 0)) return { flags, operands: rest.slice(1) };
  // No request starts with a verb and a flag that the verb does not know, so the parser of flags gets to say what is wrong.
  const [first] = words;
  const isUnknown =
    flags[0] === first &&
    first !== undefined &&
    !verb.flags.some((flag) => spellingsOf(flag).includes(first.replace(/=.*|(?<=^-\w).*/s, '')));
  if (isUnknown) return { flags: [first], operands: [] };
  const operands = dashed && verb.takes === 'paths' ? rest.slice(1) : [];
  for (let left = operands.length > 0 ? [] : rest; left.length > 0; ) {
    const [more, others] = leadingFlags(left.slice(1), verb.flags);
    operands.push(left[0] as string);
    flags.push(...more);
    left = others;
  }
  const { takes } = verb;
  if (
    takes === 'paths'
      ? dashed || flags[0] === first || flags.some((flag) => /^(--help|--list|--from)/.test(flag)) || arePaths(operands)
      : takes !== 'command' && takes.test(operands.join(' '))
  )
    return { flags, operands };
  const asksForHelp =
    flags.some((flag) => flag === '--help' || flag === '-h') && verb.words?.includes(operands[0] ?? '');
  return asksForHelp ? { flags: ['--help'], operands: [] } : undefined;
}

export function route(argv: readonly string[]): Route {
  const [flags, [first, ...rest]] = leadingFlags(argv, SUGGEST.flags);
  const verb = VERBS.find(({ name }) => name === first);
  const fitted = verb && fit(verb, rest);
  if (verb && fitted) return { verb, flags: [...flags, ...fitted.flags], operands: fitted.operands };
  return { verb: SUGGEST, ...(fit(SUGGEST, argv) as Omit<Route, 'verb'>) };
}
