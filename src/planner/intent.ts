// Whether a command does the kind of thing that the request asks for.
import { type FileAction, isChange } from '../effects/effects.ts';
import { isBuiltin } from '../effects/rules.ts';
import type { Doubt, Suspect } from './doubts.ts';
import { IN_QUOTES } from './particulars.ts';

const ASKS =
  /^(what|which|who|when|where|why|how (many|much|big|long|large|old)|is|are|do (i|we|you|they|any)|does|did|any|list|show|display|print|count|find|search|look|tell|check|compare|calculate|compute)(s|'s)?\b/i;
const CHANGE_VERBS =
  'delete|remove|erase|get rid|trash|clean|move|rename|copy|create|make|add|append|put|replace|change|set|compress|zip|unzip|archive|extract|unpack|commit|stage|stash|tag|merge|switch|back ?up|unstage|revert|discard|decompress|gzip|gunzip|untar|bump|enable|disable|dedupe';
const ORDERS = new RegExp(
  `^(please |recursively )?(${CHANGE_VERBS.replace('|extract', '').replace('add|', 'add(?! up)|')})\\b`,
  'i',
);
const MENTIONS_CHANGE = new RegExp(
  `\\b(${CHANGE_VERBS}|save|saving|write|store|redirect|kill|stop|update|install|fix|run|convert|sort|into|to (a |the )?(file|\\S+\\.\\w+))\\b`,
  'i',
);

const ALLOWS_LOSS =
  /\b(delet|remov|rm\b|eras|rid\b|trash|clean|clear|wip|purg|prun|drop|nuk|toss|bin\b|ditch|junk|discard|lose|changes|throw|reset|restor|(undo|revert)(?! (my|the) (\w+ )?commit)|overwrit|replac|empty|truncat|forc|kill|stop|uninstall|shred|keep|dedupe|need)/i;
const DEEDS: [verb: RegExp, shows: FileAction[], name: string][] = [
  [/^(delete|remove|erase|get rid of|trash)\b/i, ['delete', 'edit'], 'removes'],
  // A name in a program is renamed by an edit, and a file never is.
  [/^(move|rename) ((?!in |across )\S+ ){0,3}(files|folders)\b/i, ['move'], 'moves or renames'],
  [/^(move|rename)\b/i, ['move', 'edit'], 'moves or renames'],
];

/** How a request narrows what it is about, and what a command that does so has in it, in one way or another. */
const CONDITIONS: [said: RegExp, shown: RegExp][] = [
  [
    /\b((older|newer) than \w+|(modified|changed|created|edited) (this|last|in the (last|past)( \w+)?)) (minute|hour|day|week|month|year)s?\b|\b(modified|changed|created|edited) (today|yesterday)\b/i,
    /-([acmB](time|min)|[ac]?newer|[no]t\b|since|until|after|before|changed|(max-|min-)?age\b)|\b(date|stat|git)\b|%T|until=/,
  ],
  [
    /\b((bigger|larger|smaller) than|over|under) \d+ ?([kmg]i?b?|bytes|megs|gigs)\b/i,
    /size|\b(du|stat|wc|awk)\b|%[sk]|\d[kmg]b?\b/i,
  ],
];

/** Leaving a condition out makes a command reach more than was asked for. */
export function droppedConditions({ said, command, effects }: Suspect): Doubt[] {
  return CONDITIONS.flatMap(([condition, shown]) => {
    const [words] = effects.complete && !shown.test(command) ? (condition.exec(said.replace(IN_QUOTES, '')) ?? []) : [];
    return words ? [{ text: `The request says "${words}", and the command has no such condition.`, weight: 4 }] : [];
  });
}

export function wrongIntent({ said, verdict, effects }: Suspect): Doubt[] {
  const changes = effects.files.some(isChange) || effects.consequences.some(({ rule }) => rule !== 'sudo');
  if (changes && ASKS.test(said) && !MENTIONS_CHANGE.test(said))
    return [{ text: 'The request only asks, and the command changes something.', weight: 5 }];
  const onlyMoves = effects.programs.every(({ program }) => isBuiltin(program) && program !== 'echo');
  return verdict.readOnly &&
    !onlyMoves &&
    (ORDERS.test(said) || /\bin[ -]place\b/.test(said)) &&
    !/\b(print|show|display|list|output|table|count)\b/i.test(said)
    ? [{ text: 'The request asks for a change, and the command only reads.', weight: 2 }]
    : [];
}

export function tooWide({ effects, said, world }: Suspect): Doubt[] {
  const isWide =
    world.cwd !== '/' && effects.files.some(({ path, tree, elsewhere }) => path === '/' && tree && !elsewhere);
  return isWide && !/(^|[\s"'`])\/(\W|$)|\b(whole|entire|system|machine|computer|disk|drive|root)\b/i.test(said)
    ? [{ text: 'It goes through the whole file system, and the request does not ask for that.', weight: 5 }]
    : [];
}

/** Mistakes that only a small model makes. A large one is more often right than these rules are. */
export function otherDeed({ said, verdict, effects }: Suspect): Doubt[] {
  const loses =
    effects.files.some(({ action, lossless }) => action === 'delete' && !lossless) ||
    effects.consequences.some(({ severity, realm }) => severity === 'destroys' && realm === 'files');
  if (loses && verdict.risk === 'high' && !ALLOWS_LOSS.test(said))
    return [{ text: 'It can lose data, and the request does not seem to ask for that.', weight: 5 }];
  const [, shows, name] = DEEDS.find(([verb]) => verb.test(said)) ?? [];
  const changes = effects.files.filter(isChange);
  const isPlain = effects.complete && effects.consequences.length === 0 && changes.length > 0;
  const isAboutText = /\b(lines?|rows?|columns?|words?|characters?|spaces|from)\b/i.test(said);
  return shows && isPlain && !isAboutText && !changes.some(({ action }) => shows.includes(action))
    ? [{ text: `The command ${name} nothing.`, weight: 2 }]
    : [];
}
