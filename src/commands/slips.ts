// A line that is taken as a request, though it was likely meant for a verb.
import { closest } from '../core/distance.ts';
import { commandLine } from '../effects/quote.ts';
import type { World } from '../effects/world.ts';
import { findProgram } from '../runner/probe.ts';
import { VERBS } from './verbs.ts';

/** Shorter verbs are one letter away from too many real words. */
const SHORTEST_VERB = 4;

export async function likelyMeant([first = '', ...rest]: readonly string[], world: World): Promise<string | undefined> {
  if (rest.length === 0) {
    const verbs = VERBS.filter(
      ({ name, hidden }) => !hidden && name.length >= SHORTEST_VERB && name[0] === first[0],
    ).map(({ name }) => name);
    const [verb] = closest(first, verbs, 1);
    return verb && verb !== first && !findProgram(first) ? `drift ${verb}` : undefined;
  }
  if (!VERBS.some(({ name, takes }) => name === first && takes === 'command')) return undefined;
  const { holdsCommand } = await import('../widget/line.ts');
  return holdsCommand(rest.join(' '), world) ? `drift ${first} -- ${commandLine(rest)}` : undefined;
}
