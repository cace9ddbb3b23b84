// Which of a model's answers to offer, and whether to doubt it.

import { commandsOf } from '../core/plan.ts';
import { unsureDoubts } from './confidence.ts';
import { type Doubt, weightOf } from './doubt-kinds.ts';
import type { Candidate, CheckedPlan } from './examine.ts';
import type { Attempt } from './planner.ts';

export interface Choice<Reading extends CheckedPlan> {
  best: Candidate<Reading>;
  /** Only beside a doubtful one. */
  runnerUp?: Candidate<Reading> | undefined;
}

type Usable<Reading extends CheckedPlan = CheckedPlan> = Attempt<Reading> & { candidate: Candidate<Reading> };

export const textOf = ({ checked }: Candidate): string => commandsOf(checked.plan).join('\n');
const totalWeight = ({ doubts }: Candidate): number => doubts.reduce((sum, doubt) => sum + weightOf(doubt), 0);
export const hasFailed = ({ doubts }: Candidate): boolean => doubts.some(({ kind }) => kind === 'trial-failed');
export const canRun = ({ checked }: Candidate): boolean =>
  checked.plan.commands.length > 0 && checked.verdict.risk !== 'blocked';

/** The same command, or two that only read and printed the same. */
function agree(one: Candidate, other: Candidate): boolean {
  const onlyRead = one.checked.verdict.readOnly && other.checked.verdict.readOnly;
  return textOf(one) === textOf(other) || (onlyRead && one.printed !== undefined && one.printed === other.printed);
}

/** Those with the fewest faults first. Among equals the earliest wins. */
function ranked<Reading extends CheckedPlan>(attempts: Attempt<Reading>[]): Usable<Reading>[] {
  const [first, ...later] = attempts.filter((attempt): attempt is Usable<Reading> => attempt.candidate !== undefined);
  if (!first) return [];
  return [first, ...later].sort(({ candidate: a }, { candidate: b }) => totalWeight(a) - totalWeight(b));
}

/** What is doubtful about an answer apart from its faults: the model's chances, or without them its other answers. */
function confidenceDoubts({ candidate, tokens }: Usable, others: Usable[]): Doubt[] {
  if (!canRun(candidate)) return [];
  const agreeing = others.filter((other) => agree(candidate, other.candidate));
  if (tokens)
    return unsureDoubts(
      tokens,
      agreeing.flatMap((other) => (other.tokens ? [other.tokens] : [])),
    );
  return agreeing.length === 0 && others.some((other) => totalWeight(other.candidate) <= totalWeight(candidate))
    ? [{ kind: 'inconsistent' }]
    : [];
}

/** Whether another attempt could add nothing. Only a small model is asked again just to see whether it agrees. */
export function isSettled(attempts: Attempt[], isSmall: boolean): boolean {
  const [best] = ranked(attempts);
  if (!best) return false;
  // A larger model has been told the fault. If it gives the same command again, it will keep to that.
  const texts = ranked(attempts).map(({ candidate }) => textOf(candidate));
  if (totalWeight(best.candidate) > 0) return !isSmall && new Set(texts).size < texts.length;
  if (!isSmall || attempts.length > 1 || !canRun(best.candidate)) return true;
  return best.tokens !== undefined && confidenceDoubts(best, []).length === 0;
}

export function choose<Reading extends CheckedPlan>(
  attempts: Attempt<Reading>[],
  isSmall: boolean,
): Choice<Reading> | undefined {
  const [first, ...others] = ranked(attempts);
  if (!first) return undefined;
  const best = {
    ...first.candidate,
    doubts: [...first.candidate.doubts, ...(isSmall ? confidenceDoubts(first, others) : [])],
  };
  const second = others.find(
    ({ candidate }) => canRun(candidate) && !hasFailed(candidate) && !agree(best, candidate),
  )?.candidate;
  if (best.doubts.length === 0 || !second) return { best };
  return { best, runnerUp: { ...second, doubts: [...second.doubts, { kind: 'second-choice' }] } };
}
