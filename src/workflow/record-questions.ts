// What a model is told so that it can answer a question about Drift's records with one of Drift's verbs.
import { basename, resolve } from 'node:path';
import type { Context } from '../context/context.ts';
import { isSafeInPrompt, shownName } from '../context/listing.ts';
import { shortPath, withHome } from '../core/paths.ts';
import { names } from '../core/words.ts';
import { exists, isDirectory } from '../effects/files/locate.ts';
import type { RecordCall } from '../effects/record-call.ts';
import type { World } from '../effects/world.ts';
import type { Recipe } from '../planner/recipes.ts';
import { PathIndex } from '../store/runs/path-index.ts';

const [MOST_RUNS, MOST_TOLD] = [50, 6];
const ASKS_WHAT_WAS_DONE = /^what( \w+)? (did|have|has) (\w+ ){1,3}(do|done|run)\b(?!.*\b(git|commit|branch))/i;
const ASKS_WHAT_WAS_DELETED =
  /^wh(?:at|ich)(?: files)? (?:did|have|has) (?:\w+ ){1,3}(?:delete|remove)d?(?: here| (?:in|from) (?:this folder|(?:my |the )?(\S+?)(?: folder)?))?(?: earlier| recently| lately| before| today| just now)?[?.]?$/i;
const ASKS_BACK = /\b(back|restore|recover|undelete)\b/i;
const AROUND_A_NAME = new Set(
  names(`back restore recover undelete put bring get give need want have i me you it them the my that file files folder and
    oops ugh help sorry no please can could just again now deleted removed lost accidentally by mistake accident`),
);

const spaced = (request: string): string => ` ${request.toLowerCase().replace(/[,;"'`]|[.?!]+( |$)/g, ' ')} `;

function spelledIn(request: string, paths: readonly string[]): string[] {
  const said = spaced(request).replaceAll('/', ' ');
  return paths.filter((path) => said.includes(` ${basename(path).toLowerCase()} `));
}

/** What runs have lately deleted in and below the folder, and is still gone. */
export const latelyDeleted = (world: World): string[] =>
  new PathIndex()
    .deletedIn(world.cwd, MOST_RUNS)
    .filter((path) => !exists(path))
    .map((path) => shortPath(path, world));

/**
 * The line that tells of them. A small model would use any name that it is shown, so it hears only of those that the
 * request spells out. No model hears unasked of names in the folders below.
 */
export function deletionFacts(request: string, isSmall: boolean, deleted: readonly string[]): Context['facts'] {
  const gone = deleted.filter(isSafeInPrompt);
  const told = new Set([...spelledIn(request, gone), ...(isSmall ? [] : gone.filter((path) => !path.includes('/')))]);
  return told.size > 0 ? [`(lately deleted: ${[...told].slice(0, MOST_TOLD).map(shownName).join(', ')})`] : [];
}

/** A small model follows an example where it would not follow a rule. */
export function recordExamples(request: string): Recipe[] {
  if (!ASKS_WHAT_WAS_DONE.test(request.trim())) return [];
  return [
    { request: 'what did I run today', command: 'drift history --since today' },
    { request: 'what did codex do in the last 3 hours', command: 'drift history --since 3h' },
  ];
}

/** The deleted paths, if the request asks for nothing but to have those back. */
function pathsAskedBack(request: string, world: World): string[] {
  if (!ASKS_BACK.test(request)) return [];
  const paths = [...new Set(spelledIn(request, latelyDeleted(world)))];
  const bare = paths.map((path) => basename(path).toLowerCase());
  // A name may stand with its folders or without, but not with others.
  const rest = [...paths.map((path) => path.toLowerCase()), ...bare]
    .reduce((text, name) => text.replace(` ${name} `, ' '), spaced(request))
    .split(' ');
  const isPlain = rest.every((word) => word === '' || AROUND_A_NAME.has(word));
  return isPlain && new Set(bare).size === bare.length ? paths : [];
}

/** The call for a request that plainly asks what was deleted, or to have it back. A small model answers with `rm` or `cp`. */
export function recordCallFor(request: string, world: World): RecordCall | undefined {
  const [asksWhat, name] = ASKS_WHAT_WAS_DELETED.exec(request.trim()) ?? [];
  if (name) {
    const folder = [world.cwd, world.home].map((base) => resolve(base, withHome(name, world.home))).find(isDirectory);
    return folder ? { verb: 'history', options: [['--file', folder]], operands: [] } : undefined;
  }
  const operands = pathsAskedBack(request, world);
  return asksWhat || operands.length > 0 ? { verb: 'restore', options: [], operands } : undefined;
}
