import { DriftError, EXIT, errorCode, errorMessage } from '../../core/errors.ts';
import { capitalised } from '../../core/words.ts';
import { Output } from './output.ts';
import { oneLine } from './text.ts';

const SYSTEM_HINTS: Record<string, string> = {
  EACCES: 'Check the permissions of that path, or set DRIFT_HOME to a folder of your own.',
  EROFS: 'Set DRIFT_HOME to a folder that can be written.',
  ENOSPC: 'Free some disk space; `drift cleanup --all` frees what undo holds.',
};

/** Tells the user in one line, and returns the exit code. */
export function exitCodeFor(error: unknown): number {
  // Commander ends --help and --version by throwing.
  if (errorCode(error)?.startsWith('commander.')) return 0;
  const known = error instanceof DriftError;
  const hint = known ? error.hint : (SYSTEM_HINTS[errorCode(error) ?? ''] ?? 'Set DRIFT_DEBUG=1 for the details.');
  const exitCode = known ? error.exitCode : EXIT.failure;
  const isFault = exitCode !== 0 && exitCode !== EXIT.cancelled;
  const message = errorMessage(error).replace(/^the /, capitalised);
  const text = oneLine([message, hint].filter(Boolean).join(' '));
  const page = new Output(process.stderr);
  page.print(isFault ? page.rows(`drift: ${text}`, { indent: 0 }) : page.rows(text));
  if (process.env.DRIFT_DEBUG) console.error(error);
  return exitCode;
}
