// A repository's files depend on each other, so they are put back together or not at all.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { orUndefined } from '../core/errors.ts';
import type { Entry } from './entry.ts';
import { savedBytes } from './store.ts';

/** The .git folder that a path lies in. */
export function gitFolderOf(path: string): string | undefined {
  return /^(.*?\/\.git)\//s.exec(path)?.[1];
}

/** The modes, ids and names in an index of version 2 or 3, without the stats that `git status` keeps rewriting. */
function staged(index: Buffer): string | undefined {
  if (index.toString('latin1', 0, 4) !== 'DIRC' || index.readUInt32BE(4) > 3) return undefined;
  const rows: string[] = [];
  for (let at = 12, left = index.readUInt32BE(8); left > 0; left--) {
    const nameAt = at + (index.readUInt16BE(at + 60) & 0x4000 ? 64 : 62);
    const end = index.indexOf(0, nameAt);
    rows.push(index.toString('latin1', at + 24, at + 28), index.toString('latin1', at + 40, end));
    at += (end - at + 8) & ~7;
  }
  return rows.join('\0');
}

/** Whether the index at `path` differs from `expected` only by a refresh, as any shell prompt may cause. */
export function isRefreshedIndex(path: string, expected: Entry): boolean {
  if (!path.endsWith('/.git/index')) return false;
  const was = orUndefined(() => staged(savedBytes(expected) as Buffer));
  return was !== undefined && was === orUndefined(() => staged(readFileSync(path)));
}

/** Whether a reference has moved since then. A later commit may need objects that the run created. */
export function hasMovedOn(gitFolder: string, since: string, own: ReadonlySet<string>): boolean {
  const below = (name: string): string[] =>
    (orUndefined(() => readdirSync(`${gitFolder}/${name}`, { recursive: true, encoding: 'utf8' })) ?? []).map(
      (path) => `${name}/${path}`,
    );
  return ['HEAD', 'packed-refs', ...below('refs'), ...below('logs')].some((name) => {
    const stats = own.has(`${gitFolder}/${name}`) ? undefined : orUndefined(() => statSync(`${gitFolder}/${name}`));
    return stats?.isFile() && stats.mtimeMs > Date.parse(since) + 1;
  });
}
