// A plan with its verdict.
import { DriftError } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { check } from '../safety/check.ts';
import type { Proposal, Session } from './front.ts';

/** The one place where a plan is checked. All that follows is handed this reading. */
export function assess(query: string, plan: Plan, { world, settings }: Session): Proposal {
  const checked = check(commandsOf(plan), world, settings.rules);
  const { risk } = checked.verdict;
  // The plan's risk is the checker's, whatever the model said.
  return { ...checked, query, plan: { ...plan, risk: risk === 'blocked' ? 'high' : risk } };
}

export function questionError({ clarification_needed: questions = [] }: Plan): DriftError {
  const asked = questions.map(({ question, options }) =>
    options?.length ? `${question} (${options.join(', ')})` : question,
  );
  return new DriftError(`The model asks: ${asked.join(' ')}`, 'Put the answer in the request.');
}
