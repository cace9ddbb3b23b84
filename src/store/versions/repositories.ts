// A restore puts a repository's data together from the records of runs. That is sound only if nothing else has worked on it.
import { basename } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import { dataFinder, referenceStamp, referencesIn, referencesOf } from '../git/data.ts';
import type { Conflict } from '../restore/plan.ts';
import type { Change } from '../runs/record.ts';
import type { Target, VersionChanges } from './changes.ts';
import type { PastFiles } from './past-files.ts';
import { standingChanges } from './versions.ts';

type Stamps = Record<string, string | undefined>;

/** An index is left out: it is only overwritten, like any file in the way. */
const areSame = (a: Stamps, b: Stamps): boolean =>
  Object.keys({ ...a, ...b }).every(
    (name) => a[name] === b[name] || /^(worktrees\/[^/]+\/|\.\.\/.*)?index$/.test(name),
  );

/** Whether each run has found the references as the one before left them, and they are as the last one left them. */
function isOnlyWorkOfRuns(places: readonly string[], now: Stamps, { version }: Target): boolean {
  let left: Stamps | undefined;
  for (const run of version.runs) {
    const changes = standingChanges(run);
    const place = places.find((folder) => changes.some(({ original }) => isWithin(original, folder)));
    if (place === undefined) continue;
    const found: Stamps = { ...run.references[place] };
    const nameOf = (file: string): string => file.slice(place.length + 1);
    for (const { to } of changes) if (to !== undefined && isWithin(to, place)) found[nameOf(to)] = undefined;
    for (const { original, before } of changes) {
      const name = nameOf(original);
      if (isWithin(original, place) && (name in found || left?.[name])) found[name] = before && referenceStamp(before);
    }
    if (left && !areSame(left, found)) return false;
    left = run.references[place] ?? {};
  }
  return left !== undefined && areSame(left, now);
}

/** A repository that has been moved away gives its objects as they are today, which may lack those of older references. */
function hasMovedOnElsewhere(places: readonly string[], target: Target): boolean {
  const now = places.at(-1);
  if (now === undefined || now === places[0]) return false;
  const isChanged = target.version.runs.some(({ references }) => places.some((place) => references[place]));
  return isChanged && !isOnlyWorkOfRuns(places, referencesIn(now), target);
}

/** Without the changes that would damage a repository, or drop commits that no run has made. */
export function sparingRepositories(
  { changes, held }: VersionChanges,
  target: Target,
  past: PastFiles,
): VersionChanges {
  const dataOf = dataFinder();
  const then = (data: string): string => target.version.path + data.slice(target.path.length);
  const movedOn = Object.entries(referencesOf(changes))
    .filter(([data, now]) => isWithin(data, target.path) && !isOnlyWorkOfRuns([data, then(data)], now, target))
    .map(([data]) => data);
  for (const { original, before } of changes)
    if (!before && basename(original) === '.git' && hasMovedOnElsewhere(past.placesOf(then(original)), target))
      movedOn.push(original);
  const removed = new Set(changes.filter(({ after }) => !after).map(({ original }) => original));
  // Objects harm nothing, and what has been staged since may need them.
  const removesObject = ({ original, after }: Change): boolean => {
    const data = after ? undefined : dataOf(original);
    return data !== undefined && !removed.has(data) && isWithin(original, `${data}/objects`);
  };
  return {
    changes: changes.filter(
      (change) => !movedOn.some((data) => isWithin(change.original, data)) && !removesObject(change),
    ),
    held: [...held, ...movedOn.map((path): Conflict => ({ path, kind: 'commits-stay', forcible: false }))],
  };
}
