// Runs each case through `drift run` and `drift undo` in a scratch home, and compares the whole home before and after.
// Usage: node bench/undo.mjs CASES.jsonl [--ordinary]   Each line is {"name", "setup", "command"}. DRIFT_REHEARSE=0 is passed on.
import { readFileSync } from 'node:fs';
import { load } from './load.mjs';

const { Home, treeState } = await load('../tests/support/home');
const cases = readFileSync(process.argv[2], 'utf8')
  .split('\n')
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line));

let exact = 0;
for (const { name, setup, command } of cases) {
  const home = new Home({ DRIFT_REHEARSE: process.env.DRIFT_REHEARSE });
  if (process.argv.includes('--ordinary')) home.asOrdinaryUser();
  home.sh(setup);
  const before = treeState(home.path);
  const run = await home.drift(['run', '--yes', '--force', '--', command]);
  const changed = JSON.stringify(treeState(home.path)) !== JSON.stringify(before);
  const undo = await home.drift(['undo', '--yes']);
  const after = treeState(home.path);
  const wrong = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  if (changed && wrong.length === 0 && undo.code === 0) exact++;
  else
    console.log(`${name}: ${changed ? wrong.join(', ') : 'the command changed nothing'}\n${run.stderr}${undo.stderr}`);
  home.remove();
}
console.log(`${exact} of ${cases.length} restored exactly`);
