// Reads what a trial changed from the upper layers of its overlays.
import { childPath, childrenOf, linkTarget, statOf } from '../../core/file-names.ts';
import { mayBeReference } from '../../store/git/references.ts';
import type { Touched } from '../../store/snapshot/scope.ts';
import { hashFile } from '../../store/storage/objects.ts';
import { withMoves } from '../moves.ts';
import { type Item, type ItemStatus, MOST_ITEMS, smallContent, treeOf } from '../preview.ts';
import type { Layer } from './sandbox.ts';

export interface Traces {
  /** `copy` is where the trial's version of a path lies. */
  items: (Item & { copy?: string })[];
  /** Every path that undo should watch, including those that were only touched. */
  touched: Touched[];
}

const MOST_DIFFS = 200;

function statusOf(real: string, copy: string): ItemStatus | undefined {
  const [was, is] = [statOf(real), statOf(copy)];
  if (!was || !is) return 'created';
  if (was.mode !== is.mode) return 'changed';
  if (is.isSymbolicLink()) return linkTarget(real) === linkTarget(copy) ? undefined : 'changed';
  if (!is.isFile()) return undefined;
  if (was.size !== is.size || hashFile(real) !== hashFile(copy)) return 'changed';
  // Rewriting a file with the same bytes is no news. A time that was set on purpose is.
  return was.mtimeMs !== is.mtimeMs && Math.abs(is.mtimeMs - Date.now()) > 60_000 ? 'changed' : undefined;
}

function compare({ path, upper, merged }: Layer, found: Traces): void {
  const written = childrenOf(upper);
  // A folder that was removed and made again hides its old content with an attribute that Node cannot read.
  // The merged view shows that, as it shows plain deletions.
  const remaining = new Set(childrenOf(merged));
  const wasFolder = statOf(path)?.isDirectory();
  const deleted = (real: string): void => {
    found.touched.push({ path: real, tree: true });
    for (const item of treeOf(real)) if (found.items.push({ ...item, status: 'deleted' }) > MOST_ITEMS) return;
  };
  for (const name of wasFolder ? childrenOf(path) : []) if (!remaining.has(name)) deleted(childPath(path, name));

  for (const name of written.filter((other) => remaining.has(other))) {
    const [real, copy] = [childPath(path, name), childPath(upper, name)];
    const [was, is] = [wasFolder ? statOf(real) : undefined, statOf(copy)];
    const replaced = was && was.isDirectory() !== is?.isDirectory();
    if (replaced) deleted(real);
    const status = was && !replaced ? statusOf(real, copy) : 'created';
    const folder = is?.isDirectory() === true;
    if (wasFolder && (status || !folder)) found.touched.push({ path: real, tree: false });
    const [old, content] =
      (found.items.length < MOST_DIFFS || mayBeReference(real)) && !folder
        ? [status === 'created' ? Buffer.alloc(0) : smallContent(real), smallContent(copy)]
        : [];
    if (status)
      found.items.push({
        status,
        path: real,
        folder,
        bytes: is?.isFile() ? is.size : 0,
        contents: old && content && [old, content],
        copy,
      });
    if (folder) compare({ path: real, upper: copy, merged: childPath(merged, name) }, found);
  }
}

function likenessOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.mode} ${stats?.size} ${stats?.mtimeMs}`;
}

/** A file that another was moved over has not been changed: it is gone, and the other has arrived. */
function withOverwritten(items: Traces['items']): Traces['items'] {
  const files = new Set(items.filter(({ status, folder }) => !folder && status !== 'created'));
  const leavers = new Set([...files].map(({ path }) => likenessOf(path)));
  return items.flatMap((item): Traces['items'] => {
    const { path, copy } = item;
    if (!copy || !files.has(item) || !leavers.has(likenessOf(copy))) return [item];
    return [
      { status: 'deleted', path, folder: false, bytes: statOf(path)?.size ?? 0 },
      { ...item, status: 'created', contents: undefined },
    ];
  });
}

export function tracesIn(layers: readonly Layer[]): Traces {
  const found: Traces = { items: [], touched: [] };
  for (const layer of layers) compare(layer, found);
  const items = withMoves(
    withOverwritten(found.items),
    ({ path, copy = path }) => likenessOf(copy),
    ({ path }, { copy = '' }) => hashFile(path) === hashFile(copy),
  );
  return { items, touched: found.touched };
}
