// Drift's hooks in an agent's own settings file. All else in that file stays as it is.
import { lstatSync, rmSync } from 'node:fs';
import type { JSONPath } from 'jsonc-parser';
import { type Fields, fieldsOf } from '../../coding-agents/fields.ts';
import { editedJson, saveJson } from '../../config/edit.ts';
import { parseJsonObject } from '../../config/json.ts';
import { isObject } from '../../config/json-text.ts';
import { DriftError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';

interface OwnHook {
  event: string;
  matcher: unknown;
  command: string;
  place: JSONPath;
}

const LEFT_ALONE = 'Correct that; the file was left as it is.';

export class HooksFile {
  private readonly path: string;
  private readonly isOwn: (command: string) => boolean;
  /** Keys that the client needs in any such file. */
  private readonly required: Fields;

  constructor(path: string, isOwn: (command: string) => boolean, required: Fields) {
    this.path = path;
    this.isOwn = isOwn;
    this.required = required;
  }

  /** A hook stands alone, or in a group that may hold the user's too. */
  ownHooks(text: string = this.read()): OwnHook[] {
    return Object.entries(this.eventsIn(text)).flatMap(([event, list]) =>
      (Array.isArray(list) ? list : []).map(fieldsOf).flatMap((item, index) => {
        const hooks = Array.isArray(item.hooks)
          ? item.hooks.map((hook, inner) => ({ command: fieldsOf(hook).command, below: ['hooks', inner] }))
          : [{ command: item.command, below: [] }];
        return hooks.flatMap(({ command, below }) =>
          typeof command === 'string' && this.isOwn(command)
            ? { event, matcher: item.matcher, command, place: ['hooks', event, index, ...below] }
            : [],
        );
      }),
    );
  }

  replaceOwn(hooks: readonly [event: string, entry: object][]): void {
    let text = this.withoutOwn(this.read());
    for (const [key, value] of Object.entries(this.required))
      if (!(key in parseJsonObject(text, this.path))) text = editedJson(text, [key], value, this.path);
    for (const [event, entry] of hooks) {
      if (!Array.isArray(this.eventsIn(text)[event] ?? []))
        throw new DriftError(`"${event}" in ${this.path} is not a list.`, LEFT_ALONE);
      text = editedJson(text, ['hooks', event, -1], entry, this.path);
    }
    saveJson(this.path, text);
  }

  removeOwn(): void {
    const old = this.read();
    const text = this.withoutOwn(old);
    if (text === old) return;
    const holdsNothing = text.replace(/\s/g, '') === JSON.stringify(this.required);
    if (holdsNothing && !lstatSync(this.path).isSymbolicLink()) rmSync(this.path);
    else saveJson(this.path, text);
  }

  private read(): string {
    return readText(this.path) ?? '';
  }

  private eventsIn(text: string): Fields {
    const { hooks = {} } = parseJsonObject(text, this.path);
    if (!isObject(hooks)) throw new DriftError(`"hooks" in ${this.path} is not an object.`, LEFT_ALONE);
    return hooks;
  }

  /** A group, an event's list or "hooks" itself goes too where it held nothing else. */
  private withoutOwn(text: string): string {
    const place = this.ownHooks(text).at(-1)?.place;
    if (!place) return text;
    const data = parseJsonObject(text, this.path);
    const widened = (inner: JSONPath): JSONPath => {
      const outer = inner.slice(0, -1);
      const container = outer.reduce((value: unknown, key) => fieldsOf(value)[key], data);
      const isGroupsList = inner.length === 4;
      return outer.length > 0 && (isGroupsList || Object.keys(fieldsOf(container)).length === 1)
        ? widened(outer)
        : inner;
    };
    return this.withoutOwn(editedJson(text, widened(place), undefined, this.path));
  }
}
