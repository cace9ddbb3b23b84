// A plan with its verdict.
import { DriftError } from '../core/errors.ts';
import { shortPath } from '../core/paths.ts';
import { commandsOf, type Plan, planOf } from '../core/plan.ts';
import { listed } from '../core/words.ts';
import type { DirectWork, Work } from '../effects/work.ts';
import type { World } from '../effects/world.ts';
import { checkWork } from '../safety/check.ts';
import type { Proposal, Session } from './front.ts';

export function workOf({ work, plan }: Pick<Proposal, 'work' | 'plan'>): Work {
  return work ?? { kind: 'shell', steps: commandsOf(plan) };
}

/** The one place where work is checked. All that follows is handed this reading. */
export function checked<T extends Pick<Proposal, 'query' | 'plan' | 'work'>>(
  subject: T,
  { world, settings }: Session,
): T & Proposal {
  const result = checkWork(workOf(subject), world, settings.rules);
  const { risk } = result.verdict;
  // The plan's risk is the checker's, whatever the model said.
  return { ...subject, ...result, plan: { ...subject.plan, risk: risk === 'blocked' ? 'high' : risk } };
}

export function assess(query: string, plan: Plan, session: Session): Proposal {
  return checked({ query, plan }, session);
}

export function titleOf(work: DirectWork, world: World): string {
  if (work.kind === 'tool') return `${work.server}: ${work.tool}`.replace(/\s+/g, ' ');
  const [verb, paths] = work.kind === 'edit' ? [work.verb, work.files.map(({ path }) => path)] : ['read', work.paths];
  const names = paths.map((path) => shortPath(path, world).replaceAll('\n', ' '));
  return `${verb} ${listed(names, 6)}`;
}

export function assessWork(query: string, work: DirectWork, session: Session): Proposal {
  // The plan is only for the history. It is a comment, so that `drift again` on its row does nothing.
  const recordedAs = `# ${titleOf(work, session.world)}`;
  return checked({ query, plan: planOf(recordedAs), work, unrepeatable: true, recordedAs }, session);
}

export function questionError({ clarification_needed: questions = [] }: Plan): DriftError {
  const asked = questions.map(({ question, options }) =>
    options?.length ? `${question} (${options.join(', ')})` : question,
  );
  return new DriftError(`The model asks: ${asked.join(' ')}`, 'Put the answer in the request.');
}
