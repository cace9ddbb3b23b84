// The names and numbers in a request or a recipe, apart from the words that say what to do.
import { resolve } from 'node:path';
import type { Context } from '../context/context.ts';
import { terms } from '../context/relevance.ts';
import { names } from '../core/words.ts';
import { exists, isDirectory } from '../effects/locate.ts';
import type { Recipe } from './recipes.ts';

export type Kind = 'file' | 'folder' | 'type' | 'glob' | 'number' | 'text' | 'ref' | 'column' | 'key';

export interface Particular {
  kind: Kind;
  value: string;
}

/** A sentence as plain words and particulars, in their order. */
export type Reading = (string | Particular)[];

/** Text in quotes, which is the user's to the letter. */
export const IN_QUOTES = /(?<=^|\s)(["'`])(.+?)\1(?=$|[\s.,?])/g;
const WORD = new RegExp(`${IN_QUOTES.source}|\\S+`, 'g');
export const NUMBER_WORDS: readonly string[] = names(
  'zero one two three four five six seven eight nine ten eleven twelve',
);
const FILE_NAME = /^(?!\d+\.\d)[\w~./+-]*\w\.[a-z]\w{0,7}$|^\.\w[\w.]{4,}$|^\.env$|^(Make|Docker)file$/i;
const TYPE = /^\*?\.([a-z]\w{0,3})$/i;
/** A name from a program, which no sentence has as a word. */
export const IDENTIFIER =
  /^[\w.]*([a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*$|^(?!JSON|HEAD|HTML|CRLF|YAML|UUID|ASCII)[A-Z]{4,}$/;
const COMMON_TYPES =
  /^(txt|text|log|csv|json|xml|ya?ml|md|pdf|html|css|js|ts|py|php|java|go|c|sh|sql|jpg|png|mp[34]|zip)$/i;
const MEANS_HERE = /\b(in|under|from) (the|my) current (working )?(dir|directory|folder)\b/i;
const VERSION = /^v\d+(\.\d+)+$/;
/** Words of awk, jq and git that a request shares with its command because they mean the same. */
const KEYWORDS =
  /^(print|length|keys|add|sum|select|unique|reverse|count|min|max|line|next|true|false|not|in|for|do|done|if|and|or|a|to|from|the|of|is|it|no|yes|empty|exists?|identical|different|same|lines|sorted|valid|ago|days?|weeks?|hours?|minutes?|seconds|month|yesterday|today|now|head|origin|added|removed|ahead|behind|short|date|name|s|t|i)$/i;

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
/** Where `value` stands by itself in a command or a request. */
export const standing = ({ kind, value }: Particular): RegExp => {
  const [before, after] = {
    number: [String.raw`(?<![\w$.{]|-f|-k)`, String.raw`(?![\d>])`],
    column: [String.raw`(?<=\$|-f|-k|-k\d,|-f\d,|column )`, String.raw`(?!\d)`],
    type: [String.raw`(?<![a-z\d])`, String.raw`(?=s?\b)`],
  }[kind as string] ?? [String.raw`(?<![\w-])`, String.raw`(?![\w-])`];
  return new RegExp(before + escaped(value) + after, 'g');
};

function wordsIn(sentence: string): { word: string; quoted: boolean }[] {
  return [...sentence.matchAll(WORD)].map(([whole, , inner]) => ({
    word: inner ?? whole.replace(/^\(|[,?:)]+$|(?<=\w)\.$|'s$/g, ''),
    quoted: inner !== undefined,
  }));
}

function kindInCommand(word: string, command: string): Kind | undefined {
  const at = command.includes(word) ? command.search(standing({ kind: 'text', value: word })) : -1;
  const before = command.slice(0, Math.max(at, 0));
  const isProgram = /(^|[|;&(]|\b(do|sudo|xargs|-exec|-m))\s*((git|npm|npx|docker|kubectl|cargo|go|pip) ([a-z]+ )??)?$/;
  if (at < 0 || KEYWORDS.test(word) || (isProgram.test(before) && !/git \w+ $/.test(before))) return undefined;
  if (/^jq\b.*\.$|^sed .*[/(]"$/.test(before)) return 'key';
  if (/[\w*]\.$/.test(before) && !FILE_NAME.test(word)) return undefined;
  if (/^git (switch|merge|rebase|branch|log|diff)\b[^"']*$/.test(before)) return FILE_NAME.test(word) ? 'file' : 'ref';
  const inQuotes = /['"][^'"]+$|(grep|name|-m|--author=|--grep=|echo|printf)\b[^'"]*['"]$/.test(
    before.replace(/'[^']*'|"[^"]*"/g, '_ '),
  );
  if (FILE_NAME.test(word)) return 'file';
  if (inQuotes && !before.endsWith('$HOME/')) return 'text';
  return /\b(find|du|ls|mkdir|tar|zip|unzip|cp|mv|rm|rmdir|grep|diff|chmod|cd)\b/.test(before) ? 'folder' : 'text';
}

/** A recipe's particulars are the words of its request that its command repeats. */
export function readRecipe({ request, command }: Recipe): Reading {
  return wordsIn(request).flatMap(({ word, quoted }, index, all): Reading => {
    const [, digits, unit = ''] = /^(\d+)([a-z]{0,2})$/i.exec(word) ?? [];
    if (digits === '0') return ['zero'];
    if (digits) return [{ kind: all[index - 1]?.word === 'column' ? 'column' : 'number', value: digits }, unit];
    const type = TYPE.exec(word)?.[1] ?? word.replace(/(?<=\w\w[^sj])s$/, '');
    if (command.includes(`*.${type}`) || command.includes(`}.${type}"`)) return [{ kind: 'type', value: type }];
    if (word.includes('*')) return [{ kind: 'glob', value: word }];
    if (VERSION.test(word)) return [{ kind: 'ref', value: word }];
    const kind = kindInCommand(word, command);
    return [kind ? { kind: quoted && kind !== 'file' ? 'text' : kind, value: word } : word];
  });
}

function spelledOut(word: string, quoted: boolean, { cwd }: Context): Particular | undefined {
  const type = TYPE.exec(word)?.[1];
  if (type && word !== '.env' && word !== '.git') return { kind: 'type', value: type };
  if (word.includes('*')) return { kind: 'glob', value: word };
  if (VERSION.test(word)) return { kind: 'ref', value: word };
  const isFolder = /^[\w~./-]+$/.test(word) && /\/|^~/.test(word) && isDirectory(resolve(cwd, word));
  if (!isFolder && FILE_NAME.test(word)) return { kind: 'file', value: word };
  if (/^(~|\.{0,2})\/[\w./-]*$/.test(word) || isFolder)
    return { kind: isFolder || !exists(word) ? 'folder' : 'file', value: word };
  return quoted ? { kind: 'text', value: word } : undefined;
}

const AGE =
  /(?<=\b(?:(?:older|newer) than|(?:modified|changed|edited|created) in the (?:last|past)) )(\w+) (week|month)s?(?![\w'-]| and a half)/;

/** `find` counts an age in days, and a small model cannot convert. */
export function inDays(request: string): string {
  return request.replace(new RegExp(`${IN_QUOTES.source}|${AGE.source}`, 'g'), (said, quote, _inner, amount, unit) => {
    const times = quote ? 0 : amount === 'a' ? 1 : Number(amount) || NUMBER_WORDS.indexOf(amount);
    return times > 0 ? `${Math.round(times * (unit === 'week' ? 7 : 365 / 12))} days` : said;
  });
}

export function readRequest(request: string, context: Context): Reading {
  const said = new Set<unknown>();
  const once = (thing: unknown, particular: Particular): Reading => {
    const isNew = !said.has(thing);
    said.add(thing);
    return isNew ? [particular] : [];
  };
  const words = wordsIn(inDays(request).replace(MEANS_HERE, 'here'));
  const reading = words.flatMap(({ word, quoted }, index, all): Reading => {
    const own = terms(word);
    const [, digits, unit = ''] = /^(\d+)([kmg]?b?)$/i.exec(word) ?? [];
    const before = all[index - 1]?.word ?? '';
    if (
      /^(called|named|branch)$/.test(before) &&
      /\b(new|create|start|make)\b.*\bbranch\b/.test(request) &&
      !/^(called|named|for)$/.test(word)
    )
      return [{ kind: 'ref', value: word }];
    if (context.git?.allBranches.includes(word)) return once(word, { kind: 'ref', value: word });
    const [branch] = /branch|merge|switch|check ?out/.test(request) ? (context.git?.branches ?? []) : [];
    if (branch && own.some((term) => terms(branch).includes(term))) return once(branch, { kind: 'ref', value: branch });
    if (/^(called|named)$/.test(before) && !FILE_NAME.test(word) && /\b(folder|dir|directory)\b/.test(request))
      return [{ kind: 'folder', value: word }];
    const mention = context.mentions.find(
      ({ terms: its }) => own.length > 0 && own.every((term) => its.includes(term)),
    );
    const spelled = spelledOut(word, quoted, context);
    if (spelled && !(mention && spelled.kind === 'file')) return [spelled];
    // "The pdf files in pdfs" has one term for a type and for a folder.
    const isPlace = /^(in|under|inside|from)$/.test(before === 'the' ? (all[index - 2]?.word ?? '') : before);
    if (mention?.isType && isPlace && context.paths.includes(`${word}/`) && all[index + 1]?.word !== 'files')
      return [{ kind: 'folder', value: word }];
    if (mention) {
      const [glob, path = ''] = [mention.globs?.[0], mention.paths[0]];
      if (mention.isType && mention.globs?.length !== 1) return [word];
      if (glob)
        return once(mention, mention.isType ? { kind: 'type', value: glob.slice(2) } : { kind: 'glob', value: glob });
      return once(mention, { kind: path.endsWith('/') ? 'folder' : 'file', value: path.replace(/\/$/, '') });
    }
    if (all[index + 1]?.word === 'files' && COMMON_TYPES.test(word))
      return [{ kind: 'type', value: word.toLowerCase().replace('text', 'txt') }];
    const field = context.fields.find(({ name }) => own.length > 0 && own.every((term) => terms(name).includes(term)));
    if (field)
      return once(
        field,
        field.column ? { kind: 'column', value: `${field.column}` } : { kind: 'key', value: field.name },
      );
    if (digits === '0') return ['zero'];
    if (digits) return [{ kind: before === 'column' ? 'column' : 'number', value: digits }, unit];
    if (NUMBER_WORDS.indexOf(word) > 1) return [{ kind: 'number', value: String(NUMBER_WORDS.indexOf(word)) }];
    return [IDENTIFIER.test(word) ? { kind: 'text', value: word } : word];
  });
  const implied = context.mentions.filter(({ terms: its }) => its.length === 0);
  return [...reading, ...implied.map(({ paths: [value = ''] }): Particular => ({ kind: 'file', value }))];
}

export const particularsOf = (reading: Reading): Particular[] => reading.filter((part) => typeof part !== 'string');
