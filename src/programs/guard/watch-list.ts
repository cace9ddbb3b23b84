// The words that make a shell hand a typed line to Drift, as the entries give them.
import { names } from '../../core/words.ts';
import type { Action, Entry, Form, Rule, Term } from '../entry.ts';

/**
 * By a program's name, or that and the first word of a subcommand: globs, one of which a later word must match.
 * `ALWAYS` needs no later word.
 */
export type WatchList = Record<string, string[]>;

export const ALWAYS = '*';
/** Marks a program whose subcommands are listed. */
export const BY_SUBCOMMAND = '+';

const RUNNING = names(
  'unknown runs runs-shell runs-each runs-file runs-input runs-tasks runs-code runs-hooks may-run launches',
);
const RUNNING_CODE = names('evaluate parallel pythonModule runInShell shell source xargs');
const CHANGING = names('writes outputs edits alters moves deletes writes-in erases guarded');
/** The code that changes files however it is called. Where only an option does, the entry says `guarded`. */
const CHANGING_CODE = names(`bucketTransfer compress copy dd decompress gitClean gitTree move permissions remove rsync
  scp tee unzip wget zip`);

/** The words of a script in a little language that may write a file or run a command: sed's `w`, `W` and `e`. */
const SCRIPT_SIGNS: WatchList = {
  sed: names(`[wW]* e [gpiI][wWe] [0-9]*[0-9$/!][wWe]* [0-9$!][wWe]* /*/[wWe]* /*/![wWe]*
    *s/*/*/*[wWe]* s[#,:@%]*[#,:@%]*[#,:@%]*[wWe]* */[wWe] */[gpiI][wWe]`),
  awk: names('system getline sh bash'),
};

const isScreenRule = ({ actions }: Rule): boolean => actions.some(({ verb }) => verb === 'needs-screen');

function changesFiles({ verb, words: [target = ''] }: Action, { rules }: Form): boolean {
  if (verb === 'code') return CHANGING_CODE.includes(target);
  if (verb === 'destroys') return target === 'files';
  // An editor has an undo of its own, and a fixed path is the program's own log or settings.
  return verb === 'edits' ? !rules.some(isScreenRule) && /^[A-Z_]+$/.test(target) : CHANGING.includes(verb);
}

/** Undefined if the term can hold without any option. */
function spellingsFor({ subjects, negated }: Term, { options, usages }: Form): string[] | undefined {
  const isOperand = (name: string): boolean => usages.some(({ slots }) => slots.some((slot) => slot.startsWith(name)));
  const found = subjects.map((subject) =>
    [...options.values()].filter(({ spellings, values }) => spellings.includes(subject) || values.includes(subject)),
  );
  if (negated || subjects.some(isOperand) || found.some((some) => some.length === 0)) return undefined;
  return found.flat().flatMap(({ spellings }) => spellings);
}

/** The least of a long option that tells it from the others, as `--i` does for sed's `--in-place`. */
function shortestForm(spelling: string, { options }: Form): string {
  const others = [...options].filter(([, option]) => option !== options.get(spelling)).map(([name]) => name);
  for (let length = '--x'.length; length < spelling.length; length++) {
    const start = spelling.slice(0, length);
    if (!others.some((other) => other.startsWith(start))) return start;
  }
  return spelling;
}

function globsFor(spelling: string, form: Form): string[] {
  const { styles } = form;
  if (!/^-[\w-]+$/.test(spelling)) return [ALWAYS];
  if (spelling.startsWith('--') && styles.has('abbreviations')) return [`${shortestForm(spelling, form)}*`];
  const isBundled = spelling.length === 2 && !styles.has('whole-words');
  return [`${spelling}*`, ...(isBundled ? [`-[A-Za-z0-9]*${spelling[1]}*`] : [])];
}

type ActionTest = (action: Action, form: Form) => boolean;

function signsOf(form: Form, counts: ActionTest): string[] {
  const signs = ({ terms }: Rule): string[] =>
    terms
      .map((term) => spellingsFor(term, form))
      .find(Boolean)
      ?.flatMap((spelling) => globsFor(spelling, form)) ?? [ALWAYS];
  return form.rules.filter(({ actions }) => actions.some((action) => counts(action, form))).flatMap(signs);
}

export function addSigns(list: WatchList, key: string, signs: readonly string[]): void {
  const all = [...new Set([...(Object.hasOwn(list, key) ? (list[key] ?? []) : []), ...signs])];
  if (all.length > 0) list[key] = all.includes(ALWAYS) ? [ALWAYS] : all;
}

/** `subcommands` narrows the work to those with one of these words. */
export function watchListOf(program: string, entry: Entry, subcommands?: readonly string[]): WatchList {
  const list: WatchList = {};
  for (const flavour of entry.hasFlavours ? (['GNU', 'BSD'] as const) : (['GNU'] as const)) {
    addSigns(list, program, signsOf(entry.form(flavour), changesFiles));
    for (const {
      verb,
      words: [code = ''],
    } of entry.form(flavour).rules.flatMap(({ actions }) => actions))
      if (verb === 'code') addSigns(list, program, SCRIPT_SIGNS[code] ?? []);
    for (const { phrases, form } of entry.subcommands) {
      for (const [firsts = [], ...rest] of phrases)
        for (const first of firsts.filter((word) => subcommands?.includes(word) ?? !word.includes('*'))) {
          const signs = signsOf(form(flavour), changesFiles);
          addSigns(list, `${program} ${first}`, signs.includes(ALWAYS) ? (rest.at(-1) ?? signs) : signs);
        }
    }
  }
  if (Object.keys(list).some((key) => key !== program)) addSigns(list, program, [BY_SUBCOMMAND]);
  return list;
}

function runsCode({ verb, words: [target = ''] }: Action, { rules }: Form): boolean {
  if (verb === 'code') return RUNNING_CODE.includes(target);
  const isEditorOrPager = rules.some((rule) => rule.terms.length === 0 && isScreenRule(rule));
  // `watch` holds the screen too, but all that it does is to run a command.
  return RUNNING.includes(verb) && (!isEditorOrPager || (verb === 'runs-shell' && target === 'COMMAND'));
}

/** An option that takes a command needs no action to say that it runs it. */
function runningSigns(form: Form): string[] {
  const takingCommands = [...form.options.values()].filter(({ takes }) => takes === 'command');
  return [
    ...signsOf(form, runsCode),
    ...takingCommands.flatMap(({ spellings }) => spellings.flatMap((spelling) => globsFor(spelling, form))),
  ];
}

/**
 * The starts of this program's commands that run no code which Drift does not know: its name, or that and the first
 * word of a subcommand. `running` has the options with which they do after all.
 */
export function quietCommandsOf(program: string, entry: Entry): { quiet: string[]; running: WatchList } {
  const signs: WatchList = {};
  const starts = new Set<string>();
  const add = (start: string, form: Form): void => {
    starts.add(start);
    addSigns(signs, start, runningSigns(form));
  };
  if (entry.subcommands.length === 0) add(program, entry.form('GNU'));
  for (const { phrases, form } of entry.subcommands)
    for (const word of phrases.flatMap(([firsts = []]) => firsts)) add(`${program} ${word}`, form('GNU'));
  const running = Object.fromEntries(Object.entries(signs).filter(([, some]) => !some.includes(ALWAYS)));
  if (Object.keys(running).some((start) => start !== program)) addSigns(running, program, [BY_SUBCOMMAND]);
  return { quiet: [...starts].filter((start) => !signs[start]?.includes(ALWAYS)), running };
}
