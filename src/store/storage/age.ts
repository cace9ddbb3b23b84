// Which runs have reached the cap of age. One wrong reading of the clock must not cost a file, so a run goes only
// when it has been found too old twice, a day apart.
import { driftPath } from '../../config/home.ts';
import { statOf } from '../../core/file-names.ts';
import { readJson, replaceFile } from '../../core/files.ts';
import { type Snapshot, snapshotPath } from '../runs/record.ts';

interface AgeCheck {
  at: number;
  tooOld: string[];
}

const DAY_MS = 86_400_000;
const checkPath = (): string => driftPath('cache', 'age-check.json');

export const isAgeCheckDue = (): boolean => Math.abs(Date.now() - (readJson<AgeCheck>(checkPath())?.at ?? 0)) >= DAY_MS;

/** `snapshots` has each id, with its record if that can be read. A run is never older than one before it, or than its turn. */
export function olderThan(days: number, snapshots: ReadonlyMap<string, Snapshot | undefined>): Set<string> {
  const order = (snapshot: Snapshot | undefined): number => snapshot?.sequence.began ?? Number.MAX_SAFE_INTEGER;
  const old = new Set<string>();
  const turnOf = (id: string): string => snapshots.get(id)?.row?.turn ?? id;
  let latest = 0;
  for (const [id, snapshot] of [...snapshots].sort(([, a], [, b]) => order(a) - order(b))) {
    const written = !snapshot || snapshot.sequence.restored ? (statOf(snapshotPath(id))?.mtimeMs ?? 0) : 0;
    latest = Math.max(latest, Math.min(Date.parse(snapshot?.timestamp ?? '') || 0, Date.now()));
    if (days === 0 || Date.now() - Math.max(snapshot ? latest : 0, written) >= days * DAY_MS) old.add(id);
  }
  const young = new Set([...snapshots.keys()].filter((id) => !old.has(id)).map(turnOf));
  return new Set([...old].filter((id) => !young.has(turnOf(id))));
}

/** Those of `old` that the check of an earlier day found too old as well. */
export function confirmedOld(old: ReadonlySet<string>): Set<string> {
  if (!isAgeCheckDue()) return new Set();
  const last = readJson<AgeCheck>(checkPath());
  replaceFile(checkPath(), JSON.stringify({ at: Date.now(), tooOld: [...old] }));
  return new Set(last && last.at < Date.now() ? last.tooOld.filter((id) => old.has(id)) : []);
}
