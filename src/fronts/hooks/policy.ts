// An agent's own client decides what may run. Drift objects only to what is blocked, or would be lost for good.

import { DriftError, EXIT } from '../../core/errors.ts';
import type { Offer, Session } from '../../workflow/front.ts';
import { lossesOf } from '../../workflow/losses.ts';
import type { Policy } from '../../workflow/policy.ts';
import { mainReason } from '../wording/reasons.ts';

export async function lossWarning(offer: Offer, { world }: Session): Promise<string | undefined> {
  const losses = lossesOf(offer);
  return losses && (await import('../wording/limits.ts')).lossesText(losses, world);
}

export function forAgent(session: Session, canAsk: boolean): Policy {
  return {
    forbids({ verdict }) {
      if (verdict.risk !== 'blocked') return undefined;
      return new DriftError(
        `Drift blocked this command, and nothing was run. ${mainReason(verdict)}`,
        'Check its paths and variables, and name only what you mean. If it is just what the user wants, ask them to run it themselves.',
        EXIT.refused,
      );
    },
    isWatched: () => false,
    async rule(offer) {
      const warning = await lossWarning(offer, session);
      if (!warning) return 'run';
      if (canAsk) return 'ask';
      return new DriftError(
        `Drift stopped this command, and nothing was run. ${warning}`,
        'Leave those paths out, or move them aside with `mv`, which can be undone. Otherwise ask the user to run it themselves.',
        EXIT.refused,
      );
    },
  };
}
