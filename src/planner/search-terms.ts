// A request or a recipe as the terms that retrieval compares.
import { names } from '../core/words.ts';
import type { Kind, Particular, Reading } from './particulars.ts';

/** The term of a sentence that orders no change. */
export const ASKS = '?';

const FILLER = new Set(
  names(`the a an of in on to for from at am is are was were it its my me i im we our this that these those here there and or
    do does did have has had please pls can could you be been under inside within s list show display print output give
    tell what whats which see view get find locate look check any anything all every just only with as into so up some
    them they thing stuff want need got called named now currently one yet still already really actually entire whole regular`),
);
/** Words that people use for the same thing. The first of each row stands for the rest. */
const SYNONYMS = [
  'folder directory dir subfolder subdirectory subdir',
  'delete remove erase rid trash drop rm clean purge nuke toss bin ditch junk wipe',
  'largest biggest heaviest',
  'larger bigger over above exceeding greater',
  'smaller below less',
  'create make generate',
  'count many number',
  'modified changed edited updated touched',
  'newest latest recent recently',
  'extract unpack unzip untar decompress uncompress gunzip',
  'compress archive pack bundle',
  'containing contain mention',
  'word string text',
  'total sum',
  'replace swap substitute',
  'size big large space usage',
  'image picture photo pic',
  'switch checkout',
  'permission mode',
  'recursively recursive everywhere anywhere tree',
  'not arent isnt havent hasnt dont doesnt didnt without',
  'skip ignoring exclude except',
  'combine concatenate join',
  'highest max maximum',
  'lowest min minimum',
  'average avg mean',
  'unique distinct different',
  'duplicate dupe',
  'mb m meg megabyte',
  'kb k kilobyte',
  'gb g gig gigabyte',
  'repo repository',
  'symlink symbolic',
];
const ORDERS = `delete move rename copy create add append put replace change set compress zip tar gzip extract commit stage
  unstage stash unstash pop tag merge switch go save write combine discard revert restore undo reset fix convert chmod
  clear truncate strip dedupe install uninstall stop kill start restart run push pull bump turn enable disable touch
  backup back throw bring ignore untrack link reword amend split alphabetize update take`;

/** What a file is, where that decides the command. */
const FILE_CLASS = /\.(zip|tar|gz|json|csv|pdf|log)$/;
const KIND_WEIGHTS: Record<Kind, number> = {
  file: 3,
  type: 3,
  glob: 4,
  ref: 3,
  column: 3,
  key: 3,
  number: 2.5,
  folder: 2,
  text: 2,
};

const stem = (word: string): string =>
  word
    .replace(/ies$/, 'y')
    .replace(/(?<=\w[^s])s$/, '')
    .replace(/(?<=\w{3})(ing|ed|e)$/, '');
const STANDS_FOR = new Map(SYNONYMS.flatMap((row) => names(row).map((word) => [word, names(row)[0] ?? word] as const)));
const termOf = (word: string): string => stem(STANDS_FOR.get(word) ?? STANDS_FOR.get(word.replace(/s$/, '')) ?? word);
const ORDER_TERMS = new Set(names(ORDERS).map(termOf));
const IS_QUESTION = /^(what|which|who|when|where|why|how|is|are|do|does|did|any)s?$/;

const spelledOut = (word: string): string =>
  word.toLowerCase().replaceAll("'", '').replace(/^>$/, 'larger').replace(/^<$/, 'smaller');

/** The request with each run of words that a recipe has no use for as a text: what to search for, or to write. */
export function withTexts(request: Reading, isUsed: (term: string) => boolean): Reading {
  const reading: Reading = [];
  let run: Particular | undefined;
  for (const part of request) {
    const word = typeof part === 'string' ? part.toLowerCase().replaceAll("'", '') : '';
    const isSpare =
      /^[\w.@-]*\w$/.test(word) &&
      !FILLER.has(word) &&
      !IS_QUESTION.test(word) &&
      !isUsed(termOf(word)) &&
      !isUsed(`${termOf(word)}!`);
    if (isSpare && run) run.value += ` ${part}`;
    else {
      run = isSpare ? { kind: 'text', value: String(part) } : undefined;
      reading.push(run ?? part);
    }
  }
  return reading;
}

/** For the terms whose weight does not follow from how rare they are. */
export function fixedWeight(term: string): number | undefined {
  const [kind, place] = term.split(' ');
  return place ? KIND_WEIGHTS[kind as Kind] : term.endsWith('!') ? 4.5 : term === ASKS ? 1 : undefined;
}

/** Particular names and numbers would mislead a search, so only their kind is kept, and how many there are of it. */
export function searchTerms(reading: Reading): string[] {
  const terms: string[] = [];
  const addKind = (kind: Kind): void => {
    terms.push(`${kind} ${1 + terms.filter((term) => term.startsWith(`${kind} `)).length}`);
  };
  let mayOrder = !IS_QUESTION.test(String(reading[0]).toLowerCase().replace("'", ''));
  for (const part of reading) {
    const words = typeof part === 'string' ? (spelledOut(part).match(/\p{L}+/gu) ?? []) : [];
    for (const word of words.filter((other) => !FILLER.has(other))) {
      const term = termOf(word);
      const isOrder: boolean = word === 'place' || (mayOrder && ORDER_TERMS.has(term) && !/(ed|[^s]s)$/.test(word));
      terms.push(isOrder ? `${term}!` : term);
      mayOrder &&= isOrder;
    }
    // An order stands first, or after an "and".
    if (/^(and|then|please|recursively)$/i.test(String(part)) && !IS_QUESTION.test(String(reading[0]))) mayOrder = true;
    if (typeof part === 'string') continue;
    addKind(part.kind);
    const name = part.value.toLowerCase().replace(/\.tar\.\w+$|\.tgz$/, '.tar');
    if (part.kind === 'file') terms.push(...(FILE_CLASS.exec(name)?.slice(0, 1) ?? []));
  }
  return [...new Set(terms.some((term) => term.endsWith('!')) ? terms : [...terms, ASKS])];
}
