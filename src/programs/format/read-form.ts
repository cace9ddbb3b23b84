// The lines that say how a program or a subcommand is called: options, usage, style and rules.
import { closest } from '../../core/distance.ts';
import { attempt, MALFORMED } from '../../core/errors.ts';
import { names } from '../../core/words.ts';
import {
  ACTION_VERBS,
  type Action,
  type ActionVerb,
  EntryFault,
  type EntryLine,
  type Flavour,
  type Form,
  type Option,
  PATH_MODIFIERS,
  REALMS,
  type Rule,
  STYLES,
  type Term,
} from '../entry.ts';

const OPTION = /^(?:\/(.+)\/|([^=[\]/]+))(?:\[=([A-Z_]+)\]|=([A-Z_]+(?:,[A-Z_]+)*)(\.\.\.;?|!)?)?$/;
const KEYWORDS = names(
  'usage does when always options style manual command groups like package traits mend means example',
);

export const isName = (word: string): boolean => /^[A-Z][A-Z_]*$/.test(word);

export function oneOf<Word extends string>(word: string, known: readonly Word[], what: string, line: EntryLine): Word {
  if (known.includes(word as Word)) return word as Word;
  const [near] = closest(word, known, 2);
  throw new EntryFault(
    line,
    `"${word}" is not ${what}. ${near ? `Write "${near}", if you mean that` : `Choose from ${known.join(', ')}`}`,
  );
}

function patternOf(source: string, line: EntryLine): RegExp {
  const pattern = attempt(MALFORMED, () => new RegExp(source, 's'));
  if (!pattern) throw new EntryFault(line, `"${source}" is not a valid regular expression`);
  return pattern;
}

/** What stands before the first colon, and what stands after it. */
export function halves(text: string): [string, string | undefined] {
  const colon = text.search(/:( |$)/);
  return colon < 0 ? [text, undefined] : [text.slice(0, colon), text.slice(colon + 1).trim()];
}

/** Most options stand in both flavours of an entry. */
const optionsRead = new Map<string, Option>();

function readOption(token: string, line: EntryLine, flavour: Flavour | undefined): Option {
  const key = flavour ? `${flavour} ${token}` : token;
  const option = optionsRead.get(key) ?? parseOption(token, line, flavour);
  optionsRead.set(key, option);
  return option;
}

