// What the guards cost: an agent's hooks in a project of 10,000 files beside a shadow git, and a typed line in each shell.
// Usage: node bench/guarding.mjs [OLD_RUNS]   OLD_RUNS fills the store with that many runs first. It needs zsh and fish.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { load, percentile } from './load.mjs';

const { Home } = await load('../tests/support/home');
const [FILES, RUNS, LINES] = [10_000, 21, 500];
const home = new Home();
const options = { cwd: home.work, env: home.env };
const launcher = `${home.store}/bin/drift`;

function timed(program, words, more = {}) {
  const started = performance.now();
  const { status, stderr } = spawnSync(program, words, { ...options, ...more });
  if (status !== 0) throw new Error(`${program} exited ${status}: ${stderr}`);
  return performance.now() - started;
}

/** Each round takes all the measures in turn, so that they meet the same machine. */
function medians(round) {
  const rounds = Array.from({ length: RUNS }, (_, index) => ({
    node: timed(process.execPath, ['-e', '0']),
    ...round(index),
  }));
  return Object.fromEntries(
    Object.keys(rounds[0]).map((name) => [
      name,
      percentile(
        rounds.map((times) => times[name]),
        0.5,
      ),
    ]),
  );
}

const report = (name, ms, node) =>
  console.log(
    `${name.padEnd(44)}${ms.toFixed(0).padStart(5)} ms${node ? `, ${(ms / node).toFixed(2)} x node's ${node.toFixed(0)} ms` : ''}`,
  );

for (let index = 0; index < FILES; index++) {
  mkdirSync(`${home.work}/d${index % 200}`, { recursive: true });
  writeFileSync(`${home.work}/d${index % 200}/f${index}`, `${index} `.repeat(100 + (index % 500)));
}
home.sh('git init -q; touch script');
for (const words of [
  ['setup', 'bash', '--no-model'],
  ['guard', 'on'],
])
  await home.drift(words);
await home.run('echo old >> d0/f0');
const [old] = readdirSync(`${home.store}/snapshots`);
for (let index = 0; index < Number(process.argv[2] ?? 0); index++) {
  cpSync(`${home.store}/snapshots/${old}`, `${home.store}/snapshots/old-${index}`, { recursive: true });
  writeFileSync(`${home.store}/objects/${index}`, 'x');
}

function hook(name, command, id) {
  const event = {
    hook_event_name: name,
    session_id: 's',
    prompt_id: 'p',
    cwd: home.work,
    tool_name: 'Bash',
    tool_use_id: id,
    tool_input: { command },
  };
  return timed(launcher, ['hook', 'claude'], { input: JSON.stringify(event) });
}

const shadowEnv = { ...home.env, GIT_DIR: `${home.path}/shadow`, GIT_WORK_TREE: home.work };
const shadow = () =>
  timed('sh', ['-c', 'git add -A && git -c gc.auto=0 commit -q --allow-empty -m x'], { env: shadowEnv });
execFileSync('git', ['init', '-q'], { ...options, env: shadowEnv });
report('first script: a shadow git', shadow());
report('first script: the first hook', hook('PreToolUse', './script', 'cold'));
hook('PostToolUse', './script', 'cold');
execFileSync('sync');
const agent = medians((index) => {
  const before = { git: shadow(), drift: hook('PreToolUse', './script', `s${index}`) };
  for (let edit = 0; edit < 10; edit++) writeFileSync(`${home.work}/d${edit}/f${edit}`, `round ${index}`);
  return {
    pair: before.drift + hook('PostToolUse', './script', `s${index}`),
    git: before.git + shadow(),
    look: hook('PreToolUse', 'git status --short | grep -v test | head', `r${index}`),
    looked: hook('PostToolUse', 'git status --short | grep -v test | head', `r${index}`),
  };
});
report('read-only command: the first hook', agent.look, agent.node);
report('read-only command: the second hook', agent.looked, agent.node);
report('unknown script: both hooks', agent.pair);
report('unknown script: a shadow git on both sides', agent.git);
report('the same, plus twice node for each hook', agent.git + 4 * agent.node);

const typedPhase = (phase, detail, env) =>
  timed(launcher, ['typed', phase, 'zsh', String(process.pid), detail], {
    env,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  });
const typed = medians(() => {
  const names = ['one', 'two', 'three'];
  for (const name of names) writeFileSync(`${home.work}/${name}`, `${Math.random()}`);
  const env = { ...home.env, DRIFT_LINE: `rm ${names.join(' ')}`, DRIFT_TYPED: 'rm' };
  const saving = typedPhase('begin', 'now', env);
  for (const name of names) rmSync(`${home.work}/${name}`);
  return { saving, recording: typedPhase('finish', '0', env) };
});
report('typed rm of three files: saving', typed.saving, typed.node);
report('typed rm of three files: recording', typed.recording, typed.node);

const script = medians((index) => {
  const env = { ...home.env, DRIFT_LINE: './script', DRIFT_TYPED: './script' };
  const before = { git: shadow(), drift: typedPhase('begin', 'now', env) };
  for (let edit = 0; edit < 10; edit++) writeFileSync(`${home.work}/d${edit}/f${edit}`, `typed ${index}`);
  return { pair: before.drift + typedPhase('finish', '0', env), git: before.git + shadow() };
});
report('typed script: saving and recording', script.pair);
report('typed script: a shadow git on both sides', script.git);

const LINE = 'git status --short src/fronts docs';
const SHELLS = {
  zsh: [['-f', '-i', '-c'], `repeat COUNT { __drift_guard '${LINE}' '' '${LINE}'; __drift_guard_prompt }`],
  bash: [
    ['--norc', '-i', '-c'],
    `for ((i = 0; i < COUNT; i++)); do READLINE_LINE='${LINE}'; __drift_guard accept-line "$_"; __drift_guard_prompt; done`,
  ],
  fish: [
    ['--no-config', '-i', '-c'],
    `for i in (seq COUNT); __drift_guard_begin now '${LINE}'; __drift_guard_late '${LINE}'; __drift_guard_prompt; end; true`,
  ],
};
for (const [shell, [flags, loop]] of Object.entries(SHELLS)) {
  const run = (count) =>
    timed(shell, [...flags, `source ${home.store}/drift.${shell}; ${loop.replace('COUNT', count)}`]);
  console.log(`a harmless line in ${shell}`.padEnd(44), `${((run(LINES + 1) - run(1)) / LINES).toFixed(2)} ms`);
}
home.remove();
