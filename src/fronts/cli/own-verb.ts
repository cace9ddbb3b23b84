// Runs a verb of Drift's that a model has proposed, as if the user had typed it.
import { spawnSync } from 'node:child_process';
import { EXIT } from '../../core/errors.ts';
import { argumentsOf, typedForm } from '../../effects/record-call.ts';
import type { World } from '../../effects/world.ts';
import type { VerbDecision } from '../../workflow/prepare.ts';
import { Output } from '../terminal/output.ts';
import { commandRows } from '../terminal/views/plan.ts';

export function runOwnVerb({ call, flags, isShown }: VerbDecision, world: World): number {
  const page = new Output(process.stderr);
  if (!isShown) page.print(commandRows(page, typedForm(call, world)));
  const words = [process.argv[1] as string, ...argumentsOf(call, flags)];
  return spawnSync(process.execPath, words, { stdio: 'inherit' }).status ?? EXIT.cancelled;
}
