// A repository's data and its working files depend on each other, so they go back together or not at all.

import { dirname } from 'node:path';
import { append } from '../../core/lists.ts';
import { isUnder, isWithin } from '../../core/paths.ts';
import { gitText, repositoryAt, treesOf } from '../../effects/files/repository.ts';
import type { RestoreStep } from '../restore/steps.ts';
import type { References } from '../runs/record.ts';
import { type Change, isFolderTime } from '../runs/record.ts';
import { isFolder } from '../snapshot/file-state.ts';
import { dataFinder, isRefresh, movedReferences } from './data.ts';
import { commandsToMatch, referenceChanges, rewrittenIn } from './references.ts';
import { gitDirsOf, partOf } from './working-trees.ts';

export interface AffectedRepository {
  data: string;
  /** The folder by which a person knows it. */
  shown: string;
  /** The run's steps in its data and its working trees. */
  steps: RestoreStep[];
  inData: RestoreStep[];
  /** References that the run did not touch have moved since, other than by work in another working tree. */
  hasMovedOn: boolean;
  /** Something has been committed or staged since, which may need the objects that the run added. */
  needsObjects: boolean;
  /** No restore could give a state that has ever existed: git has gone on from what the run left. */
  isPastReturn(conflicts: ReadonlySet<Change>): boolean;
  /** How to go back with git itself. */
  advice(): string[];
}

export const isIndex = (path: string): boolean => path.endsWith('/index') && gitText(`${dirname(path)}/HEAD`) !== '';

/** A rebase or a merge that stopped names the commit that it started from. */
function startOfOperation(inData: readonly RestoreStep[]): string[] {
  const marks = rewrittenIn(
    inData
      .filter(({ from }) => from.endsWith('/ORIG_HEAD'))
      .map(({ from, expected }) => ({ path: from.replace(/ORIG_HEAD$/, 'HEAD'), sides: [undefined, expected] })),
  );
  return marks.map(({ sides: [, id] }) => `git reset --keep ${id.slice(0, 10)}`);
}

/** `ownPaths` are those that this restore, or one before it in the same undo, answers for. */
export function repositoriesIn(
  steps: readonly RestoreStep[],
  references: References,
  ownPaths: ReadonlySet<string>,
): AffectedRepository[] {
  const dataOf = dataFinder();
  const byData = new Map<string, RestoreStep[]>();
  for (const step of steps) {
    const data = isFolderTime(step.change) ? undefined : dataOf(step.from);
    const isIdle = data && step.expected && step.wanted && isIndex(step.from) && isRefresh(step.expected, step.wanted);
    if (data && !isIdle) append(byData, data, step);
  }
  return [...byData].map(([data, inData]) => {
    const trees = treesOf(data);
    const places = new Set([data, ...trees]);
    const own = steps.filter(({ from }) => isUnder(from, places));
    const moved = movedReferences(data, references, ownPaths);
    const worked = trees.filter((tree) => {
      const state = repositoryAt(tree)?.own;
      const isWorkingFile = ({ from, change }: RestoreStep): boolean =>
        isWithin(from, tree) && !isWithin(from, data) && !isFolderTime(change);
      return own.some((step) => isWorkingFile(step) || step.from === `${state}/index` || step.from === `${state}/HEAD`);
    });
    const states = worked.map((tree) => repositoryAt(tree)?.own);
    const otherTrees = (states.length > 0 ? gitDirsOf(data) : [])
      .filter((gitDir) => !states.includes(gitDir))
      .map((gitDir) => partOf(gitDir, data))
      .filter((isPart) => !inData.some(({ from }) => isPart(from)));
    const isHarmless = (path: string): boolean =>
      (isWithin(path, data) && isIndex(path)) || otherTrees.some((isPart) => isPart(path));
    return {
      data,
      shown: worked[0] ?? trees[0] ?? data,
      steps: own,
      inData,
      hasMovedOn: !moved.every(isHarmless),
      needsObjects: moved.length > 0,
      isPastReturn: (conflicts) =>
        states.some((state) => moved.includes(`${state}/HEAD`) || moved.includes(`${state}/logs/HEAD`)) ||
        inData.some(
          ({ change, from, current }) =>
            conflicts.has(change) && !isIndex(from) && !isFolder(current) && !/_HEAD$|MSG$/.test(from),
        ),
      advice() {
        const changes = referenceChanges(
          rewrittenIn(inData.map(({ from, expected, wanted }) => ({ path: from, sides: [expected, wanted] }))),
        );
        const branch = gitText(`${states[0] ?? data}/HEAD`).replace('ref: refs/heads/', '');
        const commands = commandsToMatch(changes, branch).filter((command) => command !== `git checkout ${branch}`);
        return commands.length > 0 ? commands : startOfOperation(inData);
      },
    };
  });
}
