// A process that tries the cases from one seed up to another, as an ordinary user, and prints a line of JSON for each.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { caseFor, commandOf, shrunk } from './cases.ts';
import { trial } from './trial.ts';

const NOBODY = 65534;
const MOST_SHRUNK = 3;

// With BSD's tools first on the PATH, Drift takes the ways that it would on a Mac.
if (process.env.DRIFT_TEST_BSD) Object.defineProperty(process, 'platform', { value: 'darwin' });

// Root passes every check of permissions.
if (process.getuid() === 0) {
  process.setgroups([]);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
}
const scratch = realpathSync(mkdtempSync(`${tmpdir()}/drift-laws-`));
const [first, end] = process.argv.slice(2).map(Number);
let breaches = 0;
for (let seed = first; seed < end; seed++) {
  let it = caseFor(seed);
  let { marks, breach } = await trial(it, scratch);
  if (breach && ++breaches <= MOST_SHRUNK)
    it = await shrunk(it, async (smaller) => {
      const again = (await trial(smaller, scratch)).breach;
      if (again?.law === breach.law) breach = again;
      return again === breach;
    });
  console.log(JSON.stringify({ marks, command: commandOf(it), breach: breach && { ...breach, ...it } }));
}
process.chdir('/');
spawnSync('sh', ['-c', 'chmod -R u+rwx "$1"; rm -rf "$1"', 'sh', scratch]);
