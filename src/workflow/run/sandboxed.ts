// Runs an approved plan in the sandbox. sandbox-scope.ts has decided where it may write.
import { isAbsolute } from 'node:path';
import { type Outcome, type RunOptions, runScript } from '../../runner/run.ts';
import { confined } from '../../sandbox/sandbox.ts';
import type { Session } from '../front.ts';
import type { Approval } from '../prepare.ts';

export async function runSandboxed(
  script: string,
  { proposal: { effects }, impact }: Approval,
  { world, sandbox, front }: Session,
  options: RunOptions,
): Promise<Outcome> {
  const network = sandbox?.network ?? false;
  const confinement = impact?.coverage.sandbox ?? { writable: [], readOnly: [], network };
  const named = [
    ...effects.files.flatMap(({ path }) => path ?? []),
    ...effects.scripts,
    ...effects.programs.flatMap(({ args }) => args.filter(isAbsolute)),
  ];
  const outcome = await confined({ script, confinement, world, named }, (wrapped, env) =>
    runScript(wrapped, { ...options, env }),
  );
  if (outcome.exitCode > 0 && outcome.exitCode < 124 && impact)
    front.notice(
      `It ran in a sandbox, which refuses writes to other paths${network ? '' : ' and has no network without --network'}.`,
    );
  return outcome;
}
