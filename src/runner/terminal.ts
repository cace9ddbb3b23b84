import { closeSync, fstatSync, openSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt, UNREACHABLE } from '../core/errors.ts';

/** Whether the process has a controlling terminal, whatever its standard streams are. */
export function hasTerminal(): boolean {
  return (
    attempt([...UNREACHABLE, 'ENXIO', 'ENODEV', 'EIO', 'EBUSY'], () => closeSync(openSync('/dev/tty', 'r')) ?? true) ??
    false
  );
}

/** Tells this terminal window or pane from others. */
export function terminalId(): string | undefined {
  const descriptor = [2, 1, 0].find((candidate) => isatty(candidate));
  return process.env.DRIFT_TERMINAL || (descriptor === undefined ? undefined : `tty-${fstatSync(descriptor).rdev}`);
}
