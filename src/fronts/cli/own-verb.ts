// Runs a verb of Drift's that a model has proposed, as if the user had typed it.
import { spawnSync } from 'node:child_process';
import { EXIT } from '../../core/errors.ts';
import { argumentsOf, type RecordCall, typedForm } from '../../effects/record-call.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import { Output } from '../terminal/output.ts';
import { commandRows } from '../terminal/views/plan.ts';

export function runOwnVerb(call: RecordCall, { verdict }: Proposal, { consent, settings, world }: Session): number {
  const page = new Output(process.stderr);
  page.print(commandRows(page, typedForm(call, world)));
  const flags = verdict.readOnly ? [] : settings.dry_run ? ['--dry-run'] : consent.yes ? ['--yes'] : [];
  const words = [process.argv[1] as string, ...argumentsOf(call, flags)];
  return spawnSync(process.execPath, words, { stdio: 'inherit' }).status ?? EXIT.cancelled;
}
