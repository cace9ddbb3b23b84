import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { PathIndex } from '../../store/runs/path-index.ts';

/** Tells `drift restore Makefile src` from the request `drift restore the database from db.sql`. */
export function arePaths(words: readonly string[]): boolean {
  const plain = words.filter((word) => !/\/|\.\w/.test(word));
  if (words.length < 2 || plain.length === 0) return true;
  const index = new PathIndex();
  return plain.every((word) => existsSync(word) || index.names(resolve(word)));
}
