// What the chat's tools may do unasked.
import type { Settings, ToolName } from '../config/schema.ts';
import { DriftError } from '../core/errors.ts';
import type { Proposal } from '../workflow/front.ts';
import type { Policy } from '../workflow/policy.ts';
import type { Action, Result } from './tools/tool.ts';

/** A call that is not done, with what the model and the user are told. */
export class Refused extends DriftError {
  readonly result: Result;

  constructor(result: Result) {
    super(result.text);
    this.result = result;
  }
}

export const declined = (): Refused =>
  new Refused({ text: 'The user declined this. Do not try it in another way.', status: 'declined' });

function blocked({ verdict }: Proposal): Refused | undefined {
  if (verdict.risk !== 'blocked') return undefined;
  const reason = verdict.reasons[0]?.message;
  return new Refused({ text: `This is blocked, and was not run. ${reason}`, status: 'blocked', outcome: reason });
}

/** `wasShown`: the user has seen this call's preview already. */
export function toolPolicy(
  settings: Settings,
  tool: ToolName | undefined,
  action: () => Action,
  wasShown: boolean,
): Policy {
  const chosen = (tool && settings.tools[tool]) ?? 'safe';
  const isSafe = ({ verdict }: Proposal): boolean => verdict.readOnly && !action().concern;
  // `auto` is what --yes is: high risk is still asked about.
  const needsYes = (proposal: Proposal): boolean =>
    chosen === 'auto' ? proposal.verdict.risk === 'high' : chosen === 'ask' || !isSafe(proposal);
  return {
    forbids: blocked,
    isWatched: (proposal) => !wasShown && needsYes(proposal),
    rule({ proposal }) {
      if (settings.dry_run && !action().onlyLooks && !isSafe(proposal)) return 'show';
      return needsYes(proposal) ? 'ask' : 'run';
    },
  };
}
