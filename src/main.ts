// The one place where errors become exit codes.
import { runProgram } from './commands/program.ts';
import { DriftError, EXIT, errorCode, errorMessage } from './core/errors.ts';
import { capitalised } from './core/words.ts';
import { oneLine } from './ui/text.ts';

const SYSTEM_HINTS: Record<string, string> = {
  EACCES: 'Check the permissions of that path, or set DRIFT_HOME to a folder of your own.',
  EROFS: 'Set DRIFT_HOME to a folder that can be written.',
  ENOSPC: 'Free some disk space; `drift cleanup --all` frees what undo holds.',
};

function exitCodeFor(error: unknown): number {
  if (errorCode(error)?.startsWith('commander.')) return 0;
  const known = error instanceof DriftError;
  const hint = known ? error.hint : (SYSTEM_HINTS[errorCode(error) ?? ''] ?? 'Add --verbose for the details.');
  const exitCode = known ? error.exitCode : EXIT.failure;
  const isFault = exitCode !== 0 && exitCode !== EXIT.cancelled;
  const message = errorMessage(error).replace(/^the /, capitalised);
  process.stderr.write(`${isFault ? 'drift: ' : '  '}${oneLine([message, hint].filter(Boolean).join(' '))}\n`);
  if (!known && process.argv.includes('--verbose')) console.error(error);
  return exitCode;
}

// `drift history | head` closes the pipe early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void runProgram(process.argv.slice(2))
  .catch(exitCodeFor)
  .then((exitCode) => {
    // Exit once the output is out: a lookup that lost a race, or an open pipe, must not hold the prompt.
    process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
  });