function parseOption(token: string, line: EntryLine, flavour: Flavour | undefined): Option {
  const [, family, spelled, attached, values, repeats] = OPTION.exec(token) ?? [];
  if (!family && !spelled)
    throw new EntryFault(
      line,
      `"${token}" is not an option. Write one as -v,--verbose or -o,--output=FILE or --color[=WHEN]`,
    );
  const source = spelled === '-NUM' ? '-\\d+' : family;
  const itself = family && /^\(\?<([A-Z_]+)>/.exec(family)?.[1];
  const following = repeats === '...;' ? 'command' : repeats === '...' ? 'list' : 'next';
  return {
    spellings: spelled?.split(',') ?? [token],
    pattern: source ? patternOf(`^(?:${source})$`, line) : undefined,
    values: (itself || attached || values)?.split(',') ?? [],
    takes: itself ? 'itself' : attached ? 'attached' : values ? following : 'nothing',
    isLast: repeats === '!',
    flavour,
  };
}

function readTerm(token: string, line: EntryLine): Term {
  const [, not, subjects = '', source] = /^(!?)([^~]*)(?:~(.+))?$/.exec(token) ?? [];
  return { negated: not === '!', subjects: subjects.split('|'), pattern: source ? patternOf(source, line) : undefined };
}

function readAction(text: string, line: EntryLine): Action {
  const [first = '', ...words] = names(text);
  const verb = oneOf(first, Object.keys(ACTION_VERBS) as ActionVerb[], 'an action', line);
  const [target = '', ...rest] = words;
  const takes = ACTION_VERBS[verb];
  if (takes === 'realm') oneOf(target, REALMS, 'a realm', line);
  if (verb === 'hazard') oneOf(rest[0] ?? '', REALMS, 'a realm', line);
  if (verb.startsWith('loads')) for (const word of words) patternOf(word.replace(/^[^~]*~?/, ''), line);
  if (takes === 'nothing' && target)
    throw new EntryFault(line, `"${verb}" takes nothing after it. Put a semicolon between actions`);
  if (takes === 'name' && !isName(target)) throw new EntryFault(line, `"${verb}" needs a name in capitals after it`);
  if (takes === 'name' && !rest.every((word) => isName(word) || word === 'on'))
    throw new EntryFault(line, `"${verb}" takes only names in capitals. Put a semicolon between actions`);
  if (takes === 'path' && !target) throw new EntryFault(line, `"${verb}" needs a name in capitals or a path after it`);
  if (takes === 'path')
    for (const word of rest.slice(rest[0] === 'or' ? 2 : 0))
      oneOf(word, PATH_MODIFIERS, 'a word that can follow a path', line);
  return { verb, words };
}

function readRule(kind: Rule['kind'], terms: Term[], text: string | undefined, line: EntryLine): Rule {
  if (!text) throw new EntryFault(line, 'A colon and an action are missing, as in "does: reads FILE"');
  const instead = text.startsWith('instead ');
  const actions = text
    .replace(/^instead /, '')
    .split(/;(?: +|$)/)
    .filter(Boolean)
    .map((action) => readAction(action, line));
  return { kind, instead, terms, actions };
}

function addOptions(
  form: Form,
  tokens: string[],
  actions: string | undefined,
  line: EntryLine,
  flavour: Flavour | undefined,
): void {
  const options = tokens.map((token) => readOption(token, line, flavour));
  for (const option of options) {
    if (option.pattern) form.families.unshift(option);
    for (const spelling of option.spellings) form.options.set(spelling, option);
  }
  if (actions === undefined) return;
  const subjects = options.flatMap(({ spellings }) => spellings);
  form.rules.push(readRule('option', [{ subjects, negated: false }], actions, line));
}

function addUsage(form: Form, words: string[], line: EntryLine): void {
  const end = words.includes('when') ? words.indexOf('when') : words.length;
  const slots = words.slice(0, end);
  if (
    !slots.every((slot) => isName(slot.replace(/\.\.\.$/, ''))) ||
    slots.filter((slot) => slot.endsWith('.')).length > 1
  )
    throw new EntryFault(
      line,
      'Name the operands in capitals, with ... after at most one, as in "usage PATTERN FILE..."',
    );
  form.usages.push({ slots, terms: words.slice(end + 1).map((token) => readTerm(token, line)) });
}

/** `only` is the flavour that the line is marked with, and `applies` whether that is the one being read. */
function addLine(form: Form, line: EntryLine, only: Flavour | undefined, applies: boolean): void {
  const [head, actions] = halves(only ? line.text.slice(4) : line.text);
  const [keyword = '', ...words] = names(head);
  if (/^[-/]/.test(keyword) || keyword === 'options') {
    const tokens = keyword === 'options' ? words : [keyword, ...words];
    // An option that only the other flavour has is still known, with what it does there.
    const isOwn = (token: string): boolean =>
      readOption(token, line, only).spellings.some((name) => form.options.has(name));
    const added = applies ? tokens : tokens.filter((token) => !isOwn(token));
    if (added.length > 0) addOptions(form, added, actions, line, only);
    return;
  }
  oneOf(keyword, KEYWORDS, 'a word that starts a line', line);
  if (!applies) return;
  if (keyword === 'means') return void form.meanings.push(line);
  if (actions !== undefined && !/^(does|when|always)$/.test(keyword))
    throw new EntryFault(line, `"${keyword}" takes no colon`);
  if (keyword === 'usage') addUsage(form, words, line);
  else if (keyword === 'style') for (const word of words) form.styles.add(oneOf(word, STYLES, 'a style', line));
  else if (keyword === 'manual') form.manuals = words;
  else {
    const terms = words.map((token) => readTerm(token, line));
    form.rules.push(readRule(keyword === 'always' ? 'always' : 'usual', terms, actions, line));
  }
}

export interface Meaning {
  /** Options, names in capitals, or a kind of value. */
  subjects: string[];
  pattern: RegExp;
  words: string;
}

export function readMeaning(line: EntryLine): Meaning {
  const [head, words] = halves(line.text.replace(/^(bsd |gnu )?means +/, ''));
  const [, subjects = '', source = '.*'] = /^([^~]*)(?:~(.*))?$/.exec(head) ?? [];
  if (words === undefined)
    throw new EntryFault(line, 'A colon and words are missing, as in "means -n: prints {0} lines"');
  return { subjects: subjects.split('|'), pattern: patternOf(`^(?:${source})$`, line), words };
}

export function flavourOf({ text }: EntryLine): Flavour | undefined {
  return text.startsWith('bsd ') ? 'BSD' : text.startsWith('gnu ') ? 'GNU' : undefined;
}

export function readForm(lines: readonly EntryLine[], flavour: Flavour): Form {
  const form: Form = {
    options: new Map(),
    families: [],
    styles: new Set(),
    usages: [],
    rules: [],
    manuals: [],
    meanings: [],
  };
  const other = flavour === 'GNU' ? 'BSD' : 'GNU';
  for (const only of [undefined, flavour, other] as const)
    for (const line of lines) if (flavourOf(line) === only) addLine(form, line, only, only !== other);
  return form;
}
