import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { execa } from 'execa';
import { DriftError, EXIT } from '../core/errors.ts';
import { newcomers, ownGroup, signalAll, stopAll } from './job.ts';
import { hasTerminal } from './terminal.ts';

export interface RunOptions {
  /** 0 is no limit. Undefined is no limit with a terminal, and five minutes without. */
  timeoutSeconds: number | undefined;
  /** Drift has read its own standard input, so the command gets the terminal instead. */
  stdinIsSpent: boolean;
}

export interface Outcome {
  exitCode: number;
  timedOutAfter?: number;
}

const UNATTENDED_TIMEOUT_SECONDS = 300;
/** As timeout(1) exits. */
const TIMED_OUT = 124;
const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs a bash script with live output. A signal to Drift goes to the command, so that Drift lives to record the end. */
export async function runScript(script: string, { timeoutSeconds, stdinIsSpent }: RunOptions): Promise<Outcome> {
  const attended = hasTerminal();
  const members = attended ? await newcomers() : ownGroup;
  const keyboard = stdinIsSpent && attended ? openSync('/dev/tty', 'r+') : undefined;
  const stdin = stdinIsSpent ? ((keyboard as 3 | undefined) ?? 'ignore') : 'inherit';
  // Without --norc, bash reads ~/.bashrc when it thinks that sshd started it.
  const shell = execa('bash', ['--norc', '-c', script], {
    stdio: [stdin, 'inherit', 'inherit'],
    detached: !attended,
    cleanup: false,
    reject: false,
  });
  const { pid } = shell;
  if (pid === undefined)
    throw new DriftError(
      `Could not start bash (${(await shell).originalMessage}).`,
      'Check that bash is on your PATH.',
    );

  let stopping: Promise<void> | undefined;
  let received: NodeJS.Signals | undefined;
  const stop = (): void => {
    stopping ??= members(pid).then(stopAll);
  };
  // A key on the terminal has reached the command already, and a program such as an editor may just carry on.
  const fromKeyboard = attended && [0, 1, 2].some((descriptor) => isatty(descriptor));
  const onSignal = (signal: NodeJS.Signals): void => {
    const isKey = signal === 'SIGINT' || signal === 'SIGQUIT';
    if (isKey && fromKeyboard) {
      received = signal;
      return;
    }
    if (isKey && !received) void members(pid).then((pids) => signalAll(pids, signal));
    setTimeout(stop, isKey ? 1000 : 0).unref();
    received = signal;
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);

  const limit = timeoutSeconds ?? (attended ? 0 : UNATTENDED_TIMEOUT_SECONDS);
  let timedOut = false;
  const onTimeout = (): void => {
    timedOut = true;
    stop();
  };
  const timer = limit > 0 ? setTimeout(onTimeout, limit * 1000) : undefined;

  const result = await shell;
  clearTimeout(timer);
  const ending = received && !fromKeyboard ? received : result.signal;
  const exitCode = ending ? 128 + constants.signals[ending] : (result.exitCode ?? EXIT.failure);
  // bash starts background jobs deaf to Ctrl+C.
  if (exitCode === EXIT.cancelled && (received || result.signal)) stop();
  await stopping;
  for (const signal of SIGNALS) process.off(signal, onSignal);
  if (keyboard !== undefined) closeSync(keyboard);
  return timedOut ? { exitCode: TIMED_OUT, timedOutAfter: limit } : { exitCode };
}
