// The watch list of every program, and whether one call is on it.

import { entryFor, type Invocation } from '../facts.ts';
import { builtInNames } from '../format/built-in.ts';
import { ALWAYS, quietCommandsOf, type WatchList, watchListOf } from './watch-list.ts';

export interface Watched {
  list: WatchList;
  /** The first words of the commands that run no unknown code. */
  quiet: string[];
  /** The options with which one of those does after all. */
  running: WatchList;
}

/** For Drift's own entries the build does this, because it reads all of them. */
export function watchedAmong(programs: readonly string[] = builtInNames().flat()): Watched {
  const watched: Watched = { list: {}, quiet: [], running: {} };
  for (const program of programs) {
    const entry = entryFor(program);
    if (!entry) continue;
    const { quiet, running } = quietCommandsOf(program, entry);
    Object.assign(watched.list, watchListOf(program, entry));
    watched.quiet.push(...quiet);
    Object.assign(watched.running, running);
  }
  return watched;
}

export const signAsPattern = (sign: string): string => sign.replace(/[.+]/g, '\\$&').replaceAll('*', '\\S*');

export function isWatched({ program, args, elsewhere }: Invocation): boolean {
  const entry = elsewhere ? undefined : entryFor(program);
  const signs = entry ? Object.values(watchListOf(program, entry, args)).flat() : [];
  return signs.some(
    (sign) =>
      sign === ALWAYS || args.some((arg) => new RegExp(`^${signAsPattern(sign)}$`).test(arg.replace(/\s.*/s, ''))),
  );
}
