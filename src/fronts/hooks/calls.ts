// What one conversation of an agent is waiting for, between the Drift processes that its hooks start.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { orUndefined } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';
import type { HistoryRow } from '../../store/history/history.ts';
import type { HookEvent } from './event.ts';

export interface Call extends Pick<HookEvent, 'name' | 'callId' | 'input' | 'cwd'> {
  row: HistoryRow;
  /** Its command may outlive its second hook. */
  lingers: boolean;
  /** `returned`: its second hook has come. `overdue`: its turn has ended without that. */
  state: 'waiting' | 'returned' | 'overdue' | 'done';
}

const LONGEST_KEPT_MS = 86_400_000;

const allFolder = (): string => driftPath('pending', 'agents');
const namesIn = (folder: string): string[] => orUndefined(() => readdirSync(folder)) ?? [];

/** Each call is a file of its own, because hooks run side by side. */
export class Calls {
  private readonly folder: string;

  constructor({ agent, session }: HookEvent) {
    this.folder = `${allFolder()}/${agent}-${session.replace(/[^\w-]/g, '_').slice(-100)}`;
  }

  /** Newest first. */
  all(): Call[] {
    return namesIn(this.folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => orUndefined<Call>(() => JSON.parse(readText(`${this.folder}/${name}`) ?? '')) ?? [])
      .sort((a, b) => b.row.timestamp.localeCompare(a.row.timestamp));
  }

  save(call: Call): void {
    replaceFile(`${this.folder}/${call.row.id}.json`, JSON.stringify({ version: 1, ...call }));
  }

  drop({ row }: Call): void {
    rmSync(`${this.folder}/${row.id}.json`, { force: true });
  }

  /** Drift's own name for the present turn, for a client that only says when one starts and ends. */
  get turn(): string | undefined {
    return readText(`${this.folder}/turn`);
  }

  set turn(name: string | undefined) {
    if (name === undefined) rmSync(`${this.folder}/turn`, { force: true });
    else replaceFile(`${this.folder}/turn`, name);
  }
}

export function forgetOldCalls(): void {
  const isOld = (path: string): boolean =>
    Date.now() - (orUndefined(() => statSync(path).mtimeMs) ?? Date.now()) > LONGEST_KEPT_MS;
  for (const folder of namesIn(allFolder()).map((name) => `${allFolder()}/${name}`))
    for (const path of isOld(folder)
      ? [folder]
      : namesIn(folder)
          .map((name) => `${folder}/${name}`)
          .filter(isOld))
      rmSync(path, { recursive: true, force: true });
}
