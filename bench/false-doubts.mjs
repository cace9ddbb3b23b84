// What the planner does with right answers: each task's reference commands are replayed as a strong model's replies.
// Usage: node bench/false-doubts.mjs [SUITE] [--fresh] [--unseen] [--tasks FILE] [--show]
//   The tasks are chosen as in accuracy.mjs. --show prints each doubted answer.
import { chmodSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { openSuite, runInSandbox } from './accuracy/suite.mjs';
import { bundled } from './load.mjs';

const flag = { type: 'boolean' };
const options = { fresh: flag, unseen: flag, show: flag, tasks: { type: 'string' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const { tasks, fixture } = openSuite(positionals[0], values);

/** It runs in the sandbox, where the tasks' paths are real. */
async function replay(stage, name) {
  const { readFileSync } = await import('node:fs');
  const drift = await import(`${stage}/drift.mjs`);
  for (const { id, query, cwd, command } of JSON.parse(readFileSync(`${stage}/${name}.json`))) {
    process.chdir(cwd);
    let calls = 0;
    const chat = async () => {
      calls++;
      return { text: JSON.stringify({ commands: [{ command, description: '' }] }), finished: true };
    };
    const world = drift.currentWorld();
    const planner = new drift.Planner({ name: 'replay', chat }, drift.defaultSettings(), {
      request: query,
      context: drift.contextFor(query, await drift.readFolderSummary(cwd), '', true),
      world,
      check: (plan) => ({ ...drift.check(drift.commandsOf(plan), world), plan }),
    });
    const doubts = await planner.propose().then(
      ({ best }) => [...best.doubts, ...best.corrections].map((note) => Object.values(note).join(' ')),
      (error) => [error.message],
    );
    console.log(JSON.stringify({ id, query, command, doubts, calls }));
  }
}

// The sandbox runs as another user, who must be able to read all of this.
const stage = mkdtempSync('/var/tmp/drift-bench-');
const modules =
  'planner/planner context/context context/folder-summary safety/check effects/world config/settings core/plan';
cpSync(bundled(...modules.split(' ')), `${stage}/drift.mjs`);
writeFileSync(`${stage}/replay.mjs`, `await (${replay})(...process.argv.slice(2));`);
chmodSync(stage, 0o755);
const binds = [stage, dirname(process.execPath), '/etc/os-release'].flatMap((path) => ['--ro-bind-try', path, path]);

const results = [];
for (const name of new Set(tasks.map(({ fs }) => fs))) {
  const tree = { ...fixture(name), uid: 1000 };
  const answers = tasks
    .filter(({ fs }) => fs === name)
    .flatMap((task) => [task.gold, task.gold2].filter(Boolean).map((command) => ({ cwd: tree.cwd, ...task, command })));
  writeFileSync(`${stage}/${name}.json`, JSON.stringify(answers));
  const line = `${process.execPath} ${stage}/replay.mjs ${stage} ${name}`;
  const run = await runInSandbox(tree, line, { cwd: '/', seconds: 600, dropsTree: true }, binds);
  if (run.rc !== 0) throw new Error(run.stderr);
  results.push(...run.stdout.trim().split('\n').map(JSON.parse));
}
rmSync(stage, { recursive: true });

const doubted = results.filter(({ doubts }) => doubts.length > 0);
for (const { id, query, command, doubts, calls } of values.show ? doubted : [])
  console.log(`${id}: ${query}\n  $ ${command}\n  ${doubts.join(' ')} (${calls} calls)`);
const further = results.reduce((sum, { calls }) => sum + calls - 1, 0);
console.log(`${results.length} right answers: ${doubted.length} doubted or changed, ${further} further calls`);
