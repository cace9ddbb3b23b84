// The start that all of a planner's prompts share is read once, and after that restored from disk.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../core/files.ts';

export interface Sequence {
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
  clearHistory(): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, consent: { acceptRisk: true }): Promise<void>;
}

const MOST_KEPT = 3;

function dropOldest(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const file of files.slice(MOST_KEPT)) rmSync(file, { force: true });
}

/** `owner` names the model and the engine: a state from another would load as nonsense. */
export async function startWith(sequence: Sequence, tokens: number[], folder: string, owner: string): Promise<void> {
  if (sequence.compareContextTokens(tokens).firstDifferentIndex >= tokens.length) return;
  const file = join(folder, createHash('sha256').update(`${owner} ${tokens}`).digest('hex').slice(0, 16));
  try {
    await sequence.clearHistory();
    if (existsSync(file)) return await sequence.loadStateFromFile(file, { acceptRisk: true });
    await sequence.evaluateWithoutGeneratingNewTokens(tokens);
    makePrivateFolder(folder);
    await sequence.saveStateToFile(`${file}.tmp`);
    renameSync(`${file}.tmp`, file);
    dropOldest(folder);
  } catch {
    // It only saves time, so a damaged file or a full disk must not cost the answer.
    rmSync(file, { force: true });
  }
}
