// The user's own pairs of request and command, shown to the model as examples. They are never an answer by themselves.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath } from '../config/home.ts';
import type { MachineFacts } from '../context/machine.ts';
import { isAkin, wordsOf } from '../context/similarity.ts';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { readText } from '../core/files.ts';

export interface Recipe {
  request: string;
  command: string;
}

const MOST_SHOWN = 3;
/** The share of their letters that a recipe and a request must have in common words. */
const CLOSE = 0.35;

function linesIn(folder: string): { text: string; place: string }[] {
  const files = (attempt(UNREACHABLE, () => readdirSync(folder)) ?? []).filter((name) => name.endsWith('.tsv')).sort();
  return files
    .flatMap((name) =>
      // A file that cannot be read counts as one line that is no recipe.
      (attempt([...UNREACHABLE, 'EISDIR'], () => readText(join(folder, name))) ?? '?')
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
function recipesFor(tools: MachineFacts['tools']): Recipe[][] {
  return linesIn(driftPath('recipes')).flatMap(({ text }) => {
    const [request, gnu, bsd] = text.split('\t').map((field) => unquoted(field.trim()));
    const command = (tools === 'BSD' && bsd) || gnu;
    if (!request || !command || command === '-') return [];
    return [request.split(' | ').map((wording) => ({ request: wording, command }))];
  });
}

/** Long words count for more, because in any language the short ones are the common ones. */
function closeness(one: string[], other: string[]): number {
  const shared = (words: string[], among: string[]): string[] =>
    words.filter((word) => among.some((another) => isAkin(word, another)));
  return [...shared(one, other), ...shared(other, one)].join('').length / [...one, ...other].join('').length;
}

/** The nearest comes last, where it weighs most. */
export function recipesNear(request: string, tools: MachineFacts['tools']): Recipe[] {
  const said = wordsOf(request);
  const byCloseness = (a: { score: number }, b: { score: number }): number => a.score - b.score;
  return recipesFor(tools)
    .flatMap((wordings) =>
      wordings
        .map((recipe) => ({ recipe, score: closeness(said, wordsOf(recipe.request)) }))
        .sort(byCloseness)
        .slice(-1),
    )
    .filter(({ score }) => score >= CLOSE)
    .sort(byCloseness)
    .slice(-MOST_SHOWN)
    .map(({ recipe }) => recipe);
}
