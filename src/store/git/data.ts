// Reading git's own files, as they are and as a snapshot has them.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { orUndefined } from '../../core/errors.ts';
import type { FileState } from '../snapshot/file-state.ts';
import { savedBytes } from '../storage/objects.ts';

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

/** Whether two indexes differ only by a refresh, as any shell prompt may cause. The second may be a path. */
export function isRefresh(was: FileState | undefined, is: FileState | string | undefined): boolean {
  const [first, second] = [was, is].map((index) =>
    orUndefined(() =>
      staged(typeof index === 'string' ? readFileSync(index) : (savedBytes(index as FileState) as Buffer)),
    ),
  );
  return first !== undefined && first === second;
}

/** The references and logs below `data` that have been written since then, but for those in `own`. */
export function referencesMovedSince(data: string, since: string, own: ReadonlySet<string>): string[] {
  const below = (name: string): string[] =>
    (orUndefined(() => readdirSync(`${data}/${name}`, { recursive: true, encoding: 'utf8' })) ?? []).map(
      (path) => `${name}/${path}`,
    );
  const linkedHeads = below('worktrees').filter((name) => name.endsWith('/HEAD'));
  return ['HEAD', 'packed-refs', ...['refs', 'logs', 'reftable'].flatMap(below), ...linkedHeads]
    .map((name) => `${data}/${name}`)
    .filter((path) => {
      const stats = own.has(path) ? undefined : orUndefined(() => statSync(path));
      return stats?.isFile() && stats.mtimeMs > Date.parse(since) + 1;
    });
}
