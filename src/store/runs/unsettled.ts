// running/ID marks each run whose record may still change, so that a new run need not look at thousands of old ones.
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { orUndefined } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { beforePath, markPath, snapshotIds } from './record.ts';

/** A store that an earlier release wrote has no marks yet. */
const unmarkedIds = (): string[] => snapshotIds().filter((id) => existsSync(beforePath(id)));

export function unsettledIds(): string[] {
  return orUndefined(() => readdirSync(markPath())) ?? unmarkedIds();
}

export function markUnsettled(id: string): void {
  if (!existsSync(markPath())) {
    const draft = makePrivateFolder(`${markPath()}.${process.pid}.tmp`);
    for (const other of unmarkedIds()) writeFileSync(`${draft}/${other}`, '');
    orUndefined(() => renameSync(draft, markPath()));
    rmSync(draft, { recursive: true, force: true });
  }
  writeFileSync(markPath(id), '');
}

export function markSettled(id: string): void {
  rmSync(markPath(id), { force: true });
}
