// The one option parser: it splits a command's arguments as the program's entry says that the program would.
import type { Entry, Flavour, Form, Option, Style, Subcommand } from './entry.ts';
import { type ArgumentSpan, type GivenOption, Reading } from './reading.ts';

/** Says how an option that the entry lacks is written, given the subcommand so far. */
export type Fallback = (spelling: string, subcommand: readonly string[]) => Option | undefined;

const WITHOUT_EFFECT: Option = { spellings: [], values: [], takes: 'nothing' };

function matches(alternatives: readonly string[] | undefined, word: string): boolean {
  return (alternatives ?? []).some((alternative) => {
    const [start = '', end] = alternative.split('*');
    return end === undefined ? word === start : word.startsWith(start) && word.endsWith(end) && /^[\w:.-]+$/.test(word);
  });
}

class Parser {
  readonly reading: Reading;
  private readonly words: readonly string[];
  private readonly fallback: Fallback | undefined;
  private at = 0;
  private optionsEnded = false;
  /** The forms whose options apply here, the nearest first. */
  private scope: Form[];
  /** The spellings of subcommands that the words so far could still become. */
  private candidates: { phrase: string[][]; subcommand: Subcommand }[];
  private depth = 0;

  constructor(reading: Reading, fallback: Fallback | undefined) {
    this.reading = reading;
    this.words = reading.words;
    this.fallback = fallback;
    this.scope = [reading.form];
    this.candidates = reading.entry.subcommands.flatMap((subcommand) =>
      subcommand.phrases.map((phrase) => ({ phrase, subcommand })),
    );
  }

  private is(style: Style): boolean {
    return this.scope.some(({ styles }) => styles.has(style));
  }

  private declared(spelling: string): Option | undefined {
    return this.scope.find(({ options }) => options.has(spelling))?.options.get(spelling);
  }

  private inFamily(word: string): Option | undefined {
    return this.scope.flatMap(({ families }) => families).find(({ pattern }) => pattern?.test(word));
  }

  /** Options that need no line in the entry. A negation only takes an option back, which `surelyHas` sees to. */
  private builtIn(word: string): Option | undefined {
    const isNegation =
      this.is('negatable') && word.startsWith('--no-') && this.declared(`--${word.slice(5)}`) !== undefined;
    return isNegation || word === '--help' || word === '--version' ? WITHOUT_EFFECT : undefined;
  }

  private suggested(spelling: string): Option | undefined {
    return this.fallback?.(spelling, this.reading.subcommand);
  }

  /** Records an option, and takes its values. `from` is where an attached one starts. */
  private add(flag: Omit<GivenOption, 'values'>, from: number | undefined): void {
    const { words } = this;
    const values: ArgumentSpan[] = from === undefined ? [] : [{ index: flag.index, from }];
    const takeWhile = (wanted: (word: string) => boolean): void => {
      while (this.at < words.length && wanted(words[this.at] as string)) values.push({ index: this.at++, from: 0 });
    };
    const { takes, values: names = [] } = flag.option ?? {};
    if (takes === 'itself') values.push({ index: flag.index, from: 0 });
    else if (takes === 'next') takeWhile(() => values.length < names.length);
    else if (takes === 'list') takeWhile((word) => !word.startsWith('-'));
    else if (takes === 'command') {
      takeWhile((word) => word !== ';' && !(word === '+' && words[this.at - 1] === '{}'));
      flag.ending = words[this.at++];
    }
    this.optionsEnded ||= flag.option?.isLast === true;
    this.reading.addFlag({ ...flag, values });
  }

  /** The option that a shortened long one stands for. */
  private completed(spelling: string): Option | undefined {
    const found = new Set<Option>();
    if (spelling.length < 3 || spelling.length > 40) return undefined;
    for (const { options } of this.scope)
      for (const [name, option] of options) if (name.startsWith(spelling)) found.add(option);
    return found.size === 1 ? [...found][0] : undefined;
  }

  private wholeWord(index: number, spelling: string, declared: Option | undefined): void {
    const word = this.words[index] as string;
    const twin = spelling.startsWith('--') ? spelling.slice(1) : `-${spelling}`;
    const exact = declared ?? (this.is('whole-words') ? this.declared(twin) : undefined) ?? this.builtIn(word);
    const suggested = exact ? undefined : this.suggested(spelling);
    const completed = exact || suggested ? undefined : this.completed(spelling);
    const option = exact ?? suggested ?? completed;
    const hasValue = spelling.length < word.length;
    const fits = !hasValue || option?.takes !== 'nothing' || /=(true|false)$/.test(word);
    // A shortened name can always raise the risk. It is known only if the entry has every option that it could be.
    const known = fits && (exact !== undefined || (completed !== undefined && this.is('abbreviations')));
    this.add({ spelling, option, index, known }, hasValue ? spelling.length + 1 : undefined);
  }

