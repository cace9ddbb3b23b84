import { childPath, childrenOf, statOf } from '../../core/file-names.ts';
import type { Snapshot } from '../runs/record.ts';

const TIME_MS = 3000;

/** Every change sets a ctime: the file's own, or its folder's. Cloud folders are not looked into. */
export function changedInsideGaps({ gaps = [], timestamp, ended, files }: Snapshot): string[] {
  const [start, end, deadline] = [Date.parse(timestamp), Date.parse(ended ?? '') + 1, Date.now() + TIME_MS];
  const moved = new Set(files.flatMap(({ original, to }) => (to ? [original] : [])));
  const hasChanged = (path: string): boolean => {
    const stats = statOf(path);
    if (!stats || Date.now() > deadline) return false;
    if (stats.ctimeMs >= start && stats.ctimeMs <= end) return true;
    return stats.isDirectory() && childrenOf(path).some((name) => hasChanged(childPath(path, name)));
  };
  return gaps
    .filter(({ path, why }) => (why === 'dependencies' || why === 'too-many') && !moved.has(path) && hasChanged(path))
    .map(({ path }) => path);
}
