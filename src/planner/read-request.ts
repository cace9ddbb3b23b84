// A request that only asks to see something never gets a command that changes something.
// A model cannot be the judge of its own answer, so this goes by the request's words, and says no where they leave doubt.
import { type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import { exists } from '../effects/files/locate.ts';

// Latin letters are enough here, and \p{L} would take a millisecond to compile for each pattern.
const anyOf = (words: string): string =>
  `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})(?![a-z\\u00c0-\\u024f-])`;

const POLITENESS = new RegExp(
  `^(?:${anyOf('please pls hey ok okay so just now also can_you could_you i_want_to')},? )+`,
  'i',
);
const ASKS_TO_SEE = anyOf(`what whats what's which who who's whose where wheres where's when why
  how_many how_much how_big how_large how_long how_old how_often is are was were does did do_i have_i has any
  show list display count find search locate look_for look_at look_up see view tell_me print compare check_if check_whether`);
/** For these languages no verbs are known, so a request with a second clause is left alone. */
const ASKS_TO_SEE_ABROAD = anyOf(`qué cuál cuáles cuántos cuántas cuánto dónde quién muestra muéstrame
  quel quels quelle quelles combien où montre affiche welche welcher welches wie_viele wie_groß wo wer zeig zeige
  qual quais quantos quantas onde quem mostre mostra quali quanti dove`);
const SECOND_CLAUSE_ABROAD = new RegExp(`[,;]|[?.] | ${anyOf('y et und e puis dann luego depois poi')}`, 'i');

const CHANGES =
  anyOf(`add append apply archive back_up backup bring build bump change chmod chown clean clear close commit compress
  concatenate convert copy create cut dedupe delete discard download drop dump edit empty erase export extract fix flatten format free
  gather get_rid gzip insert install join kill link lock make mark merge mirror move nuke output overwrite pack pipe prepend prune
  pull purge push put quit redirect remove rename reset resize restart restore revert rm run save send set shred shrink split stage
  start stash stop store strip swap switch sync tag tar terminate throw tidy touch trash trim truncate turn undo uninstall unpack
  unstage unzip update upgrade wipe write zip replace give collect combine substitute toss ditch`);
const JOINS = anyOf('and then to but or so also please just now if_so');
const THEN_CHANGES = new RegExp(`(?:[,;:&(]|[?.!-] |\\n| ${JOINS}) *(?:\\w+ly |${JOINS} )*${CHANGES}`, 'i');
/** A command is the answer to these, whatever it does. */
const ASKS_FOR_A_COMMAND =
  /\bhow (to|do|can|would|should|i)\b|\b(what|which|the|a) (command|way|syntax)\b|\b(and|then) \w+ (it|them|those|these)\b/i;

/** Scores from request-score.ts. docs/measurements.md says how often each is wrong. */
const [SURE_SCORE, LIKELY_SCORE] = [3, 2];

/** Undefined if the request may well ask for a change. A first word such as "what" settles it, and otherwise its score does. */
export function asksToSee(request: string, score: number): 'surely' | 'likely' | undefined {
  const text = request
    .trim()
    .replace(/^\u00bf/, '')
    .replace(POLITENESS, '');
  if (new RegExp(`^${ASKS_TO_SEE_ABROAD}`, 'i').test(text))
    return SECOND_CLAUSE_ABROAD.test(text) ? undefined : 'surely';
  if (THEN_CHANGES.test(text) || ASKS_FOR_A_COMMAND.test(text)) return undefined;
  if (new RegExp(`^${ASKS_TO_SEE}`, 'i').test(text)) return 'surely';
  // One word is too little to go by.
  if (!text.includes(' ')) return undefined;
  if (score >= SURE_SCORE) return 'surely';
  return score >= LIKELY_SCORE ? 'likely' : undefined;
}

/** Whether it is sure to change something that the request has not named as the place for its output. */
export function changesSomething({ files, programs, consequences, complete }: Effects, request: string): boolean {
  const isOutput = ({ shown, path, action }: FileEffect): boolean => {
    const follows = (...words: string[]): boolean => words.some((word) => request.includes(word + shown));
    if (shown.startsWith('/dev/')) return true;
    if (path === undefined) return false;
    if (!exists(path)) return follows(' to ', ' in ', ' into ', '> ') || shown.startsWith('/tmp/');
    // "In a.txt" and "to a.txt" are also how a request names what it wants to see.
    const isInput = action === 'edit' || files.some((other) => other.action === 'read' && other.path === path);
    return follows(' into ', '> ') && !isInput;
  };
  // To see what is new on a remote, git has to fetch it.
  const fetches = programs.some(({ program, args }) => program === 'git' && args[0] === 'fetch');
  const counts = (file: FileEffect): boolean => {
    if (!isChange(file) || file.supposing || (fetches && file.path?.endsWith('/.git'))) return false;
    if (/^(delete|move|alter)$/.test(file.action) || file.manner === 'replaces') return true;
    // The checker reads no SQL, so a write to a database's file is only its worst reading of a query.
    return !isOutput(file) && !/^(sqlite3|duckdb)$/.test(file.program);
  };
  return (
    files.some(counts) ||
    consequences.some(
      ({ severity, realm, rule }) =>
        severity !== 'changes' ||
        !(
          /^(sudo|open|xdg-open)$/.test(rule) ||
          (!complete && realm !== 'packages') ||
          /^(shell|network|database)$/.test(realm)
        ),
    )
  );
}
