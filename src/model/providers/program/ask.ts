// One run of a program that serves as a model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Cancelled, errorMessage } from '../../../core/errors.ts';
import { clipped } from '../../../core/words.ts';
import { signalAll } from '../../../runner/job.ts';
import { redact } from '../../../secrets/redact.ts';
import type { ChatRequest, Message, Reply } from '../../model.ts';
import { ModelError } from '../../transport/failures.ts';
import { LONGEST_BODY } from '../../transport/http.ts';
import type { NamedProfile } from '../provider.ts';
import { CALLERS } from './agents.ts';
import { PLAIN } from './caller.ts';
import type { ModelAgentName } from './program.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** A process that has left the program's group may hold its output open for ever. */
const LAST_OUTPUT_MS = 500;
const DEFAULT_SYSTEM = 'Answer the user.';

function transcript(turns: Message[]): string {
  if (turns.length === 1) return `${turns[0]?.content}\n`;
  const lines = turns.map(({ role, content }) => `${role === 'assistant' ? 'Assistant' : 'User'}: ${content}`);
  return `Write only the assistant's reply to the last message of this conversation.\n\n${lines.join('\n\n')}\n`;
}

/** The program has a group of its own, which no key or signal reaches. Returns what stops the watch. */
function whenDriftEnds(cleanUp: () => void): () => void {
  const stopWatching = (): void => {
    process.off('exit', cleanUp);
    for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  };
  function onSignal(signal: NodeJS.Signals): void {
    cleanUp();
    stopWatching();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  }
  process.on('exit', cleanUp);
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  return stopWatching;
}

function failure(program: string, what: string, said: string): ModelError {
  const lastLines = stripVTControlCharacters(said)
    .trim()
    .split(/\s*\n\s*/)
    .slice(-6)
    .join(' ');
  const cause = clipped(redact(lastLines), 500).replace(/\.$/, '');
  const message = `${basename(program)} ${what}${cause && `: ${cause}`}.`;
  return new ModelError('server', message, `Check that ${basename(program)} answers when you run it yourself.`);
}

export async function ask(words: string[], profile: NamedProfile, request: ChatRequest): Promise<Reply> {
  const [program = '', ...given] = words;
  const { messages, signal } = request;
  const caller = profile.command ? PLAIN : CALLERS[profile.agent as ModelAgentName];
  const system = messages.flatMap(({ role, content }) => (role === 'system' ? [content] : [])).join('\n');
  const conversation = transcript(messages.filter(({ role }) => role !== 'system'));

  const folder = mkdtempSync(join(tmpdir(), 'drift-model-'));
  const group: number[] = [];
  const stop = (): void => void signalAll(group.splice(0), 'SIGKILL');
  const cleanUp = (): void => {
    stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const stopWatching = whenDriftEnds(cleanUp);
  signal?.addEventListener('abort', stop);
  try {
    const { args, input, env } = await caller.call({
      system: system || DEFAULT_SYSTEM,
      conversation,
      folder,
      model: profile.model,
    });
    if (signal?.aborted) throw new Cancelled();
    const cwd = join(folder, 'empty');
    mkdirSync(cwd);
    const child = spawn(program, [...given, ...args], {
      cwd,
      detached: true,
      // Drift's hooks do nothing under DRIFT_AS_MODEL.
      env: { ...process.env, ...env, PWD: cwd, OLDPWD: undefined, DRIFT_API_KEY: undefined, DRIFT_AS_MODEL: '1' },
    });
    if (child.pid) group.push(-child.pid);
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (piece: string) => {
      stdout += piece;
      if (stdout.length > LONGEST_BODY) stop();
      else request.onText?.(caller.read(stdout).text);
    });
    child.stderr.setEncoding('utf8').on('data', (piece: string) => {
      stderr = (stderr + piece).slice(-4000);
    });
    // A program need not read its prompt to the end.
    child.stdin.on('error', () => {}).end(input);
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [code, killedBy] = await once(child, 'exit').catch((error: unknown) => {
      throw failure(program, 'did not start', errorMessage(error));
    });
    stop();
    await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();

    if (signal?.aborted) throw new Cancelled();
    if (stdout.length > LONGEST_BODY) throw failure(program, 'printed far more than any reply holds', '');
    const { text, error } = caller.read(stdout);
    const ending = code === 0 ? '' : killedBy ? ` (${killedBy})` : ` (exit code ${code})`;
    if (ending || (error && !text)) throw failure(program, `failed${ending}`, error || stderr || text);
    if (!text.trim() && stderr.trim()) throw failure(program, 'gave no reply', stderr);
    return { text: text.trimEnd(), finished: true };
  } finally {
    signal?.removeEventListener('abort', stop);
    stopWatching();
    cleanUp();
  }
}
