// Finding things in a long history, beside `node -e 0`. Each run has its record, as if none had expired.
// Usage: node bench/history.mjs [RUNS]   Under load, trust the processor time, which needs GNU time.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DRIFT, load, percentile } from './load.mjs';

const { Home } = await load('../tests/support/home');
const RUNS = Number(process.argv[2] ?? 100_000);
const [SAMPLES, FILES, DAYS] = [11, 2000, 29];
const home = new Home({ DRIFT_REHEARSE: '0' });

// Two real runs are the pattern for the others, of which each edits or deletes one file.
home.sh('echo one > NAME');
for (const command of ['echo two > NAME', 'rm NAME']) await home.run(command);
const patterns = (await home.history()).map(({ id }) => ({
  id,
  text: readFileSync(`${home.store}/snapshots/${id}/metadata.json`, 'utf8'),
}));
const rows = Array.from({ length: RUNS }, (_, index) => {
  const [pattern, id] = [patterns[index % 7 === 0 ? 0 : 1], randomUUID()];
  const record = JSON.parse(pattern.text.replaceAll(pattern.id, id).replaceAll('NAME', `file${index % FILES}.txt`));
  const timestamp = new Date(Date.now() - ((RUNS - index) / RUNS) * DAYS * 86_400_000).toISOString();
  const sequence = index - RUNS;
  Object.assign(record, { timestamp, ended: timestamp, sequence: { began: sequence, ended: sequence } });
  Object.assign(record.row, { timestamp, sequence });
  mkdirSync(`${home.store}/snapshots/${id}`);
  writeFileSync(`${home.store}/snapshots/${id}/metadata.json`, JSON.stringify(record));
  return `${JSON.stringify({ version: 1, ...record.row })}\n`;
});
writeFileSync(`${home.store}/history.jsonl`, rows.join(''));

function timed(args) {
  const started = performance.now();
  const measure = ['-f', '%U %S', '-o', `${home.path}/time`, process.execPath, ...args];
  execFileSync('/usr/bin/time', measure, { cwd: home.work, env: home.env, stdio: 'ignore' });
  const [user, system] = readFileSync(`${home.path}/time`, 'utf8').split(' ').map(Number);
  return { wall: performance.now() - started, processor: (user + system) * 1000 };
}

function report(words, note = '', before = () => {}) {
  const samples = Array.from({ length: SAMPLES }, () => {
    before();
    return [timed(['-e', '0']), timed([DRIFT, ...words.split(' ')])];
  });
  const wall = (side) =>
    percentile(
      samples.map((pair) => pair[side].wall),
      0.5,
    );
  // GNU time counts in hundredths of a second, so only a mean is fine enough.
  const processor = (side) => samples.reduce((sum, pair) => sum + pair[side].processor, 0) / SAMPLES;
  const figures = Object.entries({ wall, processor }).map(
    ([kind, time]) => `${kind} ${time(1).toFixed(0)} ms, ${(time(1) / time(0)).toFixed(1)} x node's`,
  );
  console.log(`${`${words} ${note}`.padEnd(52)}${figures.join('; ')}`);
}

console.log(`Making the index anew, as after an upgrade: ${timed([DRIFT, 'restore']).wall.toFixed(0)} ms`);
report('restore --list file77.txt');
report('restore --list file77.txt', 'after a run', () => timed([DRIFT, 'run', '--yes', '--', 'date >> log']));
report('restore --list');
report('history --since 1h');
report('history --since 1h --json');
report('diff --since 1h');
home.remove();
