// Puts each task of a suite to Drift or aichat inside the task's file tree, and has the exam's judge score the answers.
// Usage: node bench/accuracy.mjs [SUITE] [OPTION]...
//   SUITE           a folder with more tasks in *.jsonl, and their fixtures/. With no tasks named, the exam's are used
//   --fresh         the development tasks in exam/fresh.jsonl
//   --validation    the tasks in bench/accuracy/ that adapters are compared on, and the threshold of doubt is checked on
//   --unseen        the held-out tasks in bench/accuracy/
//   --tasks FILE    other tasks; --every N takes a part of them, and --out FILE keeps each answer
//   --model NAME    another model than the taught one; --adapter FILE tries another adapter
//   --ollama URL    use the model "smol" there, unless --model names one. Otherwise the embedded engine answers
//   --aichat        ask aichat, through --ollama, in place of Drift
//   --beside URL    ask aichat too, task by task, with the model "smol" of the Ollama at URL
//   --live          do not answer from the cache of replies, so that the times mean something
//   --fit           ask once for each task, and show what each threshold of doubt would do
//   --env K=V       for Drift
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { embeddedServer } from './accuracy/engine.mjs';
import { reportAccuracy, reportThresholds, times } from './accuracy/report.mjs';
import { openSuite, runInSandbox } from './accuracy/suite.mjs';
import { DRIFT, load, ROOT } from './load.mjs';

const [flag, string] = [{ type: 'boolean' }, { type: 'string' }];
const options = {
  ...Object.fromEntries(['fresh', 'validation', 'unseen', 'aichat', 'live', 'fit'].map((name) => [name, flag])),
  ...Object.fromEntries(
    ['tasks', 'every', 'ollama', 'beside', 'model', 'adapter', 'out'].map((name) => [name, string]),
  ),
  env: { ...string, multiple: true, default: [] },
};
const { values, positionals } = parseArgs({ allowPositionals: true, options });
execFileSync(process.execPath, [`${ROOT}scripts/ready.mjs`], { stdio: 'inherit' });
const { TAUGHT_MODEL, quote } = await load('model/selection/catalog', 'effects/shell/quote');

// The sandbox runs as another user, who must be able to read all of this.
const stage = mkdtempSync('/var/tmp/drift-bench-');
cpSync(dirname(DRIFT), `${stage}/dist`, { recursive: true });
if (values.adapter) cpSync(values.adapter, `${stage}/dist/adapter.gguf`);
if (values.aichat || values.beside)
  cpSync(execFileSync('sh', ['-c', 'realpath "$(command -v aichat)"'], { encoding: 'utf8' }).trim(), `${stage}/aichat`);
execFileSync('chmod', ['-R', 'u+w,a+rX', stage]);
const { fixture, judge, ...suite } = openSuite(positionals[0], values);
const tasks = suite.tasks.filter((_, index) => index % (values.every ?? 1) === 0);

const given = Object.fromEntries(values.env.map((pair) => pair.split(/=(.*)/s, 2)));
const model = values.model ?? given.DRIFT_MODEL ?? (values.ollama ? 'smol' : TAUGHT_MODEL.name);
const engine = { dist: `${stage}/dist`, model, isTaught: model === TAUGHT_MODEL.name, live: values.live };
const env = {
  DRIFT_HOME: '/tmp/drift',
  AICHAT_CONFIG_FILE: `${stage}/aichat.yaml`,
  ...(values.fit && { DRIFT_ATTEMPTS: '1' }),
  ...given,
  DRIFT_MODEL: model,
  DRIFT_PROVIDER: values.ollama ? 'ollama' : 'openai',
  DRIFT_ENDPOINT: values.ollama ?? (await embeddedServer(engine)),
};
writeFileSync(
  env.AICHAT_CONFIG_FILE,
  `model: local:smol\ntemperature: 0\nclients:\n- {type: openai-compatible, name: local, api_base: "${values.beside ?? values.ollama}/v1", models: [{name: smol, max_output_tokens: 200, require_max_tokens: true}]}\n`,
);
const AICHAT = `${stage}/aichat -e --`;
const program = values.aichat ? AICHAT : `${process.execPath} ${stage}/dist/drift.cjs suggest --print --verbose --`;
const sandboxArgs = [
  '--share-net',
  ...[stage, dirname(process.execPath), '/etc/os-release', '/etc/ssl'].flatMap((path) => ['--ro-bind-try', path, path]),
];

async function answerOf(asker, task) {
  const tree = { ...fixture(task.fs), uid: 1000 };
  // Timed inside the sandbox, so that unpacking the tree does not count.
  const line = `s=$(date +%s%N); ${asker} ${quote(task.query)}; code=$?; echo "took $((($(date +%s%N) - s) / 1000000))" >&2; exit $code`;
  const run = await runInSandbox(
    tree,
    line,
    { cwd: task.cwd ?? tree.cwd, seconds: 180, env, dropsTree: true },
    sandboxArgs,
  );
  const command = run.rc === 0 ? run.stdout.trim() : '';
  const notes = run.stderr.replace(/took \d+\n$/, '').trim();
  const [, second] = /^Runner-up: (.*)/m.exec(notes) ?? [];
  return {
    id: task.id,
    group: task.group ?? task.id.split('-')[0],
    kind: task.kind,
    query: task.query,
    gold: task.gold,
    command,
    notes,
    sureness: Number(/^Confidence ([\d.]+)/m.exec(notes)?.[1]),
    runnerUp: second && { command: second, ...(await judge(task, second)) },
    ms: Number(/took (\d+)\n$/.exec(run.stderr)?.[1]),
    ...(await judge(task, command)),
  };
}

const [results, rivals] = [[], []];
for (const task of tasks) {
  results.push(await answerOf(program, task));
  if (values.beside) rivals.push(await answerOf(AICHAT, task));
  if (values.out) writeFileSync(values.out, results.map((result) => `${JSON.stringify(result)}\n`).join(''));
}

reportAccuracy(results);
if (values.fit) reportThresholds(results);
if (values.live || values.ollama) console.log(`time: ${times(results)}`);
if (values.beside)
  console.log(`aichat: ${rivals.filter(({ pass }) => pass).length}/${rivals.length} right, ${times(rivals)}`);
rmSync(stage, { recursive: true });
