// Takes a command apart by its entry, and finds each piece in this machine's manuals. `drift explain` shows the result,
// and the planner looks for faults in it.
import { type Manual, manualFor, pageOf } from '../manual/manual.ts';
import type { Paragraph } from '../manual/roff.ts';
import { readingsOf } from './arguments.ts';
import type { Entry, Option } from './entry.ts';
import { entryFor } from './facts.ts';
import { readEntry } from './format/read-entry.ts';
import type { GivenOption, Reading } from './reading.ts';
import { flagMeaning, operandMeaning } from './values.ts';

interface Piece {
  /** As it was written, with its value. */
  text: string;
  kind: 'flag' | 'subcommand' | 'operand';
  meaning?: Paragraph | undefined;
  /** What the entry says of the very value that is given. */
  valueMeaning?(): string | undefined;
  /** A flag that is nowhere in the manual. */
  unlisted?: boolean;
}

/** What a command hands on: another command's words, or code in a language that Drift can take apart. */
export type NestedCode = { language: 'words'; words: string[] } | { language: 'shell' | 'sed' | 'awk'; code: string };

export interface Annotation {
  manual: Manual | undefined;
  pieces: Piece[];
  inner: NestedCode[];
}

const NO_ENTRY = readEntry('', [[{ text: 'usage WORD...', place: '' }]], () => undefined);

/** The page of the program itself. */
export function ownManual(program: string): Manual | undefined {
  const [name = program] = entryFor(program)?.form('GNU').manuals ?? [];
  return pageOf(program, name);
}

/** The pages that a subcommand's flags are on, the nearest first. */
function subcommandPages(program: string, subcommand: readonly string[], named: readonly string[] = []): Manual[] {
  const own = subcommand.map((_, at) => [program, ...subcommand.slice(0, subcommand.length - at)].join('-'));
  const names = [...own.filter((name) => !named.includes(name)), ...named];
  return names.flatMap((name) => pageOf(program, name) ?? []);
}

