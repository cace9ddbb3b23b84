// Request and command pairs, shown to the model as examples. They are never an answer by themselves.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../config/home.ts';
import type { MachineFacts } from '../context/machine.ts';
import { orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { isBuiltin } from '../effects/rules.ts';
import { findProgram } from '../runner/probe.ts';
import { adapted, STARTS_HERE } from './adapt.ts';
import { type Reading, readRecipe } from './particulars.ts';
import { ASKS, fixedWeight, searchTerms, withTexts } from './search-terms.ts';

export interface Recipe {
  request: string;
  command: string;
}

export interface Match extends Recipe {
  /** From 0 to about 1: how much of what is telling in the two requests they share. */
  closeness: number;
}

const OWN_BOOST = 1.2;
/** A word that no more recipes have than this is as likely a name as a part of the task. */
const RARE = 4;
const GUESSED_TEXT = 0.85;
/** For a recipe that changes something where the request only asks, or the reverse. */
const OTHER_INTENT = 0.6;

function linesIn(folder: string): { text: string; place: string }[] {
  const files = (orUndefined(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith('.tsv')).sort();
  return files
    .flatMap((name) =>
      (readText(join(folder, name)) ?? '')
        .split(/\r\n?|\n/)
        .map((text, index) => ({ text, place: `${name}:${index + 1}` })),
    )
    .filter(({ text }) => /^\s*[^\s#]/.test(text));
}

/** The user's lines that are passed over, as when an editor has turned a tab into blanks. */
export function unreadRecipes(): string[] {
  return linesIn(driftPath('recipes')).flatMap(({ text, place }) =>
    /^[^\t]*\S[^\t]*\t *\S/.test(text) ? [] : [place],
  );
}

/** A spreadsheet saves a field that has quotes in it in quotes, with the inner ones doubled. */
const unquoted = (field: string): string =>
  /^"([^"]|"")*"$/.test(field) ? field.slice(1, -1).replaceAll('""', '"') : field;

/**
 * Each line is REQUEST, COMMAND and, where BSD's tools differ, their form or "-" for none; with tabs between.
 * Several ways to say the request have " | " between them.
 */
export function recipesIn(folder: string, tools: MachineFacts['tools']): Recipe[][] {
  return linesIn(folder).flatMap(({ text }) => {
    const [request, gnu, bsd] = text.split('\t').map((field) => unquoted(field.trim()));
    const command = (tools === 'BSD' && bsd) || gnu;
    if (!request || !command || command === '-') return [];
    return [request.split(' | ').map((wording) => ({ request: wording, command }))];
  });
}

function isUsable({ command }: Recipe): boolean {
  const [, program] = /^([a-z][\w-]*) /.exec(command) ?? [];
  return !program || isBuiltin(program) || /^(for|while|until)$/.test(program) || findProgram(program) !== undefined;
}

interface Indexed {
  command: string;
  wordings: { request: string; terms: string[] }[];
}

interface Entry extends Indexed {
  /** What any of the wordings says. */
  terms: Set<string>;
  isOwn: boolean;
}

interface Scored {
  recipe: Recipe;
  all: Set<string>;
  closeness: number;
}

/** For Drift's own recipes the build does this, because it takes longer than all the rest of a start. */
export function indexOf(folder: string, tools: MachineFacts['tools']): Indexed[] {
  return recipesIn(folder, tools).map((recipes) => ({
    command: recipes[0]?.command ?? '',
    wordings: recipes.map((recipe) => ({ request: recipe.request, terms: searchTerms(readRecipe(recipe)) })),
  }));
}

export class Cookbook {
  private readonly entries: Entry[];
  private readonly holders = new Map<string, number>();

  constructor(tools: MachineFacts['tools']) {
    const builtIn: Indexed[] = JSON.parse(
      readFileSync(join(__dirname, `recipes-${tools === 'BSD' ? 'BSD' : 'GNU'}.json`), 'utf8'),
    );
    const own = indexOf(driftPath('recipes'), tools);
    this.entries = [...own, ...builtIn].map(({ command, wordings }, index) => {
      const terms = new Set<string>(STARTS_HERE.test(command) ? ['folder 1'] : []);
      for (const wording of wordings) for (const term of wording.terms) terms.add(term);
      for (const term of terms) this.holders.set(term, (this.holders.get(term) ?? 0) + 1);
      return { command, wordings, terms, isOwn: index < own.length };
    });
  }

  private mass(terms: string[]): number {
    const rarity = (term: string): number => Math.log(this.entries.length / (8 + (this.holders.get(term) ?? 0)));
    return terms.reduce((sum, term) => sum + (fixedWeight(term) ?? rarity(term)), 0);
  }

  /** Where a recipe takes a text and the request has no quotes, its rarest spare words may be that text. */
  private withSlotsFilled(said: string[], all: Set<string>): { wanted: string[]; certainty: number } {
    const slots = ['text 1', 'text 2'].filter((slot) => all.has(slot) && !said.includes(slot));
    const spare = said.filter(
      (term) => !all.has(term) && fixedWeight(term) === undefined && (this.holders.get(term) ?? 0) <= RARE,
    );
    const texts = spare.sort((a, b) => this.mass([b]) - this.mass([a])).slice(0, slots.length);
    return {
      wanted: said.map((term) => slots[texts.indexOf(term)] ?? term),
      certainty: texts.length > 0 ? GUESSED_TEXT : 1,
    };
  }

  /** The nearest recipes whose program is installed, best first. With `adapts` they get the request's names and numbers. */
  nearest(words: string, request: Reading, most: number, adapts: boolean): Match[] {
    const [grounded, asTyped] = [searchTerms(request), searchTerms(words.split(/\s+/))];
    const scoredBy = (said: string[], { command, wordings, terms: all, isOwn }: Entry): Scored[] => {
      if (!said.some((term) => all.has(term) && term !== ASKS && !/^(text|folder) /.test(term))) return [];
      const { wanted, certainty } = this.withSlotsFilled(said, all);
      const recall = this.mass(wanted.filter((term) => all.has(term))) / this.mass(wanted);
      const boost = isOwn ? OWN_BOOST : 1;
      return wordings.map(({ request: wording, terms }) => {
        const precision = this.mass(terms.filter((term) => wanted.includes(term))) / this.mass(terms);
        const intent = terms.includes(ASKS) === wanted.includes(ASKS) ? 1 : OTHER_INTENT;
        return {
          recipe: { request: wording, command },
          all,
          closeness: (boost * certainty * intent * 2 * recall * precision) / (recall + precision),
        };
      });
    };
    // The user's own recipe may well say "the sales" for a file, as the request does.
    const scored = this.entries.flatMap((entry) =>
      entry.isOwn ? [...scoredBy(grounded, entry), ...scoredBy(asTyped, entry)] : scoredBy(grounded, entry),
    );
    const best = scored.sort((a, b) => b.closeness - a.closeness).slice(0, most * 12);
    return best
      .filter(({ recipe }, index) => best.findIndex((other) => other.recipe.command === recipe.command) === index)
      .filter(({ recipe }) => isUsable(recipe))
      .slice(0, most)
      .map(({ recipe, all, closeness }) => ({
        ...(adapts
          ? adapted(
              recipe,
              request,
              withTexts(request, (term) => all.has(term)),
            )
          : recipe),
        closeness,
      }));
  }
}
