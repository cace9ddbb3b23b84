// File names are bytes, and need not be UTF-8. In a string, each byte of such a name becomes a lone surrogate.

import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { attempt, UNREACHABLE } from './errors.ts';

const ESCAPED_BYTE = /[\udc80-\udcff]/u;

export const hasRawBytes = (text: string): boolean => ESCAPED_BYTE.test(text);

/** A name, a path or a list of paths. Each name is judged alone, so that it has one spelling wherever it stands. */
export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[^/\0]+/g, (name) => {
    const own = Buffer.from(name, 'latin1');
    return isUtf8(own)
      ? own.toString()
      : name.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
  });
}

/** The path as the file system needs it. */
export function native(path: string): string | Buffer {
  if (!hasRawBytes(path)) return path;
  return Buffer.concat(
    [...path].map((char) => (hasRawBytes(char) ? Buffer.of(char.charCodeAt(0) & 0xff) : Buffer.from(char))),
  );
}

export function namesIn(folder: string): string[] {
  const names = readdirSync(native(folder));
  return names.some((name) => name.includes('\ufffd')) ? readdirSync(native(folder), 'buffer').map(fromBytes) : names;
}

export function linkTarget(path: string): string {
  return fromBytes(readlinkSync(native(path), 'buffer'));
}

export function childPath(folder: string, name: string): string {
  return folder === '/' ? `/${name}` : `${folder}/${name}`;
}

/** What APFS takes for one name: any case, and any Unicode form. */
export function folded(name: string): string {
  return name.normalize('NFD').toLowerCase();
}

export function statOf(path: string): Stats | undefined {
  return attempt(UNREACHABLE, () => lstatSync(native(path), { throwIfNoEntry: false }));
}

export function childrenOf(folder: string): string[] {
  return attempt(UNREACHABLE, () => namesIn(folder)) ?? [];
}
