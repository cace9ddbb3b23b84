// What one shell's line is waiting for, between the three Drift processes that see it.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { orUndefined } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import type { Plan } from '../../core/plan.ts';
import type { HistoryRow } from '../../store/history/history.ts';

export interface Pending {
  query: string;
  /** As it was offered. */
  plan: Plan;
  unrepeatable?: boolean | undefined;
  isLearned?: boolean | undefined;
  /** Set once the command has begun. */
  row?: HistoryRow;
  leavesJobs?: boolean;
  /** For a typed line: what is worth a word afterwards. `unseen` is that it may have worked outside what was saved. */
  tells?: { deleted: boolean; overwritten: boolean; unseen: boolean };
}

const pendingPath = (shellPid: number): string => driftPath('pending', `${hostname()}-${shellPid}.json`);

export function savePending(shellPid: number, pending: Pending): void {
  ensureDriftHome();
  replaceFile(pendingPath(shellPid), JSON.stringify({ version: 1, ...pending }));
}

export function loadPending(shellPid: number): Pending | undefined {
  return orUndefined<Pending>(() => JSON.parse(readText(pendingPath(shellPid)) ?? ''));
}

export function dropPending(shellPid: number): void {
  rmSync(pendingPath(shellPid), { force: true });
}
