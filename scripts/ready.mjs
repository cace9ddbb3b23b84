// Brings a checkout up to date, so that `npm start` and `npm test` work straight after a clone or a pull.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`);

function refresh(product, sources, program, args) {
  if (sources.every((source) => modified(source) <= modified(product))) return;
  // Stdout is kept for Drift's own results.
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const installed = 'node_modules/.package-lock.json';
// The extra flags undo what an outer `npm install --global` or NODE_ENV=production would pass down.
const install = ['ci', '--include=dev', '--ignore-scripts', '--global=false', '--prefix=.', '--no-audit', '--no-fund'];
refresh(installed, ['package-lock.json'], 'npm', install);
refresh(
  'dist/drift.cjs',
  [installed, 'tuning/adapter.gguf', ...['src', 'shell', 'plugins', 'exam', 'scripts'].flatMap(within)],
  process.execPath,
  ['scripts/build.mjs'],
);
