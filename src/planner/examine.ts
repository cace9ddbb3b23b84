// From a model's plan to a candidate: mended where that is certain, and with what is doubtful about it.
import type { Settings } from '../config/schema.ts';
import type { Context } from '../context/context.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import type { World } from '../effects/world.ts';
import { check } from '../safety/check.ts';
import { type Doubt, doubtsAbout, missingPaths } from './doubts.ts';
import { fatalFault } from './faults.ts';
import { droppedConditions, otherDeed } from './intent.ts';
import { type Mended, mendPaths, quoteRealNames } from './mend.ts';
import type { Recipe } from './recipes.ts';
import { Unreadable } from './reply.ts';

export interface Candidate {
  plan: Plan;
  mends: string[];
  doubts: Doubt[];
}

export interface Circumstances {
  said: string;
  request: string;
  context: Context;
  world: World;
  settings: Settings;
  searchOnly: boolean;
  examples: Recipe[];
  isSmall: boolean;
  /** Whether to try the command in the sandbox. */
  tries: boolean;
  corrects?: string | undefined;
}

/** One plain program that only reads has little to fail on, once its flags and paths are checked. */
const isPlain = (command: string): boolean =>
  /^(ls|pwd|date|whoami|id|uname|hostname|df|du|free|uptime|echo|cat|head|tail|wc)( [\w./-]+)*$/.test(command);

function mended(candidate: Candidate, mend: (command: string) => Mended): void {
  const commands = candidate.plan.commands.map((step) => {
    const { command, mends } = mend(step.command);
    candidate.mends.push(...mends);
    return { ...step, command };
  });
  candidate.plan = { ...candidate.plan, commands };
}

/** Throws Unreadable for a plan that must not be offered at all. */
export async function examine(
  plan: Plan,
  { said, request, context, world, settings, searchOnly, examples, corrects, tries, isSmall }: Circumstances,
): Promise<Candidate> {
  const uses = (mechanism: string): boolean => !settings.skip.includes(mechanism);
  const candidate: Candidate = { plan, mends: [], doubts: [] };
  if (uses('mends')) mended(candidate, (command) => quoteRealNames(command, context.paths));
  const fault = commandsOf(candidate.plan)
    .map((command) => fatalFault(command, `${said}\n${context.piped}`))
    .find(Boolean);
  if (fault && !plan.clarification_needed) throw new Unreadable(fault);
  if (fault || plan.commands.length === 0) return { ...candidate, plan: { ...plan, commands: [] } };

  // The plan is bash until a widget turns it into the user's dialect.
  const asBash: World = { ...world, shell: 'bash', habits: world.habits && { ...world.habits, literalHash: false } };
  let checked = check(commandsOf(candidate.plan), asBash, settings.rules);
  const missing = uses('mends') ? missingPaths(checked.effects) : [];
  if (missing.length > 0) {
    mended(candidate, (command) => mendPaths(command, missing, { said, paths: context.paths, cwd: world.cwd }));
    checked = check(commandsOf(candidate.plan), asBash, settings.rules);
  }
  if (checked.verdict.risk === 'blocked') return candidate;

  const steps = commandsOf(candidate.plan);
  const suspect = { ...checked, command: steps.join('\n'), said, context, world: asBash, examples, request };
  if (searchOnly && !checked.verdict.readOnly)
    candidate.doubts.push({ text: 'It may change something, and this is only a search.', weight: 20 });
  if (suspect.command === corrects)
    candidate.doubts.push({ text: 'It is the same as the command that failed.', weight: 6 });
  if (uses('checks')) candidate.doubts.push(...doubtsAbout(suspect));
  if (uses('checks') && isSmall && !corrects)
    candidate.doubts.push(...otherDeed(suspect), ...droppedConditions(suspect));
  const isSettled = candidate.doubts.some(({ weight }) => weight > 2) || isPlain(suspect.command);
  if (tries && settings.rehearse && !isSettled)
    candidate.doubts.push(...(await (await import('./trial.ts')).trialDoubts(steps, suspect)));
  return candidate;
}
