// Input comes from the terminal itself, never from a pipe, and keys typed before a question count for nothing.
import { openSync } from 'node:fs';
import { createInterface, emitKeypressEvents, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { Cancelled } from '../../core/errors.ts';

const DRAIN_MS = 25;

/** A stream of its own for each question, so that nothing is left reading when a command gets the terminal. */
export async function withKeyboard<T>(ask: (input: ReadStream) => Promise<T>): Promise<T> {
  const input = new ReadStream(openSync('/dev/tty', 'r'));
  input.setRawMode(true);
  try {
    let typed: Buffer[] = [];
    const discard = (bytes: Buffer): void => void typed.push(bytes);
    input.on('data', discard);
    do {
      if (typed.some((bytes) => bytes.includes(3))) throw new Cancelled();
      typed = [];
      await sleep(DRAIN_MS);
    } while (typed.length > 0);
    input.off('data', discard);
    return await ask(input);
  } finally {
    input.setRawMode(false);
    input.destroy();
  }
}

const cancels = ({ name, ctrl }: Key): boolean =>
  name === 'escape' || (ctrl === true && (name === 'c' || name === 'd'));

/** Hands each key to `take` until that returns something. Enter is "\r". */
export function readKeys<T>(input: ReadStream, take: (key: string) => T | undefined): Promise<T> {
  emitKeypressEvents(input, { escapeCodeTimeout: 50 } as never);
  return new Promise((resolve, reject) => {
    const onKey = (_: unknown, key: Key): void => {
      const result = cancels(key) ? new Cancelled() : take(key.name === 'enter' ? '\r' : (key.sequence ?? ''));
      if (result === undefined) return;
      input.off('keypress', onKey);
      if (result instanceof Cancelled) reject(result);
      else resolve(result);
    };
    input
      .on('keypress', onKey)
      .once('end', () => reject(new Cancelled()))
      .resume();
  });
}

/** An editable line that starts as `initial`. Undefined after Esc. */
export function readLine(input: ReadStream, prompt: string, initial: string = ''): Promise<string | undefined> {
  const editor = createInterface({ input, output: process.stderr, prompt, terminal: true, escapeCodeTimeout: 50 });
  return new Promise((resolve, reject) => {
    const onKey = (_: unknown, key: Key): void => {
      if (key.name === 'escape') editor.close();
    };
    let line: string | undefined;
    editor.on('line', (text) => {
      line ??= text;
      editor.close();
    });
    editor.on('SIGINT', () => {
      reject(new Cancelled());
      editor.close();
    });
    editor.on('close', () => {
      input.off('keypress', onKey).setRawMode(true);
      if (line === undefined) process.stderr.write('\n');
      resolve(line);
    });
    input.on('keypress', onKey);
    editor.prompt();
    editor.write(initial);
  });
}

/** While Drift waits for a model, keys are swallowed, and Esc or Ctrl+C calls `cancel`. Returns the function that ends that. */
export function watchForCancel(cancel: () => void): () => void {
  const input = new ReadStream(openSync('/dev/tty', 'r'));
  input.setRawMode(true).on('data', (bytes: Buffer) => {
    if (bytes.includes(3) || bytes.equals(Buffer.of(27))) cancel();
  });
  return () => void input.setRawMode(false).destroy();
}
