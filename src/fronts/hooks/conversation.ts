// What the events of one conversation of an agent do not repeat: the name of its turn, and the user's prompt.
import { appendFileSync, rmSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { childrenOf, statOf } from '../../core/file-names.ts';
import { makePrivateFolder, readText, replaceFile } from '../../core/files.ts';
import { pendingRuns } from '../../store/runs/pending.ts';
import type { AgentCall, Run } from '../../store/runs/run.ts';
import type { HookEvent } from './event.ts';

export type AgentRun = Run & { caller: AgentCall };

const LONGEST_KEPT_MS = 7 * 86_400_000;

export class ClientConversation {
  readonly name: string;
  private readonly folder: string;

  constructor({ agent, session }: HookEvent) {
    this.name = `${agent}-${session.replace(/[^\w-]/g, '_').slice(-100)}`;
    this.folder = driftPath('pending', 'agents', this.name);
  }

  /** Newest first. */
  pendingRuns(): AgentRun[] {
    return pendingRuns().filter(
      (run): run is AgentRun => run.caller.kind === 'agent' && run.caller.session === this.name,
    );
  }

  /** Drift's own name for the present turn, for a client that only says when one starts and ends. */
  get turn(): string | undefined {
    return readText(`${this.folder}/turn`);
  }

  /** The user's words at the start of the present turn, without their secrets. */
  get prompt(): string | undefined {
    return readText(`${this.folder}/prompt`);
  }

  /** A run of no known turn is noted, in case the end of one is announced. */
  noteLoose(id: string): void {
    appendFileSync(`${makePrivateFolder(this.folder)}/loose`, `${id}\n`, { mode: 0o600 });
  }

  /** Starts the next turn, or with no name ends this one. Returns the ids that were noted since the last such call. */
  moveOn(turn: string | undefined, prompt: string | undefined): string[] {
    const loose = readText(`${this.folder}/loose`)?.split('\n').filter(Boolean) ?? [];
    const folders = childrenOf(driftPath('pending', 'agents')).map((name) => driftPath('pending', 'agents', name));
    const old = folders.filter((folder) => Date.now() - (statOf(folder)?.mtimeMs ?? 0) > LONGEST_KEPT_MS);
    for (const folder of [this.folder, ...old]) rmSync(folder, { recursive: true, force: true });
    if (turn !== undefined) replaceFile(`${this.folder}/turn`, turn);
    if (prompt) replaceFile(`${this.folder}/prompt`, prompt);
    return loose;
  }
}
