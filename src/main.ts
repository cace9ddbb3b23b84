// Finds the verb, runs it, and turns an error into its exit code.
import { route } from './fronts/cli/route.ts';
import { VERBS } from './fronts/cli/verb-table.ts';

async function main(argv: readonly string[]): Promise<void> {
  const { verb, flags, operands } = route(argv);
  if (verb.skipsFlagParser && flags.length === 0) return process.exit(await (await verb.load())(operands, {}, VERBS));
  // `drift history | head` closes the pipe early.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const exitCode = await (await import('./fronts/cli/program.ts'))
    .runProgram(argv)
    .catch(async (error: unknown) => (await import('./fronts/terminal/failure.ts')).exitCodeFor(error));
  // Exit once the output is out: a lookup that lost a race, or an open pipe, must not hold the prompt.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
}

// The launcher sets NODE_OPTIONS aside so that Drift can start. The user's commands get it back.
if (process.env.DRIFT_NODE_OPTIONS) process.env.NODE_OPTIONS = process.env.DRIFT_NODE_OPTIONS;
delete process.env.DRIFT_NODE_OPTIONS;
// A file that is not there is an everyday answer, and its stack would cost more than the look.
if (!process.env.DRIFT_DEBUG) Error.stackTraceLimit = 0;
void main(process.argv.slice(2));
