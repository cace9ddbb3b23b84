// A small model copies an example, so the example should hold what is right to copy.
import { quote } from '../effects/quote.ts';
import { type Kind, type Particular, particularsOf, type Reading, readRecipe, standing } from './particulars.ts';
import type { Recipe } from './recipes.ts';

/** The dot of a search that starts in the working directory. */
export const STARTS_HERE = /(?<=\bfind |\bgrep -r[^|]* )\.(?= |$)/;

function valuesOf(reading: Reading, kind: Kind): string[] {
  return [...new Set(particularsOf(reading).flatMap((part) => (part.kind === kind ? [part.value] : [])))];
}

function counterpart({ kind, value }: Particular, own: Reading, request: Reading, command: string): string | undefined {
  const [theirs, ours] = [valuesOf(own, kind), valuesOf(request, kind)];
  if (theirs.length === ours.length) return ours[theirs.indexOf(value)];
  const isStart = kind === 'folder' && (command.includes(`find ${value} `) || command.includes(`find "${value}" `));
  return isStart && ours.length === 0 ? '.' : undefined;
}

function asWord(value: string, kind: Kind): string {
  if (kind === 'glob') return value.replace(/[^*]+/g, quote);
  return /^~[\w/]*$/.test(value) ? value : quote(value);
}

/** The recipe with the request's names and numbers in place of its own, for each kind of which both have as many.
 `loosely` is the request with its spare words read as texts too. */
export function adapted(recipe: Recipe, request: Reading, loosely: Reading): Recipe {
  const own = readRecipe(recipe);
  const swaps = particularsOf(own).flatMap((old) => {
    const value = counterpart(old, own, request, recipe.command) ?? counterpart(old, own, loosely, recipe.command);
    return value && standing(old).test(recipe.command) ? [{ old, value }] : [];
  });
  // Marks first and values after, so that no new value is taken for an old one.
  const mark = (index: number): string => String.fromCharCode(0xe000 + index);
  const swapped = (text: string, isShell: boolean): string =>
    swaps.reduce(
      (rest, { old: { kind }, value }, at) => {
        const word = isShell ? asWord(value, kind) : value;
        const alone = new RegExp(`(?<=\\s)${kind === 'glob' ? '()' : '(["\']?)'}${mark(at)}\\1(?=$|[\\s;)/])`, 'g');
        return (word === value ? rest : rest.replace(alone, () => word)).replaceAll(mark(at), () => value);
      },
      swaps.reduce((rest, { old }, at) => rest.replace(standing(old), mark(at)), text),
    );
  const [wording, command] = [swapped(recipe.request, false), swapped(recipe.command, true)];
  const folders = valuesOf(request, 'folder');
  const start = folders.length === 1 && valuesOf(own, 'folder').length === 0 && STARTS_HERE.test(command) && folders[0];
  return start
    ? { request: `${wording} in ${start}`, command: command.replace(STARTS_HERE, () => asWord(start, 'folder')) }
    : { request: wording, command };
}
