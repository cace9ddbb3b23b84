import { statSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { childrenOf } from '../../core/file-names.ts';

/** A record is replaced and never written in place, so the time of the folder around it tells of each change. */
function stampOf(name: string): string {
  const paths = [driftPath(name), ...childrenOf(driftPath(name)).map((inner) => driftPath(name, inner))];
  return paths
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.size} ${stats?.mtimeMs}`)
    .join();
}

/** The page asks every second. `read` is called again only when one of these in Drift's folder has changed. */
export function untilChanged<Input extends unknown[], Output>(
  names: string[],
  read: (...input: Input) => Output,
): (...input: Input) => Output {
  let last: { key: string; output: Output } | undefined;
  return (...input) => {
    const key = JSON.stringify([input, names.map(stampOf)]);
    if (last?.key !== key) last = { key, output: read(...input) };
    return last.output;
  };
}
