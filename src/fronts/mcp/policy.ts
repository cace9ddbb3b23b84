// What another agent may have done. Nobody is asked, so the user's settings alone decide.

import { DriftError } from '../../core/errors.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { rank } from '../../core/risk.ts';
import { isChange } from '../../effects/effects.ts';
import type { World } from '../../effects/world.ts';
import { leakConcern } from '../../safety/exposure.ts';
import { runsLaterFromHome } from '../../safety/runs-later.ts';
import type { Offer, Proposal, Session } from '../../workflow/front.ts';
import type { Policy } from '../../workflow/policy.ts';
import { concernText } from '../wording/concerns.ts';
import { coverageText } from '../wording/limits.ts';
import { mainReason, reasonText } from '../wording/reasons.ts';

function riskObjection({ verdict }: Proposal, { settings }: Session): string | undefined {
  if (verdict.risk === 'blocked') return `It is blocked. ${mainReason(verdict)}`;
  if (rank(verdict.risk) <= rank(settings.mcp_risk)) return undefined;
  const reasons = verdict.reasons.map(reasonText).join(' ');
  return `Its risk is ${verdict.risk}, and the setting mcp_risk is ${settings.mcp_risk}. ${reasons}`;
}

/** What has been shown, sent or run is beyond any undo. */
async function beyondUndo({ proposal: { effects }, impact }: Offer, world: World): Promise<string | undefined> {
  if (!effects.complete) return `Its effects are not fully known: ${effects.unknowns.map(reasonText).join(' ')}`;
  if (impact && !impact.coverage.full) return `Undo ${coverageText(impact.coverage, world)}`;
  const startup = [
    ...(impact?.concrete.effects ?? effects).files.filter(isChange).flatMap(({ path, link }) => [path, link]),
    ...(impact?.preview?.items ?? []).map(({ path, to }) => to ?? path),
  ].find((path) => path !== undefined && runsLaterFromHome(path, world));
  if (startup) return `It changes ${shortPath(startup, world)}, which can make other programs run code later.`;
  const concern = await leakConcern(effects, world);
  return concern && concernText(concern);
}

/** Why the command would not be run, if it would not. */
export async function objectionTo(offer: Offer, session: Session): Promise<string | undefined> {
  const { proposal } = offer;
  const { settings, world } = session;
  const { effects } = proposal;
  const tooRisky = riskObjection(proposal, session);
  if (tooRisky) return tooRisky;
  if (settings.dry_run) return 'Drift is set to a dry run.';
  // Otherwise a client could widen its own permissions.
  if (
    effects.consequences.some(({ realm }) => realm === 'drift') ||
    effects.files.some((file) => isChange(file) && file.path && isWithin(file.path, world.driftHome))
  )
    return "It changes Drift's own settings or saved copies.";
  if (settings.mcp_without_undo) return undefined;
  const cause = await beyondUndo(offer, world);
  return cause && `${cause} The setting mcp_without_undo would allow it.`;
}

const refusal = (cause: string | undefined): DriftError | undefined =>
  cause ? new DriftError(`Refused, and nothing was run. ${cause}`, 'The user can run it themselves.') : undefined;

export function bySettings(session: Session): Policy {
  return {
    forbids: (proposal) => refusal(riskObjection(proposal, session)),
    isWatched: () => false,
    rule: async (offer) => refusal(await objectionTo(offer, session)) ?? 'run',
  };
}
