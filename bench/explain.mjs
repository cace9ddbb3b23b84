// The share of flags that `drift explain` finds in the manuals, and how long it takes.
// Usage: node bench/explain.mjs [--misses] TASKS.jsonl...   Each line has commands under "gold" and "gold2".
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { DRIFT, load, percentile } from './load.mjs';

const { explainCommand, Home } = await load('workflow/explain/explain', '../tests/support/home');
const files = process.argv.slice(2).filter((arg) => arg !== '--misses');
const commands = files
  .flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line))
  .flatMap(({ gold, gold2 }) => [gold, gold2])
  .filter(Boolean);

const flags = [];
for (const command of commands)
  flags.push(
    ...(await explainCommand(command)).filter(({ kind }) => kind === 'flag').map((flag) => ({ ...flag, command })),
  );
const misses = flags.filter(({ found }) => !found);
if (process.argv.includes('--misses')) for (const { text, command } of misses) console.log(`${text}    in ${command}`);
console.log(
  `${flags.length - misses.length} of ${flags.length} flags explained (${(100 - (100 * misses.length) / flags.length).toFixed(1)}%)`,
);

const home = new Home();
const times = commands
  .filter((_, index) => index % 4 === 0)
  .map((command) => {
    const started = performance.now();
    spawnSync(process.execPath, [DRIFT, 'explain', '--no-summary', command], {
      cwd: home.work,
      env: home.env,
      stdio: 'ignore',
    });
    return performance.now() - started;
  });
home.remove();
console.log(
  `a whole run: median ${percentile(times, 0.5).toFixed(0)} ms, 90th percentile ${percentile(times, 0.9).toFixed(0)} ms`,
);
