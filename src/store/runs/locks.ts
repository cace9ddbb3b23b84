import { driftPath } from '../../config/home.ts';
import { withLock } from '../../core/lock.ts';
import { usingStore } from '../storage/objects.ts';

/** A comparison must not see a restore half done, nor two restores meet. Work on other paths does not wait. */
export function lockingPaths<T>(paths: readonly string[], work: () => T): Promise<T> {
  return withLock({ folder: driftPath('locks', 'paths'), kind: 'sole', paths, waitMs: 20_000 }, () => usingStore(work));
}
