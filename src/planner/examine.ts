// From a model's plan to a candidate: mended where that is certain, and with the faults that can be found in it.
import type { Settings } from '../config/schema.ts';
import type { Context } from '../context/context.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import type { World } from '../effects/world.ts';
import { isPlain } from '../programs/facts.ts';
import type { Checked } from '../safety/check.ts';
import { keepWordsAsText, type Mended, mendPaths, quoteRealNames } from './corrections.ts';
import { type Doubt, doubtsAbout, missingPaths } from './doubts.ts';
import { fatalFault } from './faults.ts';
import { Unreadable } from './reply.ts';

/** A plan as it will be shown, with the checker's reading of it. */
export interface CheckedPlan extends Checked {
  plan: Plan;
}

export interface Candidate<Reading extends CheckedPlan = CheckedPlan> {
  checked: Reading;
  mends: string[];
  doubts: Doubt[];
  /** What it printed in its trial. */
  printed?: string | undefined;
}

export interface Circumstances<Reading extends CheckedPlan> {
  said: string;
  context: Context;
  world: World;
  settings: Settings;
  searchOnly: boolean;
  /** Whether to try the command in the sandbox. */
  tries: boolean;
  corrects?: string | undefined;
  /** The caller's, so that the reading which the doubts come from also serves the rest of the path. */
  check(plan: Plan): Reading;
}

function mendedPlan(plan: Plan, mends: string[], mend: (command: string) => Mended): Plan {
  const commands = plan.commands.map((step) => {
    const mended = mend(step.command);
    mends.push(...mended.mends);
    return { ...step, command: mended.command };
  });
  return { ...plan, commands };
}

/** Throws Unreadable for a plan that must not be offered at all. */
export async function examine<Reading extends CheckedPlan>(
  given: Plan,
  { said, context, world, settings, searchOnly, corrects, tries, check }: Circumstances<Reading>,
): Promise<Candidate<Reading>> {
  const uses = (mechanism: string): boolean => !settings.skip.includes(mechanism);
  const { paths } = context.card;
  const mends: string[] = [];
  let plan = uses('mends') ? mendedPlan(given, mends, (command) => quoteRealNames(command, paths)) : given;
  plan = mendedPlan(plan, mends, (command) => keepWordsAsText(command, said));
  const fault = commandsOf(plan)
    .map((command) => fatalFault(command, `${said}\n${context.piped}\n${context.terminal}`))
    .find(Boolean);
  if (fault && !given.clarification_needed) throw new Unreadable(fault);
  if (fault || given.commands.length === 0)
    return { checked: check({ ...given, commands: [] }), mends: [], doubts: [] };

  let checked = check(plan);
  const [missing, mendsBefore] = [uses('mends') ? missingPaths(checked.effects) : [], mends.length];
  if (missing.length > 0)
    plan = mendedPlan(plan, mends, (command) => mendPaths(command, missing, { said, paths, cwd: world.cwd }));
  if (mends.length > mendsBefore) checked = check(plan);
  const doubts: Doubt[] = [];
  if (checked.verdict.risk === 'blocked') return { checked, mends, doubts };

  const suspect = { ...checked, command: commandsOf(plan).join('\n'), said, context, world };
  if (searchOnly && !checked.verdict.readOnly)
    doubts.push({ text: 'It may change something, and this is only a search.', weight: 20 });
  if (suspect.command === corrects) doubts.push({ text: 'It is the same as the command that failed.', weight: 6 });
  if (uses('checks')) doubts.push(...doubtsAbout(suspect));
  // One plain program that only reads has little to fail on, once its flags and paths are checked.
  const isSettled = doubts.some(({ weight }) => weight > 2) || isPlain(suspect.command);
  if (!tries || !settings.rehearse || isSettled) return { checked, mends, doubts };
  const trial = await (await import('./trial.ts')).tryOut(commandsOf(checked.plan), suspect);
  return { checked, mends, doubts: [...doubts, ...trial.doubts], printed: trial.printed };
}
