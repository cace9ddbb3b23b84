// What several runs have changed between them: a file that was made and removed again, or moved there and back, is left out.
import { ancestors, isWithin } from '../../core/paths.ts';
import { type Change, isQuiet } from '../runs/record.ts';
import { type FileState, isFolder, isUnsaved, sameContent } from '../snapshot/file-state.ts';
import { byPath, changeOf } from './compare.ts';

/** One file or folder, followed through the runs. It has no `before` if one of them made it. */
interface Followed {
  original: string;
  before: FileState | undefined;
  after: FileState | undefined;
  isIntact: boolean;
}

function differs({ before, after, isIntact }: Followed): boolean {
  if (!before || !after) return Boolean(before ?? after);
  return before.mode !== after.mode || !((isIntact && isUnsaved(before)) || sameContent(before, after));
}

/** `runs` are the changes of each run, oldest first. */
export function netChanges(runs: readonly (readonly Change[])[]): Change[] {
  /** By the path that each has now. */
  let live = new Map<string, Followed>();
  const gone = new Map<string, Followed>();
  const originOf = (path: string): string => {
    const folder = ancestors(path).find((above) => live.get(above)?.before);
    return folder === undefined ? path : live.get(folder)?.original + path.slice(folder.length);
  };
  for (const run of runs) {
    const changes = run.filter((change) => !isQuiet(change));
    const followed = changes.map(({ original, before, after, intact = false }): Followed => {
      const known = before ? live.get(original) : undefined;
      return { original: originOf(original), before, ...known, after, isIntact: intact && (known?.isIntact ?? true) };
    });
    for (const { original, before } of changes) if (before) live.delete(original);
    const moves = changes.filter(({ to, before }) => to !== undefined && isFolder(before)).reverse();
    const moved = (path: string): string => {
      const move = moves.find(({ original }) => isWithin(path, original));
      return move ? move.to + path.slice(move.original.length) : path;
    };
    if (moves.length > 0) live = new Map([...live].map(([path, item]) => [moved(path), item]));
    for (const [index, item] of followed.entries()) {
      const { original, to = original } = changes[index] as Change;
      if (item.after) live.set(to, item);
      else if (item.before) gone.set(item.original, item);
    }
  }
  const result = [...live].flatMap(([path, item]): Change[] => {
    // A new file in the place of one that has gone is, to a reader, a change of that file.
    const replaced = item.before ? undefined : gone.get(path);
    if (replaced) gone.delete(path);
    const { original, before, after } = replaced ? { ...replaced, after: item.after } : item;
    const isChanged = differs({ ...item, before, after });
    if (!before || original === path) return isChanged ? [changeOf(path, before, after)] : [];
    const rides = originOf(path) === original;
    return isChanged || !rides ? [{ ...changeOf(original, before, after), to: path, rides }] : [];
  });
  return [...result, ...[...gone].map(([path, { before }]) => changeOf(path, before, undefined))].sort(byPath);
}
