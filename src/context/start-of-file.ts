import { constants, lstatSync, readSync } from 'node:fs';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { decodeText, withFile } from '../core/files.ts';
import { ancestors, isCloudFolder } from '../core/paths.ts';
import { isSecretPath } from '../effects/files/secrets.ts';

const MOST_BYTES = 32_000;
/** A broken disk or network mount near the folder must not cost the answer. */
export const UNREADABLE: readonly string[] = [
  ...UNREACHABLE,
  'EIO',
  'ESTALE',
  'ENOTCONN',
  'ETIMEDOUT',
  'EHOSTDOWN',
  'ENODEV',
  'ENXIO',
  'EINVAL',
  'EAGAIN',
];

/** The first text of a plain file. Empty for a link, a secret, or a file that a read would have to download. */
export function startOfFile(path: string): string {
  const stats = attempt(UNREADABLE, () => lstatSync(path));
  // iCloud leaves an evicted file its size, and no blocks.
  const isEvicted = process.platform === 'darwin' && stats?.blocks === 0;
  if (!stats?.isFile() || isEvicted || isSecretPath(path) || ancestors(path).some(isCloudFolder)) return '';
  const bytes = Buffer.allocUnsafe(MOST_BYTES);
  const read = (file: number): string => decodeText(bytes.subarray(0, readSync(file, bytes)));
  return attempt(UNREADABLE, () => withFile(path, constants.O_RDONLY | constants.O_NONBLOCK, read)) ?? '';
}
