import { childPath } from '../core/names.ts';
import { ancestors } from '../core/paths.ts';
import { kindOf, sameEntry } from './entry.ts';
import { entriesIn, type Manifest } from './manifest.ts';
import type { Change } from './record.ts';
import { objectPath } from './store.ts';

/**
 * What differs between two manifests, parents first.
 * Nothing is concluded about a folder in `unseen`, which one of the two did not enter, unless both list it.
 */
export function changesBetween(before: Manifest, after: Manifest, unseen: Set<string>): Change[] {
  const changes: Change[] = [];
  for (const folder of new Set([...before.keys(), ...after.keys()])) {
    const [oldLine, newLine] = [before.get(folder), after.get(folder)];
    if (oldLine && newLine ? oldLine.equals(newLine) : [folder, ...ancestors(folder)].some((path) => unseen.has(path)))
      continue;
    const [oldEntries, newEntries] = [entriesIn(oldLine), entriesIn(newLine)];
    for (const name of new Set([...oldEntries.keys(), ...newEntries.keys()])) {
      const [was, is] = [oldEntries.get(name), newEntries.get(name)];
      if (sameEntry(was, is) && was?.mtime === is?.mtime) continue;
      if (kindOf(was) === 'special' || kindOf(is) === 'special') continue;
      changes.push({
        original: childPath(folder, name),
        snapshot: was?.saved ? objectPath(was.saved.object) : null,
        before: was,
        after: is,
      });
    }
  }
  return changes.sort((a, b) => (a.original < b.original ? -1 : 1));
}
