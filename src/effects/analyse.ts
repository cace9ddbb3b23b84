import { EffectCollector, LimitReached } from './collector.ts';
import type { Effects } from './effects.ts';
import { asShellReads, hasFishEscape } from './shell/dialect.ts';
import type { ShellState } from './shell/state.ts';
import { LONGEST_COMMAND } from './shell/syntax.ts';
import { literal } from './shell/value.ts';
import { Walker } from './shell/walk.ts';
import { logicalFolder, type World } from './world.ts';

const BASE_ALLOWANCE = 1000;
/** The preview follows real names one by one, so it gets more room. */
const PREVIEW_ALLOWANCE = 200_000;

export function startingShell(world: World): ShellState {
  return {
    dialect: world.shell,
    cwd: world.cwd,
    logical: logicalFolder(world),
    previous: world.shellOptions?.previousFolder,
    pushed: world.shellOptions?.pushedFolders?.reduceRight<ShellState['pushed']>(
      (below, folder) => ({ folder, below }),
      undefined,
    ),
    variables: new Map(
      Object.entries(world.shellOptions?.variables ?? {}).map(([name, texts]) => [name, texts.map(literal)]),
    ),
    functions: new Map(),
    aliases: new Map(Object.entries(world.shellOptions?.aliases ?? {})),
    unusualExpansion: world.shellOptions?.unusualGlobs,
  };
}

/** The effects of steps that run one after another in one shell. It never throws for any text. */
export function analyse(steps: readonly string[], world: World): Effects {
  const length = steps.reduce((sum, step) => sum + step.length, 0);
  const collector = new EffectCollector(world, (world.replay ? PREVIEW_ALLOWANCE : BASE_ALLOWANCE) + length * 2);
  const shell = startingShell(world);
  const variables = new Map(shell.variables);
  try {
    if (length > LONGEST_COMMAND) throw new LimitReached('length');
    const walker = new Walker(collector);
    for (const step of steps) walker.source(literal(asShellReads(step, world)), shell, {});
    if (world.shell === 'fish' && steps.some(hasFishEscape)) collector.unknown({ kind: 'fish-escape' });
  } catch (error) {
    if (!(error instanceof LimitReached || error instanceof RangeError)) throw error;
    const limit = error instanceof LimitReached ? error.limit : 'nesting';
    collector.effects.refused = limit;
    collector.unknown({ kind: 'too-complex', limit });
  }
  // Every command sets `$_`.
  if (
    shell.functions.size > 0 ||
    [...shell.variables].some(([name, value]) => name !== '_' && variables.get(name) !== value)
  )
    collector.expose({ kind: 'shell-state' });
  collector.effects.lastFolder = shell.cwd;
  collector.effects.leavesJobs = collector.jobs.some(({ elsewhere }) => !elsewhere);
  return collector.effects;
}