  /** Letters in one word. Without a dash, as in `tar czf NAME`, values always come from the words after it. */
  private letters(index: number, dashed: boolean): void {
    const word = this.words[index] as string;
    for (let at = dashed ? 1 : 0; at < word.length; at++) {
      const letter = word.charAt(at);
      const number = /\d/.test(letter) ? this.declared('-NUM') : undefined;
      const start = at;
      while (number && /\d/.test(word.charAt(at + 1))) at++;
      const spelling = `-${word.slice(start, at + 1)}`;
      const declared = number ?? this.declared(spelling);
      const option = declared ?? this.suggested(spelling);
      const attaches = dashed && option !== undefined && option.takes !== 'nothing' && at + 1 < word.length;
      this.add({ spelling, option, index, known: declared !== undefined }, attaches ? at + 1 : undefined);
      if (attaches) return;
    }
  }

  /** Returns whether the word is an option. */
  private option(index: number): boolean {
    const word = this.words[index] as string;
    const [spelling = ''] = word.split('=', 1);
    const isLetter = /^-[^-]$/.test(spelling) && !this.is('whole-words');
    const declared = isLetter ? undefined : this.declared(spelling);
    const family = declared || this.declared(word) ? undefined : this.inFamily(word);
    const valuedFamily = declared || spelling === word ? undefined : this.inFamily(spelling);
    if (family) this.add({ spelling: word, option: family, index, known: true }, undefined);
    else if (valuedFamily?.values.length) this.wholeWord(index, spelling, valuedFamily);
    else if (declared && (word.startsWith('-') || word.includes('=') === (declared.takes !== 'nothing')))
      this.wholeWord(index, spelling, declared);
    else if (index === 0 && this.is('dashless') && /^[A-Za-z]+$/.test(word)) this.letters(index, false);
    else if (!/^-./s.test(word)) return false;
    else if (
      this.is('text-operands') &&
      !this.declared(word.slice(0, 2))?.values.length &&
      ![...word.slice(1)].every((letter) => this.declared(`-${letter}`))
    )
      return false;
    else if (word.startsWith('--') || this.is('whole-words') || (spelling.length > 2 && this.suggested(spelling)))
      this.wholeWord(index, spelling, undefined);
    else this.letters(index, true);
    return true;
  }

  /** Returns whether the word continues the subcommand. */
  private subcommandWord(index: number): boolean {
    const { reading, depth } = this;
    const written = this.words[index] as string;
    const word = this.is('any-case') ? written.toLowerCase() : written;
    const left = this.candidates.filter(({ phrase }) => matches(phrase[depth], word));
    const isGroup = depth === 0 && reading.entry.groups.has(word);
    if (left.length === 0 && !isGroup) return false;
    reading.addSubcommandWord(index);
    if (isGroup) return true;
    this.candidates = left;
    this.depth++;
    const form = left.findLast(({ phrase }) => phrase.length === this.depth)?.subcommand.form(reading.flavour);
    if (form) {
      reading.enter(form);
      this.scope = reading.entry.form(reading.flavour).styles.has('own-options') ? [form] : [form, ...this.scope];
    }
    return true;
  }

  private operand(index: number): void {
    const { reading } = this;
    if (reading.operands.length === 0 && this.subcommandWord(index)) return;
    const slot = reading.form.usages[0]?.slots[reading.operands.length];
    reading.operands.push(index);
    this.optionsEnded ||= this.is('options-first') || slot === 'COMMAND...';
  }

  run(): Reading {
    while (this.at < this.words.length) {
      const index = this.at++;
      if (this.optionsEnded || this.is('no-options')) this.operand(index);
      else if (this.words[index] === '--' && !this.declared('--')) {
        this.optionsEnded = true;
        this.reading.separator = index;
        // In `git stash -- list`, that word is a path.
        if (this.reading.forms.length > 1) this.candidates = [];
      } else if (!this.option(index)) this.operand(index);
    }
    this.reading.nameOperands(this.candidates.some(({ phrase }) => phrase.length > this.depth));
    return this.reading;
  }
}

export function readArguments(entry: Entry, words: readonly string[], flavour: Flavour, fallback?: Fallback): Reading {
  return new Parser(new Reading(entry, words, flavour), fallback).run();
}

/** The flavour that this machine's tools most likely have. */
export function nativeFlavour(): Flavour {
  return process.platform === 'darwin' || process.platform.endsWith('bsd') ? 'BSD' : 'GNU';
}

/** The likelier reading, and then the other flavour's where the entry tells them apart and the program would accept it. */
export function readingsOf(
  entry: Entry,
  words: readonly string[],
  flavour: Flavour = nativeFlavour(),
  fallback?: Fallback,
): [Reading, Reading?] {
  const isGnu = entry.traits.has('gnu');
  const native = readArguments(entry, words, isGnu ? 'GNU' : flavour, fallback);
  if (isGnu || !entry.hasFlavours) return [native];
  const other = readArguments(entry, words, flavour === 'GNU' ? 'BSD' : 'GNU', fallback);
  if (other.does('fails') || other.isSameAs(native)) return [native];
  return native.does('fails') ? [other] : [native, other];
}
