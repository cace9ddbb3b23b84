// Drift's hooks in an agent's own settings file. All else in that file stays as it is.

import { lstatSync, rmSync } from 'node:fs';
import type { JSONPath } from 'jsonc-parser';
import { editedJson, saveJson } from '../../config/edit.ts';
import { parseJsonObject } from '../../config/json.ts';
import { DriftError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';

type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isOurs = (hook: unknown): boolean => isObject(hook) && /\bdrift(\.cjs)?'? hook \w+/.test(String(hook.command));

/** The lists of hooks, by event. */
function hooksIn(text: string, path: string): Record<string, unknown[]> {
  const { hooks = {} } = parseJsonObject(text, path);
  if (!isObject(hooks))
    throw new DriftError(`"hooks" in ${path} is not an object.`, 'Correct that; the file was left as it is.');
  return Object.fromEntries(
    Object.entries(hooks).filter((pair): pair is [string, unknown[]] => Array.isArray(pair[1])),
  );
}

/** Where Drift's hooks are, last first. A hook stands alone, or in a group that may hold the user's too. */
function placesOfOurs(hooks: Record<string, unknown[]>): JSONPath[] {
  const places = Object.entries(hooks).flatMap(([event, list]) => {
    const found = list.flatMap((item, index): JSONPath[] => {
      const group: unknown[] = isObject(item) && Array.isArray(item.hooks) ? item.hooks : [item];
      if (group.length > 0 && group.every(isOurs)) return [['hooks', event, index]];
      return group.flatMap((hook, inner) => (isOurs(hook) ? [['hooks', event, index, 'hooks', inner]] : []));
    });
    const isAll = found.length > 0 && found.filter((place) => place.length === 3).length === list.length;
    return isAll ? [['hooks', event]] : found;
  });
  return places.reverse();
}

function withoutOurs(text: string, path: string): string {
  const places = placesOfOurs(hooksIn(text, path));
  const rest = places.reduce((sofar, place) => editedJson(sofar, place, undefined), text);
  const isEmptied = places.length > 0 && Object.keys(parseJsonObject(rest, path).hooks ?? {}).length === 0;
  return isEmptied ? editedJson(rest, ['hooks'], undefined) : rest;
}

/** The commands of Drift's hooks there, by event. */
export function hookCommandsIn(path: string): Map<string, string> {
  const found = Object.entries(hooksIn(readText(path) ?? '', path)).flatMap(([event, list]) =>
    list
      .flatMap((item) => (isObject(item) && Array.isArray(item.hooks) ? item.hooks : [item]))
      .filter(isOurs)
      .map(({ command }): [string, string] => [event, command]),
  );
  return new Map(found);
}

/** `required` are keys that the client needs in any such file. */
export function addHooks(path: string, hooks: Record<string, object>, required: Fields): void {
  const old = readText(path) ?? '';
  let text = withoutOurs(old.trim() ? old : '{}\n', path);
  for (const [key, value] of Object.entries(required))
    if (!(key in parseJsonObject(text, path))) text = editedJson(text, [key], value);
  const present = parseJsonObject(text, path).hooks as Fields | undefined;
  for (const [event, hook] of Object.entries(hooks)) {
    if (!Array.isArray(present?.[event] ?? []))
      throw new DriftError(`"${event}" in ${path} is not a list.`, 'Correct that; the file was left as it is.');
    text = editedJson(text, ['hooks', event, -1], hook);
  }
  if (text !== old) saveJson(path, text);
}

export function removeHooks(path: string, required: Fields): void {
  const old = readText(path) ?? '';
  const text = withoutOurs(old, path);
  if (text === old) return;
  const holdsNothing = text.replace(/\s/g, '') === JSON.stringify(required);
  if (holdsNothing && !lstatSync(path).isSymbolicLink()) rmSync(path);
  else saveJson(path, text);
}
