// How hard it would be to get again what a run has taken off the disk. When space is short, the least goes first.

import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { append } from '../../core/lists.ts';
import { commandsOf } from '../../core/plan.ts';
import { repositoryAt } from '../../effects/files/repository.ts';
import { gitSync } from '../../runner/git.ts';
import type { Change, Snapshot } from '../runs/record.ts';
import { type FileState, isUnsaved, kindOf, sameContent } from '../snapshot/file-state.ts';
import { readSaved } from './objects.ts';

export const WORTH = {
  /** A copy of what a run left, which only `diff` needs. */
  none: 0,
  /** A tool makes it again, or git has it. */
  replaceable: 1,
  /** An earlier version of a file that is still there. */
  overwritten: 2,
  /** The only copy of a deleted file. */
  deleted: 3,
} as const;

/** Folders that only a tool fills, and that nobody gives such a name for another purpose. */
const INSTALLED = /\/(node_modules|site-packages|__pycache__|\.(venv|tox|next|nuxt|turbo|mypy_cache))\//;
/** git deletes in time what no commit leads to. Older commits are not searched, which only keeps a copy longer. */
const LIST_COMMITTED = [
  'rev-list',
  '--objects',
  '--no-object-names',
  '--max-count=100',
  '--branches',
  '--tags',
  'HEAD',
];

/** The changes for which the store holds content that is on the disk no more. */
export function lossesIn(files: readonly Change[]): (Change & { before: FileState })[] {
  return files.filter((change): change is Change & { before: FileState } => {
    const { before, after, undone, intact } = change;
    if (undone || intact || !before || kindOf(before) !== 'file' || before.size === 0 || isUnsaved(before))
      return false;
    return !after || !sameContent(before, after);
  });
}

function blobId(state: FileState): string {
  const hash = createHash('sha1').update(`blob ${state.size}\0`);
  return readSaved(state, (piece) => hash.update(piece)) ? hash.digest('hex') : 'none';
}

/** Finds out which of the lost files git has. That means reading them all, so the answer stays in the record. */
export function markWhatGitHas({ files }: Snapshot): boolean {
  const unasked = lossesIn(files).filter(({ inGit }) => inGit === undefined);
  const [byRepository, byFolder] = [new Map<string, typeof unasked>(), new Map<string, string | undefined>()];
  for (const change of unasked) {
    const folder = dirname(change.original);
    if (!byFolder.has(folder)) byFolder.set(folder, repositoryAt(folder)?.data);
    const data = INSTALLED.test(change.original) ? undefined : byFolder.get(folder);
    if (data) append(byRepository, data, change);
  }
  for (const change of unasked) change.inGit = false;
  for (const [data, changes] of byRepository) {
    const committed = new Set(gitSync({ cwd: data }, LIST_COMMITTED)?.split('\n'));
    for (const change of changes) change.inGit = committed.has(blobId(change.before));
  }
  return unasked.length > 0;
}

/** What the same command has written before, and nobody has changed since, is the output of a build. */
export function worthAmong(all: readonly Snapshot[]): (snapshot: Snapshot, change: Change) => number {
  const keyOf = ({ row }: Snapshot, { original }: Change, state: FileState | undefined): string =>
    `${row && commandsOf(row.plan)} ${original} ${state?.size} ${state?.mtime}`;
  const written = new Set(
    all.flatMap((snapshot) =>
      snapshot.files
        .filter(({ after, claim, to }) => claim !== undefined && !to && kindOf(after) === 'file')
        .map((change) => keyOf(snapshot, change, change.after)),
    ),
  );
  return (snapshot, change) => {
    const { original, before, after, claim, inGit } = change;
    const isRebuilt = claim !== undefined && written.has(keyOf(snapshot, change, before));
    if (isRebuilt || INSTALLED.test(original) || (inGit && repositoryAt(dirname(original)))) return WORTH.replaceable;
    return after ? WORTH.overwritten : WORTH.deleted;
  };
}
