// How surely a run is the author of a change, by what its command names.

import { groupBy } from '../../core/lists.ts';
import { ancestors } from '../../core/paths.ts';
import { mayMatch } from '../../effects/shell/glob.ts';
import type { Root } from '../snapshot/scope.ts';

export const CLAIM = { none: -1, guessed: 0, area: 1, named: 2 };

export type Claims = (path: string) => number;

/** How well a run's roots explain a change at a path. */
export function claimsOf(roots: readonly Root[]): Claims {
  const byPath = groupBy(roots, ({ path, around }) => (around ? undefined : path));
  const claimOf = ({ path: top, reach, guessed, pattern }: Root, path: string): number => {
    if (reach === 'entry' && path !== top) return CLAIM.none;
    const [name = ''] = path.slice(top.length + 1).split('/', 1);
    if (guessed || (pattern !== undefined && !mayMatch(pattern)(name))) return CLAIM.guessed;
    return reach === 'area' ? CLAIM.area : CLAIM.named;
  };
  return (path) =>
    Math.max(
      CLAIM.none,
      ...[path, ...ancestors(path)].flatMap((top) => byPath.get(top) ?? []).map((root) => claimOf(root, path)),
    );
}
