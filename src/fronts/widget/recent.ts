// The shell's last commands, as it tells them in environment variables.
import { type PastCommand, TerminalMemory } from '../../context/terminal.ts';
import { EXIT } from '../../core/errors.ts';

/** The variable goes, so that no command of Drift's inherits it. */
export function take(name: string): string {
  const value = process.env[name] ?? '';
  delete process.env[name];
  return value;
}

export function takeTerminal(): TerminalMemory {
  const status = process.env.DRIFT_LAST_STATUS;
  return new TerminalMemory(take('DRIFT_RECENT'), status ? Number(status) : undefined);
}

/** The command that failed: the one before, or the one that is piped into `drift fix`. The shell tells it only for a fix. */
export function takeFailedCommand(): PastCommand | undefined {
  const [last, exitCode] = [take('DRIFT_LAST_COMMAND').trim(), Number(take('DRIFT_LAST_STATUS'))];
  const [, piped] = /^(.*?)(?:\s*2>&1)?\s*\|&?\s*drift fix\b/s.exec(take('DRIFT_THIS_COMMAND').trim()) ?? [];
  if (piped) return { command: piped, exitCode: undefined };
  return last && exitCode && exitCode !== EXIT.cancelled && !/^drift\b/.test(last)
    ? { command: last, exitCode }
    : undefined;
}
