// The one place where errors become exit codes.
import { runProgram } from './fronts/cli/program.ts';
import { exitCodeFor } from './fronts/terminal/failure.ts';

// The launcher sets NODE_OPTIONS aside so that Drift can start. The user's commands get it back.
if (process.env.DRIFT_NODE_OPTIONS) process.env.NODE_OPTIONS = process.env.DRIFT_NODE_OPTIONS;
delete process.env.DRIFT_NODE_OPTIONS;
// `drift history | head` closes the pipe early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void runProgram(process.argv.slice(2))
  .catch(exitCodeFor)
  .then((exitCode) => {
    // Exit once the output is out: a lookup that lost a race, or an open pipe, must not hold the prompt.
    process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
  });
