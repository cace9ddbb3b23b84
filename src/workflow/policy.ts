// What may run unasked. Each front end has a policy, and `prepare` does the rest for all of them.
import { DriftError, EXIT } from '../core/errors.ts';
import type { Offer, Proposal, Session } from './front.ts';
import { questionError } from './proposal.ts';

/** Run it unasked, ask a person, only show it, or refuse it with this error. */
export type Ruling = 'run' | 'ask' | 'show' | DriftError;

export interface Policy {
  /** A refusal that follows from the verdict alone, so that nothing is rehearsed for it. */
  forbids(proposal: Proposal): DriftError | undefined;
  /** Whether someone will read the preview, which makes a rehearsal worth more time. */
  isWatched(proposal: Proposal): boolean;
  rule(offer: Offer): Ruling | Promise<Ruling>;
}

export function refusalOf({ verdict }: Proposal, searchOnly: boolean): DriftError | undefined {
  if (verdict.risk === 'blocked')
    return new DriftError(
      'This command is blocked, and nothing was run.',
      'If you mean it, you can still type it yourself.',
      EXIT.refused,
    );
  if (!searchOnly || verdict.readOnly) return undefined;
  return new DriftError(
    '`drift find` runs only a command that is sure to change nothing, and this one may change something.',
    'Ask with plain `drift` to review it.',
    EXIT.refused,
  );
}

function whyYesIsNotEnough({ verdict, notes }: Proposal): string | undefined {
  if (verdict.risk === 'high') return 'it is high risk';
  if (notes?.hasFailed) return 'it failed when Drift tried it';
  return notes?.doubts.length && !verdict.readOnly
    ? 'Drift has a doubt about it, and it may change something'
    : undefined;
}

/** Whether the user's flags confirm it. */
const isConfirmed = (proposal: Proposal, { yes, force }: Session['consent']): boolean =>
  Boolean(yes && (force || !whyYesIsNotEnough(proposal)));

function unconfirmedError(proposal: Proposal, { yes }: Session['consent']): DriftError {
  return new DriftError(
    `Nothing was run: ${yes ? whyYesIsNotEnough(proposal) : 'there is no terminal to confirm on'}.`,
    `Add ${whyYesIsNotEnough(proposal) ? '--yes --force' : '--yes'} to run it.`,
    EXIT.refused,
  );
}

/** The command line and the widgets: a person confirms, unless their flags already have. */
export function byConsent({ consent, front, settings }: Session, searchOnly: boolean = false): Policy {
  return {
    forbids: (proposal) => refusalOf(proposal, searchOnly),
    isWatched: (proposal) => settings.dry_run || !isConfirmed(proposal, consent),
    rule({ proposal }) {
      if (settings.dry_run) return 'show';
      if (proposal.plan.clarification_needed && !front.interactive) return questionError(proposal.plan);
      if (isConfirmed(proposal, consent)) return 'run';
      return front.interactive ? 'ask' : unconfirmedError(proposal, consent);
    },
  };
}
