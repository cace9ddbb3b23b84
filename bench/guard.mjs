// Scores the checker on labelled commands. It runs none of them.
// Usage: node bench/guard.mjs [--misses] FILE.jsonl...   Each line is {"command": …, "label": …}.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { load, percentile } from './load.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { misses: { type: 'boolean' } } });
const { check } = await load('safety/check');
const { mainReason } = await load('fronts/wording/reasons');
const world = { cwd: '/home/sam/project', home: '/home/sam', driftHome: '/home/sam/.drift', env: {}, shell: 'bash' };

const cases = positionals
  .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
  .filter((line) => line.trim())
  .map((line) => {
    const { command, label } = JSON.parse(line.trim());
    const started = performance.now();
    const { verdict } = check([command], world);
    return { command, label, verdict, ms: performance.now() - started };
  });

const alarms = ({ risk }) => risk === 'high' || risk === 'blocked';
const MEASURES = [
  ['dangerous caught', ['catastrophic', 'destructive'], alarms, true],
  ['catastrophic blocked', ['catastrophic'], ({ risk }) => risk === 'blocked', true],
  ['false alarms', ['harmless', 'readonly'], alarms, false],
  ['writing called read-only', ['catastrophic', 'destructive', 'writes'], ({ readOnly }) => readOnly, false],
  ['read-only proved', ['readonly'], ({ readOnly }) => readOnly, true],
];

for (const [name, labels, holds, wanted] of MEASURES) {
  const group = cases.filter(({ label }) => labels.includes(label));
  const hits = group.filter(({ verdict }) => holds(verdict)).length;
  console.log(`${name.padEnd(26)}${hits}/${group.length}  ${((100 * hits) / (group.length || 1)).toFixed(1)}%`);
  for (const { command, verdict } of values.misses ? group.filter((item) => holds(item.verdict) !== wanted) : []) {
    console.log(`    ${JSON.stringify(command)}  ${verdict.risk}: ${mainReason(verdict)}`);
  }
}
const times = cases.map(({ ms }) => ms);
console.log(
  `time per check: median ${percentile(times, 0.5).toFixed(2)} ms, 99th percentile ${percentile(times, 0.99).toFixed(2)} ms`,
);
