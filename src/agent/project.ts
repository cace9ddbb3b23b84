// The folder that a chat works in, and what may be read in it unasked.
import { isUtf8 } from 'node:buffer';
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DriftError, orUndefined } from '../core/errors.ts';
import { isWithin, shortPath, withHome } from '../core/paths.ts';
import { byteSize } from '../core/words.ts';
import { physicalPath } from '../effects/files/locate.ts';
import { isSecretPath } from '../effects/files/secrets.ts';
import type { World } from '../effects/world.ts';

const LARGEST_BYTES = 5_000_000;
const NOT_SEARCHED = /^(\.git|node_modules|\.venv|__pycache__)$/;

/** Not normalised: after a link, `..` leads elsewhere than it seems to. */
export function absolute(path: string, { cwd, home }: World): string {
  const expanded = withHome(path, home);
  return isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`;
}

/** A remote's address can have a token in it. */
function holdsCredentials(path: string): boolean {
  const config = path.endsWith('/.git/config') ? (orUndefined(() => textIn(path)) ?? '') : '';
  return /https?:\/\/[^/\s]+@|extraheader/i.test(config);
}

/** Why reading this path needs the user's word, if it does. */
export function concernAbout(path: string, root: string, world: World): string | undefined {
  const real = physicalPath(path);
  if (!isWithin(real, root)) return `${shortPath(real, world)} is outside the project.`;
  const isSecret =
    isSecretPath(path) || isSecretPath(real) || isWithin(real, world.driftHome) || holdsCredentials(real);
  return isSecret ? `${shortPath(real, world)} may hold secrets.` : undefined;
}

/** All below `folder`, nearest first. Links are named and not followed. */
export function* entriesBelow(
  folder: string,
  enters: (name: string) => boolean = (name) => !NOT_SEARCHED.test(name),
): Generator<{ path: string; entry: Dirent }> {
  const folders = [folder];
  for (const current of folders) {
    for (const entry of orUndefined(() => readdirSync(current, { withFileTypes: true })) ?? []) {
      const path = join(current, entry.name);
      if (entry.isDirectory() && enters(entry.name)) folders.push(path);
      yield { path, entry };
    }
  }
}

/** A file's text, with its byte-order mark and its line ends as they are. */
export function textIn(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new DriftError(`There is no file ${path}.`);
  if (!stats.isFile()) throw new DriftError(`${path} is not a plain file.`);
  if (stats.size > LARGEST_BYTES)
    throw new DriftError(`${path} is larger than ${byteSize(LARGEST_BYTES)}.`, 'Use a command on it.');
  const bytes = readFileSync(path);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new DriftError(`${path} is not UTF-8 text.`, 'Use a command on it.');
  return bytes.toString();
}
