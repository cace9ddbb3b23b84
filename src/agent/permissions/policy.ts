// What the chat's tools may do unasked.
import type { Settings, ToolPolicy } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import type { Proposal } from '../../workflow/front.ts';
import type { Policy } from '../../workflow/policy.ts';
import type { Tool, ToolAction, ToolResult, Workspace } from '../tools/tool.ts';
import { isPermitted } from './permissions.ts';

/** A call that is not done, with what the model and the user are told. */
export class Refused extends DriftError {
  readonly result: ToolResult;

  constructor(result: ToolResult) {
    super(result.text);
    this.result = result;
  }
}

export const declined = (): Refused =>
  new Refused({ text: 'The user declined this. Do not try it in another way.', status: 'declined' });

function blocked({ verdict }: Proposal, { front }: Workspace): Refused | undefined {
  if (verdict.risk !== 'blocked') return undefined;
  const reason = front.explain(verdict);
  return new Refused({ text: `This is blocked, and was not run. ${reason}`, status: 'blocked', outcome: reason });
}

export function policyOf({ name, family }: Tool, { tools }: Settings): ToolPolicy {
  return tools[name] ?? tools[family ?? name] ?? 'safe';
}

/** `wasShown`: the user has seen this call's preview already. */
export function toolPolicy(place: Workspace, tool: Tool, action: () => ToolAction, wasShown: boolean): Policy {
  const { settings } = place.session;
  const { yes, force } = place.turn.permissions;
  // `auto` is what --yes is: high risk is still asked about.
  const chosen = yes ? 'auto' : policyOf(tool, settings);
  const isSafe = ({ verdict }: Proposal): boolean => verdict.readOnly && !action().concern;
  const needsYes = (proposal: Proposal): boolean =>
    chosen === 'auto' ? proposal.verdict.risk === 'high' && !(yes && force) : chosen === 'ask' || !isSafe(proposal);
  return {
    forbids: (proposal) => blocked(proposal, place),
    isWatched: (proposal) => !wasShown && needsYes(proposal),
    async rule(offer) {
      if (settings.dry_run && !action().onlyLooks && !isSafe(offer.proposal)) return 'show';
      if (!needsYes(offer.proposal)) return 'run';
      return chosen === 'safe' && !action().alwaysAsks && (await isPermitted(offer, place)) ? 'run' : 'ask';
    },
  };
}
