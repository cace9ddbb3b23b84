import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { bundled, ROOT } from '../../../bench/load.mjs';

const WORKER = bundled('../tests/store/laws/worker');
const ENV = {
  ...{
    PATH: `${process.env.DRIFT_TEST_BSD ?? '/usr/local/bin'}:/usr/bin:/bin`,
    DRIFT_TEST_BSD: process.env.DRIFT_TEST_BSD,
    DRIFT_TEST_SHRINKS: process.env.DRIFT_TEST_SHRINKS,
  },
  ...{ LANG: 'C.UTF-8', TERM: 'xterm', DRIFT_TERMINAL: '1', GIT_TEMPLATE_DIR: '' },
  ...{ GIT_AUTHOR_NAME: 'test', GIT_AUTHOR_EMAIL: 'test@example.com' },
  ...{ GIT_COMMITTER_NAME: 'test', GIT_COMMITTER_EMAIL: 'test@example.com' },
};

export const seedsFrom = (first, count) => Array.from({ length: count }, (_, index) => first + index);

/**
 * What was found in each case. `preview` takes the path of `drift run` through the source, and holds its preview too.
 * `run`, `hooks` and `typed` use the build in `dist`.
 */
export async function tryCases(way, seeds, { rehearses = false, dist = `${ROOT}dist` } = {}) {
  const env = { ...ENV, DRIFT_REHEARSE: rehearses ? '1' : '0' };
  // Each program that a case starts is a fork, which takes the longer the larger the heap is.
  const words = [
    '--max-semi-space-size=4',
    '--single-threaded-gc',
    WORKER,
    way,
    dist,
    `${ROOT}tests/support/faults.cjs`,
    ...seeds.map(String),
  ];
  const { stdout } = await promisify(execFile)(process.execPath, words, { env, maxBuffer: 64 << 20 });
  return JSON.parse(`[${stdout.trim().split('\n')}]`);
}
