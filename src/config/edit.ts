// The one way to change a settings file, be it Drift's or another program's.
import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type JSONPath, parseTree } from 'jsonc-parser';
import { attempt, DENIED, DriftError, errorCode } from '../core/errors.ts';
import { readText, replaceFile, withMarkOf } from '../core/files.ts';
import { driftPath, ensureDriftHome } from './home.ts';
import { parseJsonObject } from './json.ts';
import { isObject, withValue } from './json-text.ts';

/** The same change to the parsed data, to hold the edited text against. */
function expectedData(data: unknown, [key, ...rest]: JSONPath, value: unknown): unknown {
  if (key === undefined) return value;
  const fits = typeof key === 'number' ? Array.isArray(data) : isObject(data);
  if (!fits && value === undefined) return data;
  if (typeof key === 'string') {
    const fields = isObject(data) ? data : {};
    return { ...fields, [key]: expectedData(Object.hasOwn(fields, key) ? fields[key] : undefined, rest, value) };
  }
  const items: unknown[] = Array.isArray(data) ? data : [];
  const index = key in items ? key : items.length;
  const item = expectedData(items[index], rest, value);
  return items.toSpliced(index, 1, ...(item === undefined ? [] : [item]));
}

/**
 * Sets the value at `place`, or removes it if it is undefined. The index -1 adds to a list. Comments, trailing commas and
 * line ends stay. Throws unless the result parses to exactly the data that was meant. `path` is for messages.
 */
export function editedJson(text: string, place: JSONPath, value: unknown, path: string = 'The settings file'): string {
  const plain = (data: unknown): unknown => (data === undefined ? undefined : JSON.parse(JSON.stringify(data)));
  const expected = plain(expectedData(parseJsonObject(text, path), place, value));
  if (!parseTree(text) && value === undefined) return text;
  const source = parseTree(text)?.type === 'object' ? text : `${text.trim() ? `${text.trimEnd()}\n` : ''}{}\n`;
  const edited = withValue(source, place, plain(value));
  if (isDeepStrictEqual(plain(parseJsonObject(edited, path)), expected)) return edited;
  throw new DriftError(
    `${path} is written in a way that Drift cannot change safely.`,
    `Change "${place.join('.')}" there yourself; the file was left as it is.`,
  );
}

/** Where a write lands, even through a link to a file that is not there yet. */
function writeTarget(path: string): string {
  const real = attempt(['ENOENT'], () => realpathSync(path));
  const link = real ? undefined : attempt(['ENOENT'], () => readlinkSync(path));
  return real ?? (link ? writeTarget(resolve(realpathSync(dirname(path)), link)) : path);
}

function writeKeepingMetadata(file: string, text: string): void {
  const old = statSync(file, { throwIfNoEntry: false });
  if (!old) {
    replaceFile(file, text, { flush: true });
    return;
  }
  accessSync(file, constants.W_OK);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new DriftError(`${file} is not in UTF-8.`, 'Save it as UTF-8; it was left as it is.');
  // A new file would leave the other names with the old text.
  (old.nlink > 1 ? writeFileSync : replaceFile)(file, withMarkOf(bytes, text), { flush: true });
  attempt(DENIED, () => chownSync(file, old.uid, old.gid));
  chmodSync(file, old.mode);
}

/** Writes text from `editedJson`, if it parses. Links, the mode, the owner and a byte-order mark stay. */
export function saveJson(path: string, text: string): void {
  parseJsonObject(text, path);
  try {
    writeKeepingMetadata(writeTarget(path), text);
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new DriftError(`${path} cannot be written (${errorCode(error)}).`, 'Make it writable, and try again.');
  }
}

/** Sets or removes one key in a file of Drift's own folder. A broken file throws, and is left alone. */
export function writeSetting(key: string | string[], value: unknown, file: string = 'config.json'): void {
  const path = driftPath(file);
  const old = readText(path) ?? '';
  const text = editedJson(old, [key].flat(), value, path);
  if (text === old) return;
  ensureDriftHome();
  saveJson(path, text);
}
