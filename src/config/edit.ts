import { realpathSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { orUndefined } from '../core/errors.ts';
import { readText, replaceFile } from '../core/files.ts';
import { driftPath, ensureDriftHome } from './home.ts';
import { readConfig } from './settings.ts';

/** Sets or removes one key, and keeps the file's comments and layout. A broken file throws, and is left alone. */
export function writeSetting(key: string | string[], value: unknown): void {
  const old = [key].flat().reduce((inner, part) => Object(inner)[part], readConfig() as unknown);
  if (old === undefined && value === undefined) return;
  ensureDriftHome();
  const path = driftPath('config.json');
  const text = readText(path) || '{}\n';
  const edits = modify(text, [key].flat(), value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  replaceFile(orUndefined(() => realpathSync(path)) ?? path, applyEdits(text, edits), { flush: true });
}
