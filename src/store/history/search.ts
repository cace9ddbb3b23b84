// Finds runs by words, by folder, or by a file that they changed.

import { isWithin } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import { loadSnapshot } from '../runs/load.ts';
import { endsOf, isQuiet, snapshotIds } from '../runs/record.ts';
import type { HistoryRow, ReadOptions } from './history.ts';

export interface Search {
  /** Each must stand in the request, the command, the id or a changed file's name, in any case and with any accents. */
  words?: string | undefined;
  /** The run started in this folder or below it. */
  folder?: string | undefined;
  /** The run changed this path, or something in it. */
  file?: string | undefined;
  since?: number | undefined;
}

const plain = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/** Known for as long as its snapshot is kept. */
function changedPaths({ snapshot_id: id }: HistoryRow): { path: string; holdsMore: boolean }[] {
  const changes = loadSnapshot(id ?? '')?.files.filter((change) => !isQuiet(change)) ?? [];
  return changes.flatMap((change) => endsOf(change).map((path) => ({ path, holdsMore: change.to !== undefined })));
}

export function searchFor({ words: text = '', folder, file, since }: Search): ReadOptions {
  const words = plain(text).split(/\s+/).filter(Boolean);
  // A typed line that changed nothing is kept only so that undo stops at it.
  const isListed = ({ by, unchanged }: HistoryRow): boolean => by !== 'shell' || !unchanged;
  if (words.length === 0 && !folder && !file) return { since, matches: isListed };
  const saved = new Set(snapshotIds());
  // Plain text stands in the JSON as it is, unless the Python Drift has escaped its letters.
  const hints = words.map((word) => /^[\w.-]*/.exec(word)?.[0] ?? '');
  return {
    since,
    mayHold(line) {
      if (saved.has(/"snapshot_id": ?"([^"]+)"/.exec(line)?.[1] ?? '')) return true;
      const folded = plain(line);
      return !file && (line.includes('\\u') || hints.every((hint) => folded.includes(hint)));
    },
    matches(row) {
      const { cwd = '' } = row;
      if (!isListed(row) || (folder && !isWithin(cwd, folder))) return false;
      const said = plain([row.query, row.prompt, ...commandsOf(row.plan)].join('\n'));
      const missing = words.filter((word) => !said.includes(word) && !(word.length > 3 && row.id.startsWith(word)));
      if (missing.length === 0 && !file) return true;
      const changed = changedPaths(row);
      if (file && !changed.some(({ path, holdsMore }) => isWithin(path, file) || (holdsMore && isWithin(file, path))))
        return false;
      const names = plain(changed.map(({ path }) => (isWithin(path, cwd) ? path.slice(cwd.length) : path)).join('\n'));
      return missing.every((word) => names.includes(word));
    },
  };
}
