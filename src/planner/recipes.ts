// Request and command pairs, shown to the model as examples. They are never an answer by themselves.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../config/home.ts';
import type { MachineFacts } from '../context/machine.ts';
import { orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { names } from '../core/words.ts';
import { findProgram } from '../runner/probe.ts';

export interface Recipe {
  request: string;
  command: string;
}

const BM25 = { saturation: 1.2, lengthWeight: 0.6 };
const FILLER = new Set(
  names(
    'the a an of in on to for from at is are it its my me i this that these those here there and do does did have has please can you be under inside within s',
  ),
);
/** Words that people use for the same thing. The first of each row stands for the rest. */
const SYNONYMS = [
  'folder directory dir subfolder subdirectory subdir',
  'list show display print output give tell what whats which see view get',
  'find search locate look where',
  'delete remove erase rid trash drop rm clean purge',
  'largest biggest heaviest',
  'larger bigger over above exceeding greater',
  'smaller below less',
  'create make generate',
  'count many',
  'modified changed edited updated touched',
  'newest latest recent recently',
  'extract unpack unzip untar decompress uncompress',
  'containing contain mention mentioning',
  'total sum',
  'replace swap substitute',
  'size big space usage',
  'image picture photo pic',
  'switch checkout',
  'permission mode',
  'recursively recursive everywhere',
];
const STANDS_FOR = new Map(SYNONYMS.flatMap((row) => names(row).map((word) => [word, names(row)[0] ?? word] as const)));

/** Particular names and numbers would mislead a search, so only their kind is kept. */
function searchTerms(text: string): string[] {
  const masked = text
    .replace(/(?<=^|\s)(["'`]).+?\1(?=$|[\s.,])/g, ' sometext ')
    .replace(
      /(?<=^|\s)[\w~./-]+\.([a-z]\w{0,3})(?=$|[\s,]|\.(\s|$))/gi,
      (_, extension) => ` somefile ${/^(zip|gz|tgz|tar|json|csv|tsv|pdf|sh|log)$/.test(extension) ? extension : ''} `,
    )
    .replace(/\S*\/\S*/g, ' ')
    .replace(/\d+|\b(two|three|four|five|six|seven|eight|nine|ten)\b/gi, ' somenumber ');
  const words = (masked.toLowerCase().match(/[a-z]+/g) ?? []).filter((word) => !FILLER.has(word));
  const singular = (word: string): string => word.replace(/ies$/, 'y').replace(/(?<=\w\w[^s])s$/, '');
  return words.map((word) =>
    (STANDS_FOR.get(word) ?? STANDS_FOR.get(singular(word)) ?? singular(word)).replace(/(?<=\w{3})(ing|ed|e)$/, ''),
  );
}

/** Each line is REQUEST, COMMAND and, where BSD's tools differ, their form or "-" for none; with tabs between. */
export function recipesIn(folder: string, tools: MachineFacts['tools']): Recipe[] {
  const files = (orUndefined(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith('.tsv')).sort();
  return files
    .flatMap((name) => (readText(join(folder, name)) ?? '').split(/\r?\n/))
    .flatMap((line) => {
      const [request, gnu, bsd] = line.split('\t').map((field) => field.trim());
      const command = (tools === 'BSD' && bsd) || gnu;
      return request && command && command !== '-' && !request.startsWith('#') ? [{ request, command }] : [];
    });
}

export class Cookbook {
  private readonly entries: { recipe: Recipe; terms: string[]; boost: number }[];

  constructor(tools: MachineFacts['tools'], builtIn: string = join(__dirname, 'recipes')) {
    const indexed = (folder: string, boost: number): Cookbook['entries'] =>
      recipesIn(folder, tools).map((recipe) => ({ recipe, terms: searchTerms(recipe.request), boost }));
    this.entries = [...indexed(driftPath('recipes'), 1.5), ...indexed(builtIn, 1)];
  }

  /** From 0 to 1: how much of what is telling in the two requests they share. */
  closeness(request: string, other: string): number {
    const [ours, theirs] = [new Set(searchTerms(request)), new Set(searchTerms(other))];
    const mass = (terms: string[]): number => terms.reduce((sum, term) => sum + this.rarity(term), 0);
    return (2 * mass([...ours].filter((term) => theirs.has(term)))) / (mass([...ours, ...theirs]) || 1);
  }

  private rarity(term: string): number {
    const holders = this.entries.filter(({ terms }) => terms.includes(term)).length;
    return Math.log(1 + (this.entries.length - holders + 0.5) / (holders + 0.5));
  }

  /** The nearest recipes whose program is installed, best first. `hints` are words that count for less. */
  nearest(request: string, most: number, hints: string = ''): Recipe[] {
    const wanted = new Map([
      ...searchTerms(hints).map((term) => [term, 0.4] as const),
      ...searchTerms(request).map((term) => [term, 1] as const),
    ]);
    const average = this.entries.reduce((sum, { terms }) => sum + terms.length, 0) / this.entries.length;
    const weights = [...wanted].map(([term, weight]) => [term, weight * this.rarity(term)] as const);
    const scored = this.entries.map(({ recipe, terms, boost }) => {
      const damping = 1 + BM25.saturation * (1 - BM25.lengthWeight + (BM25.lengthWeight * terms.length) / average);
      return {
        recipe,
        score:
          (boost * weights.reduce((sum, [term, weight]) => sum + (terms.includes(term) ? weight : 0), 0)) / damping,
      };
    });
    const isUsable = ({ command }: Recipe): boolean =>
      !/^[a-z][\w-]* /.test(command) ||
      /^(for|while|until|cd|export|set|source|alias|history) /.test(command) ||
      findProgram(command.split(' ', 1).join('')) !== undefined;
    return scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, most * 3)
      .map(({ recipe }) => recipe)
      .filter(isUsable)
      .slice(0, most);
  }
}
