// The start that a folder's prompts share, with its summary, is read once, and after that restored from disk.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import type { Sequence } from './sequence.ts';

const MOST_KEPT = 4;
/** Fewer tokens than this are read again sooner than they are saved. */
const WORTH_SAVING = 24;
/** Reading can be called off after each of these. */
const TOKENS_AT_ONCE = 64;

function dropOldest(folder: string): void {
  const files = readdirSync(folder).map((name) => join(folder, name));
  files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const file of files.slice(MOST_KEPT)) rmSync(file, { force: true });
}

/** `owner` names the model and the engine: a state from another would load as nonsense. */
export async function startWith(
  sequence: Sequence,
  tokens: number[],
  { folder, owner, signal }: { folder: string; owner: string; signal: AbortSignal },
): Promise<void> {
  const file = join(folder, createHash('sha256').update(`${owner} ${tokens}`).digest('hex').slice(0, 16));
  attempt(UNREACHABLE, () => utimesSync(file, new Date(), new Date()));
  if (tokens.length - sequence.compareContextTokens(tokens).firstDifferentIndex < WORTH_SAVING) return;
  try {
    if (existsSync(file)) {
      await sequence.clearHistory();
      return await sequence.loadStateFromFile(file, { acceptRisk: true });
    }
    await sequence.adaptStateToTokens(tokens, false);
    for (let at = sequence.nextTokenIndex; at < tokens.length; at += TOKENS_AT_ONCE) {
      if (signal.aborted) return;
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(at, at + TOKENS_AT_ONCE));
    }
    makePrivateFolder(folder);
    await sequence.saveStateToFile(`${file}.tmp`);
    renameSync(`${file}.tmp`, file);
    dropOldest(folder);
  } catch {
    // It only saves time, so a damaged file or a full disk must not cost the answer.
    for (const left of [file, `${file}.tmp`]) rmSync(left, { force: true });
  }
}
