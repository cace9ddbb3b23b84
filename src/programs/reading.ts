// One command's arguments as its entry splits them, and the actions that follow from that.
import { append } from '../core/lists.ts';
import type { Action, ActionVerb, Entry, Flavour, Form, Option, Rule, Term } from './entry.ts';

/** An argument, from one of its characters on. */
export interface ArgumentSpan {
  index: number;
  from: number;
}

export interface GivenOption {
  /** As it was written, without its value. */
  spelling: string;
  index: number;
  option: Option | undefined;
  known: boolean;
  values: ArgumentSpan[];
  /** The `;` or `+` after a command. */
  ending?: string | undefined;
}

/** Conditions are tried on no more of a value than this, which keeps any pattern quick. */
const LONGEST_TESTED_VALUE = 2000;
/** What a program does as it starts, and so even if it is asked only for its help or version. */
const AT_START: readonly ActionVerb[] = ['loads', 'loads-here', 'uses-git-settings'];
const TURNS_OFF = /^(false|none|no|0)$/;

export class Reading {
  readonly entry: Entry;
  readonly words: readonly string[];
  readonly flavour: Flavour;
  /** The program's own form, and then those of its subcommand. */
  readonly forms: Form[];
  readonly flags: GivenOption[] = [];
  /** These three hold positions among the words. */
  readonly subcommandAt: number[] = [];
  readonly operands: number[] = [];
  separator: number | undefined;
  /** The first operand that the entry has no place for. */
  unexpected: { index: number; kind: 'subcommand' | 'operand' } | undefined;
  private readonly named = new Map<string, ArgumentSpan[]>();
  private readonly given = new Map<string, GivenOption[]>();
  /** The subcommand's last word is only the start of one, as in `docker volume`. */
  private isUnfinished = false;
  private unknownAt: readonly number[] = [];
  private found: Action[] | undefined;

  constructor(entry: Entry, words: readonly string[], flavour: Flavour) {
    this.entry = entry;
    this.words = words;
    this.flavour = flavour;
    this.forms = [entry.form(flavour)];
  }

  get form(): Form {
    return this.forms.at(-1) as Form;
  }

  get subcommand(): string[] {
    return this.subcommandAt.map((index) => this.words[index] as string);
  }

  addFlag(flag: GivenOption): void {
    const { values = [], spellings = [] } = flag.option ?? {};
    this.flags.push(flag);
    for (const spelling of spellings) append(this.given, spelling, flag);
    if (values.length > 0)
      for (const [at, span] of flag.values.entries())
        append(this.named, values[Math.min(at, values.length - 1)] as string, span);
  }

  addSubcommandWord(index: number): void {
    this.subcommandAt.push(index);
    this.isUnfinished = true;
  }

  enter(form: Form): void {
    this.forms.push(form);
    this.isUnfinished = false;
  }

  /** The operands' names. A subcommand with no usage line takes any words, unless longer ones start with it. */
  slots: readonly string[] = [];

  nameOperands(hasSubcommands: boolean): void {
    const { operands } = this;
    const usage = this.isUnfinished
      ? undefined
      : this.form.usages.findLast(({ terms }) => terms.every((term) => this.holds(term, this.form)));
    this.slots = usage?.slots ?? (this.forms.length > 1 && !hasSubcommands ? ['WORD...'] : []);
    let next = 0;
    for (const [at, slot] of this.slots.entries()) {
      const end = slot.endsWith('...')
        ? operands.length - (this.slots.length - at - 1)
        : Math.min(next + 1, operands.length);
      for (; next < end; next++)
        append(this.named, slot.replace('...', ''), { index: operands[next] as number, from: 0 });
    }
    const index = operands[next] ?? (this.isUnfinished && !this.asksForHelp ? this.subcommandAt.at(-1) : undefined);
    if (index !== undefined) this.unexpected = { index, kind: hasSubcommands && next === 0 ? 'subcommand' : 'operand' };
  }

  spans(name: string): readonly ArgumentSpan[] {
    return name === 'ARGUMENTS' ? this.words.map((_, index) => ({ index, from: 0 })) : (this.named.get(name) ?? []);
  }

  textOf({ index, from }: ArgumentSpan): string {
    return (this.words[index] as string).slice(from);
  }

  texts(name: string): string[] {
    return name === 'SUBCOMMAND'
      ? [this.subcommand.join(' ')].filter(Boolean)
      : this.spans(name).map((span) => this.textOf(span));
  }

