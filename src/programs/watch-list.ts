// The words that make a shell hand a typed line to Drift, as the entries give them.
import { names } from '../core/words.ts';
import type { Action, Entry, Form, Rule, Term } from './entry.ts';

/**
 * By a program's name, or that and the first word of a subcommand: globs, one of which a later word must match.
 * `ALWAYS` needs no later word.
 */
export type WatchList = Record<string, string[]>;

export const ALWAYS = '*';
/** Marks a program whose subcommands are listed. */
export const BY_SUBCOMMAND = '+';

const CHANGING = names('writes outputs edits alters moves deletes writes-in erases guarded');
/** The code that changes files however it is called. Where only an option does, the entry says `guarded`. */
const CHANGING_CODE = names(`bucketTransfer compress copy dd decompress gitClean gitTree move permissions remove rsync
  scp tee unzip wget zip`);

function changesFiles({ verb, words: [target = ''] }: Action, isEditor: boolean): boolean {
  if (verb === 'code') return CHANGING_CODE.includes(target);
  if (verb === 'destroys') return target === 'files';
  // An editor has an undo of its own, and a fixed path is the program's own log or settings.
  return verb === 'edits' ? !isEditor && /^[A-Z_]+$/.test(target) : CHANGING.includes(verb);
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

function globsFor(spelling: string, { styles }: Form): string[] {
  if (!/^-[\w-]+$/.test(spelling)) return [ALWAYS];
  const isBundled = spelling.length === 2 && !styles.has('whole-words');
  return [`${spelling}*`, ...(isBundled ? [`-[A-Za-z0-9]*${spelling[1]}*`] : [])];
}

function signsOf(form: Form): string[] {
  const isEditor = form.rules.some(({ actions }) => actions.some(({ verb }) => verb === 'needs-screen'));
  const signs = ({ terms }: Rule): string[] =>
    terms
      .map((term) => spellingsFor(term, form))
      .find(Boolean)
      ?.flatMap((spelling) => globsFor(spelling, form)) ?? [ALWAYS];
  return form.rules.filter(({ actions }) => actions.some((action) => changesFiles(action, isEditor))).flatMap(signs);
}

export function addSigns(list: WatchList, key: string, signs: readonly string[]): void {
  const all = [...new Set([...(Object.hasOwn(list, key) ? (list[key] ?? []) : []), ...signs])];
  if (all.length > 0) list[key] = all.includes(ALWAYS) ? [ALWAYS] : all;
}

/** `subcommands` narrows the work to those with one of these words. */
export function watchListOf(program: string, entry: Entry, subcommands?: readonly string[]): WatchList {
  const list: WatchList = {};
  for (const flavour of entry.hasFlavours ? (['GNU', 'BSD'] as const) : (['GNU'] as const)) {
    addSigns(list, program, signsOf(entry.form(flavour)));
    for (const { phrases, form } of entry.subcommands) {
      for (const [firsts = [], ...rest] of phrases)
        for (const first of firsts.filter((word) => subcommands?.includes(word) ?? !word.includes('*'))) {
          const signs = signsOf(form(flavour));
          addSigns(list, `${program} ${first}`, signs.includes(ALWAYS) ? (rest.at(-1) ?? signs) : signs);
        }
    }
  }
  if (Object.keys(list).some((key) => key !== program)) addSigns(list, program, [BY_SUBCOMMAND]);
  return list;
}
