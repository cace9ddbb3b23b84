// A file's text, for the chat's tools and the page.

import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { DriftError, errorSentence, UNREACHABLE } from '../core/errors.ts';
import { decodeText } from '../core/files.ts';
import { byteSize } from '../core/words.ts';

const LARGEST_BYTES = 5_000_000;

/** What it can fail with to read a file that is none of Drift's. */
export const NOT_READABLE_AS_TEXT: readonly string[] = [...UNREACHABLE, 'EISDIR', 'DriftError'];

/** As `errorSentence`, but the system's refusal of a file is in plain words too. */
export function failureText(error: unknown): string {
  const {
    errno = 0,
    syscall,
    path = syscall === 'write' ? 'The file' : undefined,
  } = (error ?? {}) as NodeJS.ErrnoException;
  const [code, cause] = (path && getSystemErrorMap().get(errno)) || [];
  if (code === 'EACCES') return `You have no permission to open ${path} for that. \`ls -ld\` shows its owner and mode.`;
  return cause ? `${path} cannot be used: ${cause}.` : errorSentence(error);
}

function bytesIn(path: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new DriftError(`There is no file ${path}.`);
  if (!stats.isFile()) throw new DriftError(`${path} is not a plain file.`);
  if (stats.size > LARGEST_BYTES)
    throw new DriftError(`${path} is larger than ${byteSize(LARGEST_BYTES)}.`, 'Use a command on it.');
  const bytes = readFileSync(path);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new DriftError(`${path} is not UTF-8 text.`, 'Use a command on it.');
  return bytes;
}

export const textIn = (path: string): string => decodeText(bytesIn(path));

/** For a file that is to be edited: with its byte-order mark. */
export const exactTextIn = (path: string): string => bytesIn(path).toString();
