// A whole `drift --print` against a server that answers at once, beside `node -e 0`; and `drift history` by its length.
// Usage: node bench/startup.mjs   It needs GNU time for the memory figure.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { DRIFT, load, percentile } from './load.mjs';

const { Home, FakeServer, plan } = await load('../tests/support/home', '../tests/support/fake-server');
const RUNS = 41;
const server = await new FakeServer([plan('find . -type f -size +1M | sort | head -n 5')]).listen();

async function timed(home, argv) {
  const started = performance.now();
  const [code] = await once(spawn(argv[0], argv.slice(1), { cwd: home.work, env: home.env, stdio: 'ignore' }), 'exit');
  if (code !== 0) throw new Error(`${argv.join(' ')} exited ${code}`);
  return performance.now() - started;
}

async function report(name, setup, args) {
  const home = new Home({ OLLAMA_HOST: server.url });
  setup(home);
  const [node, drift] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    node.push(await timed(home, [process.execPath, '-e', '0']));
    drift.push(await timed(home, [process.execPath, DRIFT, ...args]));
  }
  await timed(home, ['/usr/bin/time', '-f', '%M', '-o', `${home.path}/kb`, process.execPath, DRIFT, ...args]);
  const [base, own] = [node, drift].map((times) => percentile(times, 0.5));
  const megabytes = Number(readFileSync(`${home.path}/kb`, 'utf8')) / 1000;
  console.log(
    `${name.padEnd(30)}${own.toFixed(0)} ms, ${(own / base).toFixed(2)} x node's ${base.toFixed(0)} ms, ${megabytes.toFixed(0)} MB`,
  );
  home.remove();
}

const withHistory = (rows) => (home) => {
  const row = { timestamp: new Date().toISOString(), query: 'list', executed: true, exit_code: 0, snapshot_id: null };
  home.configure({});
  const whole = { summary: '', risk: 'low', explanation: '', commands: [{ command: 'ls', description: '' }] };
  writeFileSync(`${home.store}/history.jsonl`, `${JSON.stringify({ ...row, plan: whole })}\n`.repeat(rows));
};
const files = 'mkdir src; seq -f src/file%g.ts 200 | xargs touch';
const ask = ['--print', 'the five biggest files here'];

await report('--print', (home) => home.sh(files), ask);
await report(
  '--print in a git repository',
  (home) => home.sh(`${files}; git init -q; git add -A; git commit -qm x`),
  ask,
);
const small = (trial) => (home) => {
  home.sh(files);
  Object.assign(home.env, { DRIFT_MODEL: 'tiny:1b', DRIFT_TRIAL: trial, DRIFT_ATTEMPTS: '1' });
};
await report('--print, small model', small('never'), ask);
await report('--print, small model, trial', small('auto'), ask);
await report('check --json', () => {}, ['check', '--json', '--', 'rm -rf build']);
await report('history, 100 rows', withHistory(100), ['history']);
await report('history, 100,000 rows', withHistory(100_000), ['history']);
await server.close();
