import { readFileSync, realpathSync, statSync } from 'node:fs';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { DriftError, errorCode, orUndefined } from '../core/errors.ts';
import { readText, replaceFile } from '../core/files.ts';
import { driftPath, ensureDriftHome } from './home.ts';
import { readConfig } from './settings.ts';

export function editedJson(text: string, place: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, place, value, { formattingOptions }));
}

/** Through a link, with its mode and its byte-order mark. */
export function saveJson(path: string, text: string): void {
  try {
    const file = orUndefined(() => realpathSync(path)) ?? path;
    const mark = orUndefined(() => /^\ufeff/.exec(readFileSync(file, 'utf8'))?.[0]) ?? '';
    replaceFile(file, mark + text, { flush: true, mode: statSync(file, { throwIfNoEntry: false })?.mode });
  } catch (error) {
    throw new DriftError(`${path} cannot be written (${errorCode(error)}).`, 'Make it writable, and try again.');
  }
}

/** Sets or removes one key, and keeps the file's comments and layout. A broken file throws, and is left alone. */
export function writeSetting(key: string | string[], value: unknown): void {
  const old = [key].flat().reduce((inner, part) => Object(inner)[part], readConfig() as unknown);
  if (old === undefined && value === undefined) return;
  ensureDriftHome();
  const path = driftPath('config.json');
  saveJson(path, editedJson(readText(path) || '{}\n', [key].flat(), value));
}
