import { accessSync, closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, MALFORMED, UNREACHABLE } from './errors.ts';
import { native } from './file-names.ts';

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** UTF-8, without its byte-order mark. */
export const decodeText = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** For a file that is written back: `text` behind whatever decoding took from the start of the old bytes. */
export function withMarkOf(old: Buffer, text: string): string {
  return old.toString('utf8', 0, old.length - Buffer.byteLength(decodeText(old))) + text;
}

/** Undefined if there is no such file. */
export function readText(path: string): string | undefined {
  return attempt(['ENOENT'], () => decodeText(readFileSync(path)));
}

/** For Drift's own records. Undefined if there is none that this user can read, or it is no JSON. */
export function readJson<T>(path: string): T | undefined {
  return attempt([...UNREACHABLE, ...MALFORMED, 'EISDIR'], () => JSON.parse(readText(path) ?? '')) ?? undefined;
}

/** Readers see the old content or the new, never a part. `flush` also carries that through a power cut. */
export function replaceFile(path: string, data: string | Uint8Array, { flush = false, mode = 0o600 } = {}): void {
  makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, data, { mode, flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function withFile<T>(path: string, flags: number | string, work: (file: number) => T): T {
  const file = openSync(native(path), flags, 0o600);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

/** `mode` is made of the flags of access(2), such as `constants.W_OK`. */
export function canAccess(path: string, mode: number): boolean {
  return attempt(UNREACHABLE, () => accessSync(native(path), mode) ?? true) ?? false;
}
