// A credential store is copied into a snapshot only if the command names it.

import { dirname } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import { exists } from '../../effects/files/locate.ts';
import { CREDENTIAL_STORES } from '../../effects/files/secrets.ts';
import { mayMatch } from '../../effects/shell/glob.ts';
import type { World } from '../../effects/world.ts';
import type { FileOperations } from './file-operations.ts';
import type { Root } from './scope.ts';
import type { Gap } from './survey.ts';

interface Credentials {
  /** The scope without them. */
  roots: Root[];
  gaps: Gap[];
  /** Those that go with a folder which the command only deletes or moves. Hard links keep their files. */
  removed: string[];
}

export function unnamedCredentials(roots: readonly Root[], operations: FileOperations, { home }: World): Credentials {
  const own = roots.filter(({ around, omitted }) => !around && !omitted);
  const result: Credentials = { roots: [...roots], gaps: [], removed: [] };
  const near = own.filter(({ path }) => isWithin(home, path) || /^\/(\.|Library)/.test(path.slice(home.length)));
  for (const store of near.length > 0 ? CREDENTIAL_STORES.map((name) => `${home}/${name}`) : []) {
    const inside = near.filter(({ path }) => isWithin(path, store));
    if (inside.some(({ guessed, mentioned }) => !guessed || mentioned)) continue;
    const above = near.filter(({ path, reach, pattern }) => {
      if (reach === 'entry' || !isWithin(store, path)) return false;
      const [name = ''] = store.slice(path === '/' ? 1 : path.length + 1).split('/', 1);
      return (reach !== 'children' || dirname(store) === path) && (pattern === undefined || mayMatch(pattern)(name));
    });
    if (inside.length + above.length === 0 || !exists(store)) continue;
    const { writes, alters, replaces, unlinks } = operations.at(store);
    if (operations.isKnown && unlinks > 0 && writes + alters + replaces === 0) result.removed.push(store);
    else {
      result.roots = [
        ...result.roots.filter((root) => !inside.includes(root)),
        { path: store, reach: 'entry', omitted: true },
      ];
      // The gap of a folder that is no project stands for these too.
      if (inside.length > 0 || above.some(({ reach }) => reach !== 'children'))
        result.gaps.push({ path: store, why: 'credentials' });
    }
  }
  return result;
}
