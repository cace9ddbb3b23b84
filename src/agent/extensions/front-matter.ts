// Markdown with YAML front matter, as skills and sub-agents are written.
import { statSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { attempt, DriftError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { clipped } from '../../core/words.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { isSecretPath } from '../../effects/files/secrets.ts';

const LARGEST_BYTES = 1_000_000;
const LONGEST_DESCRIPTION = 1024;

export class Document {
  readonly body: string;
  /** Each key's own lines. They are parsed one by one, so that a stray colon in one costs nothing else. */
  private readonly fields = new Map<string, string>();

  constructor(path: string) {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > LARGEST_BYTES) throw new DriftError('It is not a text file of at most 1 MB.');
    if (isSecretPath(physicalPath(path))) throw new DriftError('It leads to a file that may hold secrets.');
    const text = (readText(path) ?? '').replace(/\r\n?/g, '\n');
    if (text.includes('\0')) throw new DriftError('It is not UTF-8 text.', 'Save it as UTF-8.');
    const [, head, body = text] = /^\s*---[^\S\n]*\n((?:.*\n)*?)[^\S\n]*---[^\S\n]*(?:\n|$)([\s\S]*)/.exec(text) ?? [];
    if (head === undefined && /^\s*---/.test(text))
      throw new DriftError('Its front matter is not closed.', 'End that with a line of three dashes.');
    this.body = body.trim();
    const [indent = ''] = /^[^\S\n]*(?=\S)/m.exec(head ?? '') ?? [];
    for (const field of (head ?? '').replace(new RegExp(`^${indent}`, 'gm'), '').split(/^(?=[\w-]+\s*:)/m)) {
      const [, key, value = ''] = /^([\w-]+)\s*:(.*)/s.exec(field) ?? [];
      if (key) this.fields.set(key.toLowerCase().replace(/[-_]/g, ''), value.replace(/^[^\S\n]+/, ''));
    }
  }

  /** Keys are given in lower case, without dashes. */
  private value(key: string): unknown {
    const raw = this.fields.get(key);
    if (!raw) return raw;
    const document = parseDocument(`key: ${raw}`, { schema: 'failsafe', logLevel: 'error' });
    // A value that starts with `*` is taken for a YAML alias, which leads nowhere.
    return (document.errors.length === 0 ? attempt(['ReferenceError'], () => document.toJS().key) : undefined) ?? raw;
  }

  text(key: string): string {
    const value = this.value(key);
    return (typeof value === 'string' ? value : (this.fields.get(key) ?? '')).replace(/\s+/g, ' ').trim();
  }

  /** A list, or names parted by commas or blanks. Undefined where the key has no such value. */
  names(key: string): string[] | undefined {
    const value = this.value(key);
    if (Object(value) === value && !Array.isArray(value)) return undefined;
    const text = Array.isArray(value) ? value.join(' ') : this.text(key);
    return text || Array.isArray(value) ? (text.replace(/\([^)]*\)/g, '').match(/[\w*][\w*-]*/g) ?? []) : undefined;
  }

  /** The names that a map such as `{write: false}` turns off. */
  turnedOff(key: string): string[] {
    return Object.entries(Object(this.value(key))).flatMap(([name, value]) =>
      /^(false|no|deny)$/i.test(String(value)) ? name : [],
    );
  }

  nameOr(fallback: string): string {
    return clipped((this.text('name') || fallback).replace(/[\s/]+/g, '-'), 64);
  }

  get description(): string {
    const paragraph = this.body
      .split(/\n\s*\n/)
      .map((part) => part.replace(/^#.*/gm, '').trim())
      .find(Boolean);
    return clipped(this.text('description') || (paragraph ?? '').replace(/\s+/g, ' '), LONGEST_DESCRIPTION);
  }
}
