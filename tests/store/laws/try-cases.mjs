import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { bundled } from '../../../bench/load.mjs';

const WORKER = bundled('../tests/store/laws/worker');
const ENV = {
  ...{
    PATH: `${process.env.DRIFT_TEST_BSD ?? '/usr/local/bin'}:/usr/bin:/bin`,
    DRIFT_TEST_BSD: process.env.DRIFT_TEST_BSD,
  },
  ...{ LANG: 'C.UTF-8', GIT_TEMPLATE_DIR: '' },
  ...{ GIT_AUTHOR_NAME: 'test', GIT_AUTHOR_EMAIL: 'test@example.com' },
  ...{ GIT_COMMITTER_NAME: 'test', GIT_COMMITTER_EMAIL: 'test@example.com' },
};

/** What was found in each case from the seed `first` up to `end`. */
export async function tryCases(first, end, rehearses) {
  const env = { ...ENV, DRIFT_REHEARSE: rehearses ? '1' : '0' };
  const { stdout } = await promisify(execFile)(process.execPath, [WORKER, `${first}`, `${end}`], { env });
  return JSON.parse(`[${stdout.trim().split('\n')}]`);
}
