// What an entry holds, and the words that it may use. docs/programs.md explains each of them.
import { names } from '../core/words.ts';

export type Flavour = 'GNU' | 'BSD';

export const REALMS = [
  'files',
  'shell',
  'network',
  'processes',
  'packages',
  'database',
  'containers',
  'cloud',
  'system',
  'drift',
] as const;
/** Where a consequence falls. Undo reaches only `files`. */
export type Realm = (typeof REALMS)[number];

export const STYLES = [
  'abbreviations',
  'options-first',
  'whole-words',
  'dashless',
  'no-options',
  'own-options',
  'negatable',
  'text-operands',
  'any-case',
] as const;
export type Style = (typeof STYLES)[number];

export const TRAITS = [
  'harmless',
  'builtin',
  'stateless',
  'machine',
  'passes-flags',
  'plain',
  'predictable',
  'repeatable',
  'answers-help',
  'versioned',
  'python-module',
  'shreds',
  'sets-state',
  'recoverable',
  'interpreter',
  'only-named',
  'git-aliases',
  'gnu',
  'elevates',
  'sets-times',
  'opens-first',
  'sums-folders',
  'sorts',
] as const;
export type Trait = (typeof TRAITS)[number];

/** Each action, by what follows it: a path, a declared name, a realm and a sentence, free words, or nothing. */
export const ACTION_VERBS = {
  lists: 'path',
  reads: 'path',
  filters: 'name',
  creates: 'path',
  writes: 'path',
  outputs: 'path',
  edits: 'path',
  alters: 'path',
  moves: 'path',
  deletes: 'path',
  'writes-in': 'path',
  caches: 'path',
  'works-in': 'name',
  changes: 'realm',
  destroys: 'realm',
  hazard: 'words',
  erases: 'name',
  unknown: 'words',
  network: 'nothing',
  fetches: 'nothing',
  sends: 'name',
  uploads: 'name',
  runs: 'name',
  'runs-shell': 'name',
  'runs-each': 'name',
  'runs-file': 'name',
  'runs-input': 'nothing',
  'runs-tasks': 'path',
  'runs-code': 'name',
  'runs-hooks': 'nothing',
  loads: 'words',
  'loads-here': 'words',
  'uses-git-settings': 'nothing',
  'runs-sql': 'name',
  'may-run': 'name',
  'judged-by': 'name',
  asks: 'nothing',
  conditional: 'nothing',
  background: 'nothing',
  'prints-secrets': 'nothing',
  'prints-word': 'nothing',
  'prints-nothing': 'nothing',
  'shows-environment': 'nothing',
  'shows-names': 'nothing',
  'shows-content': 'nothing',
  'reaches-further': 'nothing',
  'needs-screen': 'nothing',
  'needs-keyboard': 'nothing',
  'needs-root': 'nothing',
  'needs-shell': 'words',
  'takes-input': 'nothing',
  enters: 'name',
  'names-branch': 'name',
  'names-task': 'name',
  'not-in-zsh': 'nothing',
  'not-in-fish': 'nothing',
  guarded: 'nothing',
  configures: 'nothing',
  launches: 'nothing',
  repeats: 'nothing',
  varies: 'nothing',
  fails: 'nothing',
  misleads: 'words',
  nothing: 'nothing',
  code: 'words',
} as const;
export type ActionVerb = keyof typeof ACTION_VERBS;

export const FIX_CAUSES = ['is-folder', 'has-no-folder'] as const;
export const PATH_MODIFIERS: readonly string[] = names('recursively partly losslessly through-links');
/** Names that every entry has: all the arguments, and the words of the subcommand as one value. */
export const GIVEN_NAMES: readonly string[] = names('ARGUMENTS SUBCOMMAND');

export interface Action {
  verb: ActionVerb;
  words: string[];
}

/** It holds if any of `subjects` (options or names) is given, with a value that matches if there is a pattern. */
export interface Term {
  subjects: string[];
  pattern?: RegExp | undefined;
  negated: boolean;
}

export interface Rule {
  /** `does` and `when` give way to the first rule that says `instead`. `always` and an option's own actions do not. */
  kind: 'usual' | 'always' | 'option';
  instead: boolean;
  terms: Term[];
  actions: Action[];
}

export interface Option {
  spellings: string[];
  /** For a family of options, such as find's -newerXY. */
  pattern?: RegExp | undefined;
  /** The names of its values. */
  values: string[];
  /** `attached`: only in the same word. `list`: up to the next option. `command`: up to a semicolon. */
  takes: 'nothing' | 'next' | 'attached' | 'list' | 'command' | 'itself';
  /** No options follow it, as none follow python's -c. */
  isLast?: boolean;
  /** Set if only that flavour has it in this form. */
  flavour?: Flavour | undefined;
}

interface Usage {
  /** The operands' names. One may end in `...`, and takes as many as the others leave. */
  slots: string[];
  terms: Term[];
}

/** How a program, or one of its subcommands, is called in one flavour. */
export interface Form {
  options: Map<string, Option>;
  families: Option[];
  styles: Set<Style>;
  usages: Usage[];
  rules: Rule[];
  /** The man pages to look in, where they are not named after the program. */
  manuals: string[];
  /** The `means` lines, which are read only to explain a command. */
  meanings: EntryLine[];
}

export interface Subcommand {
  /** The ways to spell it. Each is a list of words, and each word a list of alternatives that may hold `*`. */
  phrases: string[][][];
  form(flavour: Flavour): Form;
}

export interface Entry {
  name: string;
  traits: Set<Trait>;
  package?: string;
  /** Words that may stand before a subcommand, as `compute instances` does in gcloud. */
  groups: Set<string>;
  subcommands: Subcommand[];
  examples: string[];
  /** The option that the program lacked, if it failed on a file for that cause. */
  fixes: { option: string; cause: (typeof FIX_CAUSES)[number] }[];
  hasFlavours: boolean;
  form(flavour: Flavour): Form;
}

export interface EntryLine {
  text: string;
  /** The file and the line number. */
  place: string;
}

/** A mistake in the text of an entry. */
export class EntryFault extends Error {
  constructor({ place }: EntryLine, problem: string) {
    super(`${place}: ${problem}.`);
  }
}
