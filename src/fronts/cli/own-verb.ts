// Runs a verb of Drift's that a model has proposed, as if the user had typed it.
import { spawnSync } from 'node:child_process';
import { EXIT } from '../../core/errors.ts';
import { argumentsOf, type RecordCall, typedForm } from '../../effects/record-call.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import { isConfirmed, unconfirmedError } from '../../workflow/policy.ts';
import { Output } from '../terminal/output.ts';
import { commandRows, doubtRows } from '../terminal/views/plan.ts';

export function runOwnVerb(call: RecordCall, proposal: Proposal, { consent, front, settings, world }: Session): number {
  const page = new Output(process.stderr);
  page.print([...commandRows(page, typedForm(call, world)), ...doubtRows(page, proposal)]);
  const [{ readOnly }, isAgreed] = [proposal.verdict, isConfirmed(proposal, consent)];
  // The verb itself would ask for the `--yes` that the user has given.
  if (consent.yes && !isAgreed && !settings.dry_run && !front.interactive) throw unconfirmedError(proposal, consent);
  const flags = readOnly ? [] : settings.dry_run ? ['--dry-run'] : isAgreed ? ['--yes'] : [];
  const words = [process.argv[1] as string, ...argumentsOf(call, flags)];
  return spawnSync(process.execPath, words, { stdio: 'inherit' }).status ?? EXIT.cancelled;
}
