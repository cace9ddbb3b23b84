// A line that is taken as a request, though it may have been meant for a verb.
import { closest } from '../../core/distance.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import type { World } from '../../effects/world.ts';
import { findProgram } from '../../runner/probe.ts';
import type { Verb } from './verb-table.ts';

/** Shorter verbs are one letter away from too many real words. */
const SHORTEST_VERB = 4;

function mistypedVerb(word: string, all: readonly Verb[]): string | undefined {
  const verbs = all.filter(({ name, hidden }) => !hidden && name.length >= SHORTEST_VERB && name[0] === word[0]);
  const [verb] = closest(
    word,
    verbs.map(({ name }) => name),
    1,
  );
  return verb && verb !== word && !findProgram(word) ? verb : undefined;
}

export async function typoHint(
  [first = '', ...rest]: readonly string[],
  world: World,
  verbs: readonly Verb[],
): Promise<string | undefined> {
  const meant = (line: string | undefined): string | undefined => line && `Did you mean \`drift ${line}\`?`;
  if (rest.length === 0) return meant(mistypedVerb(first, verbs));
  const verb = verbs.find(({ name, hidden }) => name === first && !hidden);
  if (!verb || verb.takes === 'request') return undefined;
  if (verb.takes === 'command') {
    const { holdsCommand } = await import('../widget/line.ts');
    return holdsCommand(rest.join(' '), world) ? meant(`${first} -- ${commandLine(rest)}`) : undefined;
  }
  if (verb.takes === 'paths') return rest.length === 2 ? meant(`${first} -- ${commandLine(rest)}`) : undefined;
  const isNear = rest.length === 1 || verb.words?.includes(rest[0] ?? '');
  return isNear
    ? `If you meant the command \`drift ${first}\`, \`drift help ${first}\` shows what it takes.`
    : undefined;
}
