import { isWithin } from '../../core/paths.ts';
import { clipped } from '../../core/words.ts';
import { type Effects, isChange } from '../../effects/effects.ts';
import { dependsOnShellOptions } from '../../effects/shell/dialect.ts';
import type { World } from '../../effects/world.ts';
import { maskedPaths } from '../../sandbox/confinement.ts';
import { mayBeReference, type Rewritten } from '../../store/git/references.ts';
import type { Touched } from '../../store/snapshot/scope.ts';
import { gitSummaryIn } from '../git-summary.ts';
import { type Item, type Preview, type PreviewLimit, smallContent } from '../preview.ts';
import { shellArguments } from '../shell-arguments.ts';
import { layoutFor } from './layout.ts';
import { inSandbox, type SandboxRun } from './sandbox.ts';
import { tracesIn } from './upper.ts';

export interface Rehearsal extends Preview {
  touched: Touched[];
  /** The sandbox itself got in the way, so the real run will go differently. */
  hindered: boolean;
}

const TIME_MS = 3000;
/**
 * In an overlay, `mv` has to copy a folder, which takes more permissions than a rename, and names come in another order.
 * What has an ACL for another user cannot be changed there: that is EINVAL, which `mv` takes for a move into itself.
 */
const SANDBOX_TROUBLE =
  /mv: cannot (remove|open|access)|mv: .* subdirectory of itself|cp: .* into itself|Invalid argument|EINVAL|Read-only file system|cross-device link|Value too large|No space left|Network is unreachable|resource busy|[Cc]ould not resolve|name resolution|EROFS|EXDEV|ENOSPC|ENETUNREACH|EAI_AGAIN|ENOTFOUND|\/dev\/tty|Cannot allocate memory/;

function shortfall({ stoppedBy, exitCode, stderr }: SandboxRun): PreviewLimit | undefined {
  if (stoppedBy) return { kind: 'rehearsal-stopped', limit: stoppedBy };
  const lines = stderr.split('\n').filter(Boolean);
  const trouble = lines.find((line) => SANDBOX_TROUBLE.test(line));
  if (trouble) return { kind: 'rehearsal-hindered', said: clipped(trouble, 160) };
  // A complaint comes before the usage that follows it, and after a traceback.
  const cause = lines.find((line) => /^(?!warning|hint)\S+: /i.test(line)) ?? lines.at(-1);
  return exitCode === 0 ? undefined : { kind: 'rehearsal-failed', exitCode, said: cause && clipped(cause, 160) };
}

function rewritten({ path, status, folder, contents }: Item): Rewritten[] {
  if (folder || !mayBeReference(path)) return [];
  const [was, is = ''] = contents ?? [status === 'deleted' ? smallContent(path) : undefined];
  return was ? [{ path, sides: [was.toString(), is.toString()] }] : [];
}

/** Tries the steps on a throw-away copy of the files. The caller must not pass what is blocked. */
export function rehearse(
  steps: readonly string[],
  effects: Effects,
  world: World,
  timeMs: number = TIME_MS,
  signal?: AbortSignal,
): Promise<Rehearsal | undefined> {
  const named = effects.files.filter((file) => isChange(file) && !file.elsewhere).flatMap(({ path }) => path ?? []);
  const masked = process.platform === 'linux' ? maskedPaths(world) : undefined;
  const needsMasked = named.some((path) => masked?.some((mask) => isWithin(path, mask)));
  const folders = new Set(
    named.slice(0, 500).map((path) => (isWithin(path, world.cwd) && world.cwd !== '/' ? world.cwd : path)),
  );
  const layout =
    masked && !needsMasked && !dependsOnShellOptions(steps, world)
      ? layoutFor([world.cwd, world.home, '/tmp', ...folders], world.cwd)
      : undefined;
  if (!layout) return Promise.resolve(undefined);
  const argv = shellArguments(steps, world);
  return inSandbox({ argv, layout, world, timeMs, signal }, (trial): Rehearsal => {
    const { exitCode, stdout, stderr, stoppedBy } = trial;
    const incomplete = shortfall(trial);
    const traces = tracesIn(trial.layers);
    return {
      kind: 'rehearsal',
      ...traces,
      gitSummary:
        effects.gitSummary.length > 0 && exitCode === 0
          ? effects.gitSummary
          : gitSummaryIn(traces.items.flatMap(rewritten)),
      incomplete: incomplete ? [incomplete] : [],
      trial: stoppedBy ? undefined : { exitCode, stdout, stderr },
      hindered: stoppedBy !== undefined || SANDBOX_TROUBLE.test(stderr),
    };
  });
}