  /** Where subcommands have options of their own, `git -C folder branch` is not given the -C of `branch`. */
  private flagsSpelled(spelling: string, form: Form): GivenOption[] {
    const flags = this.given.get(spelling) ?? [];
    const [program] = this.forms;
    if (!program?.styles.has('own-options') || !form.options.has(spelling)) return flags;
    const [start = Number.POSITIVE_INFINITY] = this.subcommandAt;
    return flags.filter(({ index }) => (form === program ? index < start : index > start));
  }

  /** Whether any of these options is given, in any of its spellings. */
  has(...spellings: string[]): boolean {
    return spellings.some((spelling) => this.flagsSpelled(spelling, this.form).length > 0);
  }

  /** For an option that makes a command safer: it is surely that option, and nothing after it takes it back. */
  surelyHas(spelling: string, form: Form = this.form): boolean {
    const flag = this.flagsSpelled(spelling, form).at(-1);
    const [value] = flag?.values ?? [];
    if (!flag?.known || (value && flag.option?.takes !== 'next' && TURNS_OFF.test(this.textOf(value)))) return false;
    const negates = (word: string): boolean =>
      word.startsWith('--no-') && (flag.option?.spellings ?? []).some((name) => name.startsWith(`--${word.slice(5)}`));
    return !this.flags.some((other) => other !== flag && negates(other.spelling));
  }

  private holds({ subjects, pattern, negated }: Term, form: Form, lowersRisk: boolean = false): boolean {
    const isGiven = (subject: string): boolean => {
      if (!negated && this.named.get(subject)?.some(({ index }) => this.unknownAt.includes(index))) return true;
      if (/^[A-Z]/.test(subject))
        return this.texts(subject).some((text) => pattern?.test(text.slice(0, LONGEST_TESTED_VALUE)) ?? true);
      return lowersRisk === negated ? this.flagsSpelled(subject, form).length > 0 : this.surelyHas(subject, form);
    };
    return subjects.some(isGiven) !== negated;
  }

  /** An option's own actions follow the option as it was declared where it stood, and not a namesake elsewhere. */
  private applies({ kind, terms, instead }: Rule, form: Form): boolean {
    const isOwn = (spelling: string): boolean =>
      this.given.get(spelling)?.some(({ option }) => option === form.options.get(spelling)) ?? false;
    if (kind === 'usual' && (form !== this.form || this.unexpected?.kind === 'subcommand')) return false;
    if (kind === 'option' && !terms[0]?.subjects.some(isOwn)) return false;
    return terms.every((term) => this.holds(term, form, instead));
  }

  get asksForHelp(): boolean {
    const last = this.words.at(-1);
    const isBare = this.words.length === this.subcommandAt.length + 1;
    return isBare && (last === '--help' || (last === '--version' && this.words.length === 1));
  }

  /** All that the entry says of this command, in the order in which it happens. */
  get actions(): Action[] {
    if (this.found) return this.found;
    const rules = this.applyingRules();
    const ofKind = (wanted: Rule['kind']): Rule[] => rules.filter(({ kind, instead }) => kind === wanted && !instead);
    const replacement = rules.find(({ instead }) => instead);
    this.found = [...ofKind('always'), ...(replacement ? [replacement] : ofKind('usual')), ...ofKind('option')].flatMap(
      ({ actions }) => actions.filter(({ verb }) => !this.asksForHelp || AT_START.includes(verb)),
    );
    return this.found;
  }

  private applyingRules(): Rule[] {
    return [...new Set(this.forms)].flatMap((form) => form.rules.filter((rule) => this.applies(rule, form)));
  }

  /** What else the entry would say if the words at these positions could be any text. */
  actionsIfAny(positions: readonly number[]): Action[] {
    if (positions.length === 0) return [];
    const sure = this.applyingRules();
    this.unknownAt = positions;
    const possible = this.applyingRules().filter((rule) => !sure.includes(rule));
    this.unknownAt = [];
    return sure.some(({ instead }) => instead) ? [] : possible.flatMap(({ actions }) => actions);
  }

  does(verb: ActionVerb): boolean {
    return this.actions.some((action) => action.verb === verb);
  }

  isSameAs(other: Reading): boolean {
    const outline = ({ named, operands, actions }: Reading): string => JSON.stringify([[...named], operands, actions]);
    return outline(this) === outline(other);
  }
}
