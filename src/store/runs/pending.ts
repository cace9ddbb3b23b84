// pending/runs/ID.json: each run whose record is not final. One file for each, because hooks run side by side.
import { existsSync, rmSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { childrenOf } from '../../core/file-names.ts';
import { makePrivateFolder, readJson, replaceFile } from '../../core/files.ts';
import { isRow } from '../history/history.ts';
import type { Run } from './run.ts';
import { upgradePending } from './upgrade-pending.ts';

const VERSION = 2;
const folder = (): string => driftPath('pending', 'runs');

export function saveRun(run: Run, flush: boolean = false): void {
  replaceFile(`${folder()}/${run.row.id}.json`, JSON.stringify({ ...run, version: VERSION }), { flush });
}

export function removeRun(id: string): void {
  rmSync(`${folder()}/${id}.json`, { force: true });
}

export function loadRun(id: string): Run | undefined {
  const run = readJson<Run & { version: number }>(`${folder()}/${id}.json`);
  return run?.version === VERSION && isRow(run.row) ? run : undefined;
}

/** Newest first. */
export function pendingRuns(): Run[] {
  if (existsSync(driftPath('running')) || (!existsSync(folder()) && existsSync(driftPath()))) {
    upgradePending(saveRun);
    makePrivateFolder(folder());
  }
  return childrenOf(folder())
    .flatMap((name) => (name.endsWith('.json') && loadRun(name.slice(0, -5))) || [])
    .sort((a, b) => b.row.sequence - a.row.sequence);
}
