import { once } from 'node:events';
import { closeSync, openSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { execa } from 'execa';
import { attempt, DriftError, EXIT, UNREACHABLE } from '../core/errors.ts';
import { newGroupMembers, ownGroup, signalAll, stopAll } from './job.ts';
import { findProgram } from './probe.ts';
import { hasTerminal } from './terminal.ts';

export interface RunOptions {
  /** 0 is no limit. Undefined is no limit with a terminal, and five minutes without. */
  timeoutSeconds: number | undefined;
  /** Drift has read its own standard input, so the command gets the terminal instead. */
  stdinIsSpent?: boolean;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Takes the command's output. The command then has no terminal and no input, unless `keepsTerminal`. */
  onOutput?: ((text: string) => void) | undefined;
  keepsTerminal?: boolean;
  onStart?: ((pid: number) => void) | undefined;
  signal?: AbortSignal;
}

export interface Outcome {
  exitCode: number;
  timedOutAfter?: number;
}

const UNATTENDED_TIMEOUT_SECONDS = 300;
/** As timeout(1) exits. */
const TIMED_OUT = 124;
const LAST_OUTPUT_MS = 200;
const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs a bash script with live output. A signal to Drift goes to the command, so that Drift lives to record the end. */
export async function runScript(script: string, options: RunOptions): Promise<Outcome> {
  const { timeoutSeconds, stdinIsSpent, cwd, env, onOutput } = options;
  if (cwd === undefined && !attempt(UNREACHABLE, () => realpathSync.native('.')))
    throw new DriftError('This folder has been deleted, so nothing was run.', 'Go to another one with `cd`.');
  const isApart = onOutput !== undefined && !options.keepsTerminal;
  const attended = !isApart && hasTerminal();
  const members = attended ? await newGroupMembers() : ownGroup;
  const keyboard = stdinIsSpent && attended ? openSync('/dev/tty', 'r+') : undefined;
  const stdin = stdinIsSpent || isApart ? ((keyboard as 3 | undefined) ?? 'ignore') : 'inherit';

  let stopping: Promise<void> | undefined;
  let received: NodeJS.Signals | undefined;
  const stop = (): void => {
    stopping ??= members(shell.pid as number).then(stopAll);
  };
  // A key on the terminal has reached the command already, and a program such as an editor may just carry on.
  const fromKeyboard = attended && [0, 1, 2].some((descriptor) => isatty(descriptor));
  const onSignal = (signal: NodeJS.Signals): void => {
    const isKey = signal === 'SIGINT' || signal === 'SIGQUIT';
    if (isKey && fromKeyboard) {
      received = signal;
      return;
    }
    if (isKey && !received) void members(shell.pid as number).then((pids) => signalAll(pids, signal));
    setTimeout(stop, isKey ? 1000 : 0).unref();
    received = signal;
  };
  // Before the start: a signal just after it would otherwise end Drift and leave the command running.
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const stopListening = (): void => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };

  // Without --norc, bash reads ~/.bashrc when it thinks that sshd started it.
  const shell = execa(findProgram('bash') ?? 'bash', ['--norc', '-c', script], {
    argv0: 'bash',
    stdio: [stdin, onOutput ? 'pipe' : 'inherit', isApart ? 'pipe' : 'inherit'],
    cwd,
    env,
    extendEnv: false,
    buffer: false,
    detached: !attended,
    cleanup: false,
    reject: false,
  });
  for (const stream of onOutput ? [shell.stdout, shell.stderr] : [])
    stream?.setEncoding('utf8').on('data', onOutput as never);
  if (shell.pid === undefined) {
    stopListening();
    throw new DriftError(
      `Could not start bash (${(await shell).originalMessage}).`,
      'Check that bash is on your PATH.',
    );
  }

  options.onStart?.(shell.pid);

  const limit = timeoutSeconds ?? (attended ? 0 : UNATTENDED_TIMEOUT_SECONDS);
  let timedOut = false;
  const onTimeout = (): void => {
    timedOut = true;
    stop();
  };
  const timer = limit > 0 ? setTimeout(onTimeout, limit * 1000) : undefined;

  options.signal?.addEventListener('abort', stop);
  if (options.signal?.aborted) stop();

  const [code, signal] = (await once(shell, 'exit')) as [number | null, NodeJS.Signals | null];
  // A job that it left in the background keeps the pipes open.
  await Promise.race([shell, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
  clearTimeout(timer);
  options.signal?.removeEventListener('abort', stop);
  const ending = received && !fromKeyboard ? received : signal;
  const exitCode = ending ? 128 + constants.signals[ending] : (code ?? EXIT.failure);
  // bash starts background jobs deaf to Ctrl+C.
  if (exitCode === EXIT.cancelled && (received || signal)) stop();
  await stopping;
  stopListening();
  if (keyboard !== undefined) closeSync(keyboard);
  return timedOut ? { exitCode: TIMED_OUT, timedOutAfter: limit } : { exitCode };
}
