// A plan with its verdict.
import { dirname } from 'node:path';
import { DriftError } from '../core/errors.ts';
import { shortPath } from '../core/paths.ts';
import { commandsOf, type Plan, planOf } from '../core/plan.ts';
import { listed } from '../core/words.ts';
import { exists } from '../effects/files/locate.ts';
import { quote } from '../effects/shell/quote.ts';
import { check } from '../safety/check.ts';
import type { Proposal, Session } from './front.ts';

export interface EditedFile {
  /** Absolute. */
  path: string;
  deletes?: boolean;
}

/** The one place where a plan is checked. All that follows is handed this reading. */
export function assess(query: string, plan: Plan, { world, settings }: Session): Proposal {
  const checked = check(commandsOf(plan), world, settings.rules);
  const { risk } = checked.verdict;
  // The plan's risk is the checker's, whatever the model said.
  return { ...checked, query, plan: { ...plan, risk: risk === 'blocked' ? 'high' : risk } };
}

/** An edit goes down the same path as a command: it is checked and saved as the command that would make it. */
export function assessEdit(query: string, verb: string, files: readonly EditedFile[], session: Session): Proposal {
  const commands = files.map(({ path, deletes }) => {
    if (deletes) return `rm ${quote(path)}`;
    return `${exists(dirname(path)) ? '' : `mkdir -p ${quote(dirname(path))} && `}echo content > ${quote(path)}`;
  });
  const names = files.map(({ path }) => shortPath(path, session.world).replaceAll('\n', ' '));
  // A comment, so that `drift again` on its row does nothing.
  const recordedAs = `# ${verb} ${listed(names, 6)}`;
  return { ...assess(query, planOf(commands.join('\n')), session), isStandIn: true, unrepeatable: true, recordedAs };
}

export function questionError({ clarification_needed: questions = [] }: Plan): DriftError {
  const asked = questions.map(({ question, options }) =>
    options?.length ? `${question} (${options.join(', ')})` : question,
  );
  return new DriftError(`The model asks: ${asked.join(' ')}`, 'Put the answer in the request.');
}
