// File names are bytes, and need not be UTF-8. In a string, each byte of such a name becomes a lone surrogate.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readlinkSync } from 'node:fs';

const ESCAPED_BYTE = /[\udc80-\udcff]/u;

function fromBytes(bytes: Buffer): string {
  return isUtf8(bytes)
    ? bytes.toString()
    : String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
}

/** The path as the file system needs it. */
export function native(path: string): string | Buffer {
  if (!ESCAPED_BYTE.test(path)) return path;
  return Buffer.concat(
    [...path].map((char) => (ESCAPED_BYTE.test(char) ? Buffer.of(char.charCodeAt(0) & 0xff) : Buffer.from(char))),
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
