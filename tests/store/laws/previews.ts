// Holds a preview against what then happened.
import { native } from '../../../src/core/file-names.ts';
import { ancestors } from '../../../src/core/paths.ts';
import type { Item } from '../../../src/preview/preview.ts';
import { type Disk, looksAlike } from './disk.ts';

/** A preview tells of git's data in sentences, not by its files. */
const GIT_DATA = /\/(\.git|bare\.git|data)(\/|$)/;

const asBytes = (path: string): string => Buffer.from(native(path)).toString('latin1');

/** A step that fails does less than is listed, so with `hasFailed` only what is missing from the list counts. */
export function untruthsIn(listed: readonly Item[], before: Disk, after: Disk, hasFailed: boolean): string[] {
  const items = listed.map((item) => ({ ...item, path: asBytes(item.path), to: item.to && asBytes(item.to) }));
  const named = (...statuses: string[]) =>
    new Set(items.filter(({ status }) => statuses.includes(status)).map(({ path }) => path));
  const [harmed, made] = [named('deleted', 'changed'), named('created', 'changed')];
  const moves = new Map(items.flatMap(({ path, to }) => (to ? [[path, to] as const] : [])));
  const destinationOf = (path: string): string => {
    const moved = [path, ...ancestors(path)].find((place) => moves.has(place));
    return moved ? moves.get(moved) + path.slice(moved.length) : path;
  };
  const arrivals = new Set([...before.keys()].filter((path) => destinationOf(path) !== path).map(destinationOf));
  // A file with several names is listed under one of them.
  const harmedInodes = new Set([...harmed].map((path) => before.get(path)?.identity));
  const untruths: string[] = [];
  for (const [path, was] of before) {
    const [here, there] = [after.get(path), after.get(destinationOf(path))];
    const isAsListed = looksAlike(was, there) || (hasFailed && looksAlike(was, here));
    const isListed = harmed.has(path) || harmed.has(destinationOf(path)) || (here && harmedInodes.has(was.identity));
    if (!isAsListed && !isListed) untruths.push(`${path} is ${there ? 'changed' : 'gone'}, which is not listed`);
  }
  for (const path of after.keys())
    if (!before.has(path) && !made.has(path) && !arrivals.has(path))
      untruths.push(`${path} is new, which is not listed`);
  for (const { status, path } of hasFailed ? [] : items) {
    const isRemade = made.has(path) || arrivals.has(path);
    const isTrue =
      status === 'deleted' || status === 'moved' ? !after.has(path) || isRemade : after.has(destinationOf(path));
    if (!isTrue) untruths.push(`${path} is listed as ${status}, and was not`);
  }
  return untruths.filter((untruth) => !GIT_DATA.test(untruth.replace(/ is .*/s, '')));
}
