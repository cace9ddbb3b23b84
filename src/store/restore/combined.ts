import { isQuiet } from '../runs/record.ts';
import { onePerPath, type Restoration } from './plan.ts';
import type { RestoreStep } from './steps.ts';

/** Restorations that follow one another as one, to be shown. A path that several change in place gets one step. */
export function combined(all: readonly Restoration[]): Restoration {
  const steps: RestoreStep[] = [];
  const lastAt = new Map<string, RestoreStep>();
  for (const restoration of all) {
    const added = restoration.steps.flatMap((step) => {
      const earlier = step.renames || isQuiet(step.change) ? undefined : lastAt.get(step.from);
      if (earlier) Object.assign(earlier, { wanted: step.wanted, isMerged: earlier.isMerged || step.isMerged });
      if (earlier && step.change.unexplained) earlier.change = { ...earlier.change, unexplained: true };
      return earlier ? [] : [{ ...step }];
    });
    for (const step of added) {
      steps.push(step);
      if (step.renames) lastAt.delete(step.path);
      else if (!isQuiet(step.change)) lastAt.set(step.path, step);
    }
  }
  return {
    steps: steps.filter(({ current, wanted }) => current ?? wanted),
    settled: all.flatMap(({ settled }) => settled),
    held: onePerPath(all.flatMap(({ held }) => held)),
    overruled: onePerPath(all.flatMap(({ overruled }) => overruled)),
    keptFolders: all.at(-1)?.keptFolders ?? [],
  };
}
