import { fstatSync } from 'node:fs';
import { orUndefined } from '../core/errors.ts';
import { redact } from '../core/redact.ts';
import type { Reporter } from '../core/reporter.ts';
import { byteSize } from '../core/words.ts';

/** What fits beside the instructions in the model's window, even if every byte is a token. */
const KEPT_BYTES = 2800;
/** Secrets are removed from this much more at each end before the cut, which could otherwise split one. */
const MARGIN_BYTES = 14_000;
/** Where Drift waits for the end, it stops after this much of an input that has none. */
const MOST_BYTES = 200_000_000;
const SILENCE_MS = 2000;
const LONGEST_READ_MS = 6000;

export function stdinIsPiped(): boolean {
  const stats = orUndefined(() => fstatSync(0));
  return stats !== undefined && (stats.isFIFO() || stats.isFile() || stats.isSocket());
}

function readEnds(
  heldBytes: number,
  waits: boolean,
): Promise<{ head: Buffer; tail: Buffer; total: number; ended: boolean }> {
  return new Promise((resolve) => {
    const seen = { head: Buffer.alloc(0), tail: Buffer.alloc(0), total: 0 };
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
      if (seen.total < heldBytes) seen.head = Buffer.concat([seen.head, chunk]).subarray(0, heldBytes);
      seen.tail = Buffer.concat([seen.tail, chunk]).subarray(-heldBytes);
      seen.total += chunk.length;
      if (waits && seen.total > MOST_BYTES) stop(false);
    });
  });
}

/** Piped input as context: its start and its end, without secrets. With `waits`, a slow writer is waited for. */
export async function readPiped(reporter: Reporter, { keptBytes = KEPT_BYTES, waits = false } = {}): Promise<string> {
  if (!stdinIsPiped()) return '';
  const { head, tail, total, ended } = await readEnds(keptBytes + MARGIN_BYTES, waits);
  if (!ended)
    reporter.notice(
      total === 0
        ? 'Standard input stayed silent, so Drift went on without it.'
        : 'Standard input did not end, so Drift went on with what had come.',
    );
  if (head.includes(0)) {
    reporter.notice('Standard input is not text, so Drift went on without it.');
    return '';
  }
  const clean = (bytes: Buffer): Buffer => Buffer.from(redact(new TextDecoder().decode(bytes)));
  if (total <= keptBytes) return clean(head).toString().trimEnd();
  reporter.notice(
    `Standard input (${byteSize(total)}) was trimmed to its start and end, ${byteSize(keptBytes)} in all.`,
  );
  return `${clean(head).subarray(0, keptBytes / 2)}\n[…]\n${clean(tail).subarray(-keptBytes / 2)}`.trimEnd();
}
