// The command that Drift has put on a shell's line, for the Drift that sees the line again when it is accepted.
import { rmSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { readJson, replaceFile } from '../../core/files.ts';
import type { Plan } from '../../core/plan.ts';
import { bootId } from '../../core/processes.ts';
import { redact } from '../../secrets/redact.ts';

export interface Offered {
  query: string;
  plan: Plan;
  unrepeatable?: boolean | undefined;
  isLearned?: boolean | undefined;
  corrects?: string | undefined;
}

const pathFor = (shellPid: number): string => driftPath('pending', 'lines', `${bootId()}-${shellPid}.json`);

export function saveOffered(shellPid: number, offered: Offered): void {
  ensureDriftHome();
  replaceFile(pathFor(shellPid), JSON.stringify({ version: 1, ...redact(offered) }));
}

export const loadOffered = (shellPid: number): Offered | undefined => readJson(pathFor(shellPid));
export const dropOffered = (shellPid: number): void => rmSync(pathFor(shellPid), { force: true });
