import { fstatSync } from 'node:fs';
import { attempt } from '../core/errors.ts';
import type { Reporter } from '../core/reporter.ts';
import { byteSize } from '../core/words.ts';
import { Digest } from './digest.ts';

/** What fits beside the instructions in the model's window, even if every byte is a token. */
const KEPT_BYTES = 2800;
/** Where Drift waits for the end, it stops after this much of an input that has none. */
const MOST_BYTES = 200_000_000;
const SILENCE_MS = 2000;
const LONGEST_READ_MS = 6000;

export function stdinIsPiped(): boolean {
  const stats = attempt(['EBADF'], () => fstatSync(0));
  return stats !== undefined && (stats.isFIFO() || stats.isFile() || stats.isSocket());
}

function readInto(digest: Digest, waits: boolean): Promise<{ total: number; ended: boolean; isText: boolean }> {
  return new Promise((resolve) => {
    const seen = { total: 0, isText: true };
    const decoder = new TextDecoder();
    const stop = (ended: boolean): void => {
      clearTimeout(silence);
      clearTimeout(deadline);
      process.stdin.destroy();
      resolve({ ...seen, ended });
    };
    const [silence, deadline] = waits ? [] : [SILENCE_MS, LONGEST_READ_MS].map((ms) => setTimeout(stop, ms, false));
    process.stdin.on('end', () => stop(true)).on('error', () => stop(true));
    process.stdin.on('data', (chunk: Buffer) => {
      silence?.refresh();
      seen.isText &&= seen.total > 0 || !chunk.includes(0);
      if (seen.isText) digest.add(decoder.decode(chunk, { stream: true }));
      seen.total += chunk.length;
      if (waits && seen.total > MOST_BYTES) stop(false);
    });
  });
}

/** Piped input as context. With `waits`, a slow writer is waited for. */
export async function readPiped(reporter: Reporter, { keptBytes = KEPT_BYTES, waits = false } = {}): Promise<string> {
  if (!stdinIsPiped()) return '';
  const digest = new Digest(keptBytes);
  const { total, ended, isText } = await readInto(digest, waits);
  if (!ended)
    reporter.notice(
      total === 0
        ? 'Standard input stayed silent, so Drift went on without it.'
        : 'Standard input did not end, so Drift went on with what had come.',
    );
  if (!isText) {
    reporter.notice('Standard input is not text, so Drift went on without it.');
    return '';
  }
  if (digest.isTrimmed)
    reporter.notice(
      `Standard input (${byteSize(total)}) was trimmed to ${byteSize(keptBytes)}: its errors, its rare lines, its start and its end.`,
    );
  return digest.finish();
}