/** An option as a term such as "-n, --lines=NUM" or "-name pattern" shows it. */
function optionFrom(spelling: string, { term }: Paragraph): Option {
  const takesNext = term.split(/, +/).some((form) => /^-[\w-]+(=| +(?![-[])\S|<)/.test(form));
  const takes = takesNext ? 'next' : /^-[\w-]+\[/.test(term) ? 'attached' : 'nothing';
  return { spellings: [spelling], values: takes === 'nothing' ? [] : ['VALUE'], takes };
}

class Annotator {
  private readonly program: string;
  private readonly own: Manual | undefined;
  private readonly isStandIn: boolean;
  readonly reading: Reading;

  constructor(program: string, entry: Entry, args: readonly string[], own: Manual | undefined, isStandIn: boolean) {
    this.program = program;
    this.own = own;
    this.isStandIn = isStandIn;
    [this.reading] = readingsOf(entry, args, undefined, (spelling, subcommand) => {
      const pages = [...subcommandPages(program, subcommand), own];
      const meaning = pages.map((page) => page?.flag(spelling)).find(Boolean);
      return meaning && optionFrom(spelling, meaning);
    });
  }

  /** The subcommand's words. One that the entry lacks counts too, if it has a page of its own. */
  private get subcommandAt(): number[] {
    const { subcommandAt, unexpected, operands, words, entry } = this.reading;
    const index = entry === NO_ENTRY ? operands[0] : unexpected?.kind === 'subcommand' ? unexpected.index : undefined;
    if (index === undefined || subcommandAt.includes(index)) return subcommandAt;
    const all = [...subcommandAt, index];
    const hasPage = manualFor(this.program, ...all.map((at) => words[at] as string)) !== undefined;
    return hasPage || entry !== NO_ENTRY ? all : subcommandAt;
  }

  private subcommandBefore(index: number): string[] {
    return this.subcommandAt.filter((at) => at < index).map((at) => this.reading.words[at] as string);
  }

  private pagesFor({ index, option, spelling }: GivenOption): Manual[] {
    const { forms, form } = this.reading;
    const subcommand = this.subcommandBefore(index);
    const own = this.own ? [this.own] : [];
    if (subcommand.length === 0 || this.isStandIn) return own;
    const pages = subcommandPages(this.program, subcommand, forms.length > 1 ? form.manuals : []);
    // A program's own page speaks for a subcommand that has none only if it describes that too.
    const isShared = option !== undefined && forms[0]?.options.get(spelling) === option;
    return isShared || (pages.length === 0 && this.own?.word(subcommand[0] as string)) ? [...pages, ...own] : pages;
  }

  /** Where pages define a flag several times, the right one spells it as the entry does, or names the subcommand. */
  private meaningOf(flag: GivenOption, pages: Manual[], isDashless: boolean): Paragraph | undefined {
    const { spelling, option, index } = flag;
    const verb = this.subcommandBefore(index).at(-1);
    const spellings = option?.spellings ?? [];
    const names = [
      spelling,
      ...spellings.filter((name) => name.startsWith(spelling) && spelling.startsWith('--')),
      ...(/^-\d+$/.test(spelling) ? ['-NUM', '-#', '-number', '-n'] : []),
    ];
    const fit = ({ term, text }: Paragraph): number =>
      2 * spellings.filter((name) => term.split(/[\s,=[<]+/).includes(name)).length +
      Number(verb !== undefined && text.split(/\W+/).includes(verb));
    const [best] =
      names
        .map((name) => pages.flatMap((page) => page.definitions(name)))
        .find((found) => found.length > 0)
        ?.sort((a, b) => (verb ? fit(b) - fit(a) : 0)) ?? [];
    const bare =
      isDashless || !spelling.startsWith('-')
        ? pages.map((page) => page.word(spelling.replace(/^-/, ''))).find(Boolean)
        : undefined;
    const inProse = (): Paragraph | undefined =>
      verb ? pages.map((page) => page.sentenceOn(spelling, verb)).find(Boolean) : undefined;
    return bare ?? best ?? inProse();
  }

  private flagPiece(flag: GivenOption): Piece {
    const { spelling, index, values, option, ending = '' } = flag;
    const word = this.reading.words[index] as string;
    const isDashless = spelling.startsWith('-') && !word.startsWith('-');
    const pages = this.pagesFor(flag);
    const meaning = this.meaningOf(flag, pages, isDashless);
    const name = isDashless ? spelling.slice(1) : spelling;
    const written = values.map((span) =>
      span.index > index
        ? ` ${this.reading.textOf(span)}`
        : word.startsWith(`${name}=`)
          ? word.slice(name.length)
          : this.reading.textOf(span),
    );
    const text =
      option?.takes === 'command' ? `${name} … ${ending}` : name + (option?.takes === 'itself' ? '' : written.join(''));
    const isAbsent =
      pages.length > 0 &&
      spelling.startsWith('-') &&
      !option?.pattern &&
      !pages.some((page) => page.mentions(spelling));
    return { text, kind: 'flag', meaning, unlisted: isAbsent, valueMeaning: () => flagMeaning(this.reading, flag) };
  }

  private operandPiece(index: number): Piece {
    const { reading } = this;
    return {
      text: reading.words[index] as string,
      kind: 'operand',
      valueMeaning: () => operandMeaning(reading, index),
    };
  }

  private subcommandPiece(index: number): Piece {
    const text = this.reading.words[index] as string;
    const before = this.subcommandBefore(index);
    const page = manualFor(this.program, ...before, text);
    const described = [...subcommandPages(this.program, before), this.own]
      .map((other) => other?.word(text))
      .find(Boolean);
    return {
      text,
      kind: 'subcommand',
      meaning: page ? { term: page.name, text: page.summary, section: 'NAME' } : described,
    };
  }

  /** `taken` are the positions of an inner command, which is explained on its own. */
  pieces(taken: ReadonlySet<number>): Piece[] {
    const { flags, operands } = this.reading;
    const { subcommandAt } = this;
    // `ps aux` is one word to the entry, and three flags to the manual.
    const spread = flags.flatMap((flag) =>
      flag.option?.pattern && /^([a-z]+|-[EHLPXdsx]{2,})$/i.test(flag.spelling) && !this.own?.flag(flag.spelling)
        ? [...flag.spelling.replace('-', '')].map((letter) => ({ ...flag, spelling: `-${letter}` }))
        : [flag],
    );
    const placed: [number, Piece][] = [
      ...spread.map((flag): [number, Piece] => [
        flag.index,
        flag.option?.takes === 'itself' ? this.operandPiece(flag.index) : this.flagPiece(flag),
      ]),
      ...subcommandAt.map((index): [number, Piece] => [index, this.subcommandPiece(index)]),
      ...operands
        .filter((index) => !taken.has(index) && !subcommandAt.includes(index))
        .map((index): [number, Piece] => [index, this.operandPiece(index)]),
    ];
    return placed.sort(([a], [b]) => a - b).map(([, piece]) => piece);
  }
}

function innerOf(reading: Reading): { inner: NestedCode[]; taken: Set<number> } {
  const inner: NestedCode[] = [];
  const taken = new Set<number>();
  const code = (language: 'shell' | 'sed' | 'awk', texts: string[]): void => {
    for (const text of texts.filter(Boolean)) inner.push({ language, code: text });
  };
  const command = (name: string, isShellText: boolean): void => {
    const spans = reading.spans(name);
    const start = isShellText ? 0 : spans.findIndex((span) => !/^\w+=/.test(reading.textOf(span)));
    const words = start < 0 ? [] : spans.slice(start);
    for (const { index } of words) taken.add(index);
    if (isShellText) code('shell', [words.map((span) => reading.textOf(span)).join(' ')]);
    else if (words.length > 0) inner.push({ language: 'words', words: words.map((span) => reading.textOf(span)) });
  };
  for (const {
    verb,
    words: [name = ''],
  } of reading.actions) {
    if (verb === 'runs' || verb === 'runs-shell' || (verb === 'may-run' && name === 'COMMAND'))
      command(name, verb === 'runs-shell');
    else if (verb === 'runs-each') code('shell', reading.texts(name));
    else if (verb !== 'code') continue;
    else if (name === 'sed') code('sed', [reading.texts('SCRIPT').join('\n')]);
    else if (name === 'awk') code('awk', reading.texts('PROGRAM'));
    else if (name === 'shell') code('shell', reading.texts('CODE'));
    else if (name === 'evaluate') command('CODE', true);
    else if (/^(ssh|xargs|runInShell)$/.test(name)) command('COMMAND', name === 'ssh');
  }
  for (const { option, values } of reading.flags)
    if (option?.takes === 'command' && values.length > 0)
      inner.push({ language: 'words', words: values.map((span) => reading.textOf(span)) });
  return { inner, taken };
}

/** `standIn` is used where there is no man page. */
export function annotate(program: string, args: readonly string[], standIn?: Manual): Annotation {
  const manual = standIn ?? ownManual(program);
  const annotator = new Annotator(program, entryFor(program) ?? NO_ENTRY, args, manual, standIn !== undefined);
  const { inner, taken } = innerOf(annotator.reading);
  return { manual, pieces: annotator.pieces(taken), inner };
}
