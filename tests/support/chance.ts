import { spawnSync } from 'node:child_process';
import { ROOT } from './home.ts';

/** A seed that is the same for each run of one commit, so that each commit tries a sample of its own. */
export const commitSeed = () =>
  Number.parseInt(`${spawnSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT }).stdout}`.slice(0, 6), 16) || 0;

/** A seeded source of choices (mulberry32). */
export function chance(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { below, pick: (items) => items[below(items.length)] };
}

/** For fast-check, which prints the seed and the smallest failing input. */
export const seeded = (numRuns) => ({ numRuns, seed: commitSeed() });
