// A process that tries the cases of one way in, as an ordinary user, and prints a line of JSON for each.
// Its arguments are the way, the folder of a built Drift, and the seeds. A seed with `=` before it is a case as it first failed.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { caseFor, commandOf, shrunk, withMoreKinds } from './cases.ts';
import { driverFor } from './driver.ts';
import { type Findings, findingsOf } from './findings.ts';
import { holdToLaws } from './trial.ts';
import { holdTurnToLaws } from './turn-trial.ts';
import { turnFor, type Way } from './turns.ts';

const NOBODY = 65534;
const MOST_SHRUNK = Number(process.env.DRIFT_TEST_SHRINKS ?? 3);
const SHELLS: Way[] = ['zsh', 'bash', 'fish'];

const [way, built, faults, ...seeds] = process.argv.slice(2);
const scratch = realpathSync(mkdtempSync(`${tmpdir()}/drift-laws-`));
const dist = `${scratch}/dist`;
if (way !== 'preview') {
  cpSync(built, dist, { recursive: true });
  cpSync(faults, `${dist}/faults.cjs`);
  mkdirSync(`${scratch}/elsewhere`);
}
// With BSD's tools first on the PATH, Drift takes the ways that it would on a Mac.
if (process.env.DRIFT_TEST_BSD) Object.defineProperty(process, 'platform', { value: 'darwin' });
// Root passes every check of permissions.
if (process.getuid() === 0) {
  spawnSync('chown', ['-R', `${NOBODY}:${NOBODY}`, scratch]);
  process.setgroups([]);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}
process.env.DRIFT_HOME = `${scratch}/store`;
mkdirSync(process.env.DRIFT_HOME);
const drift = way === 'preview' ? undefined : driverFor(dist);
for (const words of way === 'typed'
  ? [
      ['config', 'set', 'guard', 'true'],
      ['setup', 'bash', '--no-model'],
    ]
  : [])
  spawnSync(process.execPath, [`${dist}/drift.cjs`, ...words], {
    env: { ...process.env, HOME: `${scratch}/elsewhere` },
  });

function invent(word: string) {
  const seed = Number(word.replace('=', ''));
  if (way === 'preview') return word.startsWith('=') ? caseFor(seed) : withMoreKinds(caseFor(seed));
  return turnFor(seed, way === 'typed' ? SHELLS[seed % SHELLS.length] : (way as Way));
}

const trial = (it): Promise<Findings> =>
  findingsOf(scratch, (marks) => (drift ? holdTurnToLaws(it, scratch, drift, marks) : holdToLaws(it, scratch, marks)));

let breaches = 0;
for (const word of seeds) {
  let it = invent(word);
  let { marks, breach } = await trial(it);
  if (breach && ++breaches <= MOST_SHRUNK)
    it = await shrunk(it, async (smaller) => {
      const again = (await trial(smaller)).breach;
      if (again?.law === breach.law) breach = again;
      return again === breach;
    });
  const command = 'calls' in it ? it.calls.map((call) => call.command).join(' ⏎ ') : commandOf(it);
  console.log(JSON.stringify({ marks, command, breach: breach && { ...breach, ...it } }));
}
process.chdir('/');
spawnSync('sh', ['-c', 'chmod -R u+rwx "$1"; rm -rf "$1"', 'sh', scratch]);
process.exit(0);
