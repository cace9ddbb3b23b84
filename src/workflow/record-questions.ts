// What a model is told so that it can answer a question about Drift's records with one of Drift's verbs.
import { basename } from 'node:path';
import type { Context } from '../context/context.ts';
import { isSafeInPrompt, shownName } from '../context/listing.ts';
import { shortPath } from '../core/paths.ts';
import { exists } from '../effects/files/locate.ts';
import type { World } from '../effects/world.ts';
import { PathIndex } from '../store/runs/path-index.ts';

const [MOST_RUNS, MOST_TOLD] = [50, 6];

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
  const said = request.toLowerCase();
  const isSpelled = (path: string): boolean =>
    ` ${said.replace(/[,;"'`]|[.?!]+( |$)/g, ' ')} `.replaceAll('/', ' ').includes(` ${basename(path).toLowerCase()} `);
  const gone = deleted.filter(isSafeInPrompt);
  const told = new Set([...gone.filter(isSpelled), ...(isSmall ? [] : gone.filter((path) => !path.includes('/')))]);
  return told.size > 0 ? [`(lately deleted: ${[...told].slice(0, MOST_TOLD).map(shownName).join(', ')})`] : [];
}
