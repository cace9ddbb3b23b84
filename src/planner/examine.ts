// From a model's plan to a candidate: corrected where that is certain, and with the faults that can be found in it.

import type { Settings } from '../config/schema.ts';
import { pointsBack } from '../context/back-references.ts';
import type { Context } from '../context/context.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { recordCallOf } from '../effects/record-call.ts';
import type { World } from '../effects/world.ts';
import { isPlain } from '../programs/facts.ts';
import type { Checked } from '../safety/check.ts';
import { correctColumn } from './columns.ts';
import { type Corrected, type Correction, correctPaths, keepWordsAsText, quoteRealNames } from './corrections.ts';
import { type Doubt, weightOf } from './doubt-kinds.ts';
import { doubtsAbout, flagsWithoutEntry, missingPaths } from './doubts.ts';
import { fatalFault } from './faults.ts';
import { asksToSee, changesSomething } from './read-request.ts';
import { Unreadable } from './reply.ts';

/** A plan as it will be shown, with the checker's reading of it. */
export interface CheckedPlan extends Checked {
  plan: Plan;
}

export interface Candidate<Reading extends CheckedPlan = CheckedPlan> {
  checked: Reading;
  corrections: Correction[];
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
  /** Whether to try the command. */
  tries: boolean;
  /** The model is a small one, whose word counts for less against a hint in the request. */
  isSmall: boolean;
  corrects?: string | undefined;
  /** The command that the user has just asked to change. */
  revises?: string | undefined;
  /** It ends the trial. */
  signal?: AbortSignal | undefined;
  /** Called before the trial of a command that only reads, which could be shown already. */
  onUntried?: ((candidate: Candidate<Reading>) => void) | undefined;
  /** The caller's, so that the reading which the doubts come from also serves the rest of the path. */
  check(plan: Plan): Reading;
}

function correctedPlan(plan: Plan, corrections: Correction[], correction: (command: string) => Corrected): Plan {
  const commands = plan.commands.map((step) => {
    const corrected = correction(step.command);
    corrections.push(...corrected.corrections);
    return { ...step, command: corrected.command };
  });
  return { ...plan, commands };
}

/** Throws Unreadable for a plan that must not be offered at all. */
export async function examine<Reading extends CheckedPlan>(
  given: Plan,
  circumstances: Circumstances<Reading>,
): Promise<Candidate<Reading>> {
  const { said, context, world, settings, searchOnly, corrects, revises, tries, isSmall, check } = circumstances;
  const uses = (mechanism: string): boolean => !settings.skip.includes(mechanism);
  const { paths } = context.card;
  const corrections: Correction[] = [];
  let plan = uses('mends') ? correctedPlan(given, corrections, (command) => quoteRealNames(command, paths)) : given;
  plan = correctedPlan(plan, corrections, (command) => keepWordsAsText(command, said));
  const fault = commandsOf(plan)
    .map((command) => fatalFault(command, `${said}\n${context.piped}\n${context.terminal}`))
    .find(Boolean);
  if (fault && !given.clarification_needed) throw new Unreadable(fault);
  if (fault || given.commands.length === 0)
    return { checked: check({ ...given, commands: [] }), corrections: [], doubts: [] };

  let checked = check(plan);
  const [{ files }, correctionsBefore] = [checked.effects, corrections.length];
  // A name that the command also writes may be meant for a new file, and a correction would put that over a real one.
  const isWritten = (path: string): boolean =>
    files.some((file) => file.shown === path && /^(create|write|edit)$/.test(file.action) && !file.existing);
  const missing = uses('mends') ? missingPaths(checked.effects).filter((path) => !isWritten(path)) : [];
  const read = files.flatMap(({ action, shown }) => (action === 'read' ? [shown] : []));
  if (uses('mends') && plan.commands.length === 1)
    plan = correctedPlan(plan, corrections, (command) => correctColumn(command, said, read, world.cwd));
  if (missing.length > 0)
    plan = correctedPlan(plan, corrections, (command) =>
      correctPaths(command, missing, { said, paths, cwd: world.cwd }),
    );
  if (corrections.length > correctionsBefore) checked = check(plan);
  const doubts: Doubt[] = [];
  if (checked.verdict.risk === 'blocked') return { checked, corrections, doubts };

  // `drift find` has its own refusal.
  if (!searchOnly && changesSomething(checked.effects, said)) {
    // "Only the old ones" reads as a search, but takes its verb from what came before.
    const score = revises || pointsBack(said) ? 0 : (await import('./request-score.ts')).requestScore(said);
    const grade = asksToSee(said, score);
    // A strong model reads a request better than a score of its words does, and Drift's own verbs ask by themselves.
    if ((isSmall && !recordCallOf(checked.effects) ? grade : asksToSee(said, 0)) === 'surely')
      throw new Unreadable('changes something, and the request only asks to see something');
    if (isSmall ? grade : grade === 'surely') doubts.push({ kind: 'unasked-change' });
  }

  // Such a call shows what it would do by itself, and could not be tried on a copy.
  if (recordCallOf(checked.effects))
    return { checked, corrections, doubts: [...doubts, ...flagsWithoutEntry(checked.effects)] };

  const examined = { ...checked, command: commandsOf(plan).join('\n'), said, context, world };
  if (searchOnly && !checked.verdict.readOnly) doubts.push({ kind: 'not-a-search' });
  if (examined.command === corrects) doubts.push({ kind: 'same-as-failed' });
  if (examined.command === revises) doubts.push({ kind: 'same-as-revised' });
  if (uses('checks')) doubts.push(...doubtsAbout(examined));
  // One plain program that only reads has little to fail on, once its flags and paths are checked.
  const isSettled = doubts.some((doubt) => weightOf(doubt) > 2) || isPlain(examined.command);
  if (!tries || isSettled) return { checked, corrections, doubts };
  if (checked.verdict.readOnly) circumstances.onUntried?.({ checked, corrections, doubts });
  const { tryOut } = await import('./trial.ts');
  const trial = await tryOut(commandsOf(checked.plan), examined, settings, circumstances.signal);
  return { checked, corrections, doubts: [...doubts, ...trial.doubts], printed: trial.printed };
}
