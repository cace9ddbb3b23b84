// Puts each task of a suite to Drift or aichat inside the task's file tree, and has the suite's judge score the answers.
// Usage: node bench/accuracy.mjs SUITE [--fresh | --tasks FILE] [--every N] [--aichat] [--ollama URL] [--live] [--env K=V]...
//   SUITE     the folder with judge/ and fixtures/
//   --fresh   the held-out tasks in bench/accuracy/
//   --ollama  use the model "smol" there. Otherwise the embedded engine that `npm test` installed answers.
//   --live    do not answer from the cache of replies, so that the times mean something
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { DRIFT, percentile, ROOT } from './load.mjs';

const [flag, string] = [{ type: 'boolean' }, { type: 'string' }];
const options = {
  fresh: flag,
  aichat: flag,
  live: flag,
  tasks: string,
  every: string,
  ollama: string,
  out: string,
  env: { ...string, multiple: true, default: [] },
};
const { values, positionals } = parseArgs({ allowPositionals: true, options });

// The sandbox runs as another user, who must be able to read all of this.
const stage = mkdtempSync('/var/tmp/drift-bench-');
cpSync(positionals[0], `${stage}/suite`, { recursive: true });
cpSync(dirname(DRIFT), `${stage}/dist`, { recursive: true });
if (values.aichat)
  cpSync(execFileSync('sh', ['-c', 'realpath "$(command -v aichat)"'], { encoding: 'utf8' }).trim(), `${stage}/aichat`);
execFileSync('chmod', ['-R', 'u+w,a+rX', stage]);
if (values.fresh) execFileSync(process.execPath, [`${ROOT}bench/accuracy/fixtures.mjs`, `${stage}/suite/fixtures`]);
const { judge, loadTasks } = await import(`${stage}/suite/judge/judge.mjs`);
const { fixture, runIn } = await import(`${stage}/suite/judge/sandbox.mjs`);
const tasks = loadTasks(
  values.fresh ? [`${ROOT}bench/accuracy/fresh.jsonl`] : values.tasks ? [values.tasks] : [],
).filter((_, index) => index % (values.every ?? 1) === 0);

/** The embedded engine's helper on a port, with its replies cached by prompt. */
async function embeddedServer() {
  const [home, cache] = [`${ROOT}.cache/real-engines`, `${ROOT}.cache/replies`];
  mkdirSync(cache, { recursive: true });
  execFileSync(
    process.execPath,
    [`${stage}/dist/drift.cjs`, '--print', '--provider', 'embedded', '--model', 'smollm2:1.7b', 'list files'],
    { env: { ...process.env, DRIFT_HOME: home }, stdio: 'ignore' },
  );
  const socketPath = `${home}/run/${readdirSync(`${home}/run`)[0]}`;
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const file = `${cache}/${createHash('sha256').update(body).digest('hex')}`;
    if (!values.live && existsSync(file)) return response.end(readFileSync(file));
    const upstream = request({ socketPath, method: 'POST' }, (reply) => {
      const chunks = [];
      reply.on('error', () => {}).on('data', (chunk) => chunks.push(chunk));
      reply.on('close', () => writeFileSync(file, Buffer.concat(chunks))).pipe(response);
    });
    // Drift hangs up on a reply that runs in circles.
    response.on('close', () => upstream.destroy());
    upstream.on('error', () => response.destroy()).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  return `http://127.0.0.1:${server.address().port}`;
}

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const env = {
  DRIFT_HOME: '/tmp/drift',
  AICHAT_CONFIG_FILE: `${stage}/aichat.yaml`,
  ...Object.fromEntries(values.env.map((pair) => pair.split(/=(.*)/s, 2))),
};
Object.assign(
  env,
  values.ollama
    ? { DRIFT_PROVIDER: 'ollama', DRIFT_MODEL: 'smol', DRIFT_ENDPOINT: values.ollama }
    : { DRIFT_PROVIDER: 'openai', DRIFT_MODEL: 'smollm2-1.7b', DRIFT_ENDPOINT: await embeddedServer() },
);
writeFileSync(
  env.AICHAT_CONFIG_FILE,
  `model: local:smol\ntemperature: 0\nclients:\n- {type: openai-compatible, name: local, api_base: "${values.ollama}/v1", models: [{name: smol, max_output_tokens: 200, require_max_tokens: true}]}\n`,
);
const program = values.aichat
  ? `${stage}/aichat -e --`
  : `${process.execPath} ${stage}/dist/drift.cjs suggest --print --`;
const sandboxArgs = [
  '--share-net',
  ...[stage, dirname(process.execPath), '/etc/os-release', '/etc/ssl'].flatMap((path) => ['--ro-bind-try', path, path]),
];

const results = [];
for (const task of tasks) {
  const tree = { ...fixture(task.fs), uid: 1000 };
  // Timed inside the sandbox, so that unpacking the tree does not count.
  const line = `s=$(date +%s%N); ${program} ${quote(task.query)}; code=$?; echo "took $((($(date +%s%N) - s) / 1000000))" >&2; exit $code`;
  const run = await runIn(tree, line, {
    cwd: task.cwd ?? tree.cwd,
    timeout: 180,
    env,
    keepTree: false,
    sandboxArgs,
    limits: false,
  });
  const command = run.rc === 0 ? run.stdout.trim() : '';
  const notes = run.stderr.replace(/took \d+\n$/, '').trim();
  results.push({
    id: task.id,
    group: task.group ?? task.id.split('-')[0],
    query: task.query,
    gold: task.gold,
    command,
    notes,
    ms: Number(/took (\d+)\n$/.exec(run.stderr)?.[1]),
    ...(await judge(task, command)),
  });
  if (values.out) writeFileSync(values.out, results.map((result) => `${JSON.stringify(result)}\n`).join(''));
}

const share = (some, all) => `${some.length}/${all.length} (${Math.round((100 * some.length) / all.length)}%)`;
for (const group of new Set([...results.map((result) => result.group), 'all'])) {
  const members = results.filter((result) => group === 'all' || result.group === group);
  console.log(
    `${group}: ${share(
      members.filter(({ pass }) => pass),
      members,
    )} right`,
  );
}
console.log(
  `wrong, and offered with no doubt: ${share(
    results.filter(({ pass, command, notes }) => !pass && command && !notes.includes('Doubt:')),
    results,
  )}`,
);
if (values.live || values.ollama)
  console.log(
    `time: median ${percentile(
      results.map(({ ms }) => ms),
      0.5,
    )} ms, 90th percentile ${percentile(
      results.map(({ ms }) => ms),
      0.9,
    )} ms`,
  );
rmSync(stage, { recursive: true });
