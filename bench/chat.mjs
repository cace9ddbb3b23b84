// Gives five small jobs to `drift chat` with a real model, each in a sandbox, and checks what came of them.
// Usage: node bench/chat.mjs [MODEL]   The embedded engine and the model are downloaded into .cache/ if they are missing.
import { execFileSync, spawnSync } from 'node:child_process';
import { DRIFT, load, ROOT } from './load.mjs';

const { Home, sandboxFor } = await load('../tests/support/home');
const [model = 'smollm3:3b'] = process.argv.slice(2);
const CACHE = `${ROOT}.cache/real-engines`;

/** `check` is a shell command, which gets the chat's answer on its input. */
const TASKS = [
  {
    name: 'Change a port in a settings file',
    setup: `printf 'host = "localhost"\\nport = 3000\\n' > settings.toml`,
    prompt: 'change the port in settings.toml to 8080',
    check: `printf 'host = "localhost"\\nport = 8080\\n' | cmp - settings.toml`,
  },
  {
    name: 'Say which errors are in a log',
    setup: `printf '%s\\n' 'INFO started' 'ERROR disk full' 'INFO retrying' 'ERROR connection refused' > app.log`,
    prompt: 'which errors are in app.log?',
    check: `tr '\\n' ' ' | grep -i 'disk.*full' | grep -i 'connection.*refused'`,
  },
  {
    name: 'Delete the .tmp files',
    setup: 'mkdir out; touch a.tmp out/b.tmp notes.txt',
    prompt: 'delete all the .tmp files in this project',
    check: `[ "$(find . -type f)" = ./notes.txt ]`,
  },
  {
    name: 'Find why a test fails, and mend it',
    setup: `echo 'exports.add = (a, b) => a - b;' > add.js
      echo 'require("assert").equal(require("./add.js").add(2, 3), 5);' | tee test.js > ../test.js
      echo '{"scripts": {"test": "node test.js"}}' > package.json`,
    prompt: 'npm test fails. Find out why, and fix the code.',
    check: 'cmp test.js ../test.js && node test.js',
  },
  {
    name: 'Add a changelog entry as a skill describes',
    setup: `echo '* [fix] Round the totals' > CHANGELOG.md; mkdir -p ~/.drift/skills/changelog
      printf '%s\\n' --- 'name: changelog' 'description: Use this to add an entry to the changelog.' --- \\
        'Append one line to CHANGELOG.md, in the form: * [new] What was added' > ~/.drift/skills/changelog/SKILL.md`,
    prompt: 'add a changelog entry for the new export to CSV',
    check: `grep -F '* [fix] Round the totals' CHANGELOG.md && grep -i '^\\* \\[new\\] .*csv' CHANGELOG.md`,
  },
];

const settings = { DRIFT_PROVIDER: 'embedded', DRIFT_MODEL: model, DRIFT_REHEARSE: '0' };
execFileSync(process.execPath, [DRIFT, 'models', 'pull', '--yes', model], {
  env: { ...process.env, ...settings, DRIFT_HOME: CACHE },
  stdio: 'inherit',
});
const home = new Home(settings);
home.sh(`mkdir -p ~/.drift; cp -R '${CACHE}/engine' ~/.drift/; ln -s '${CACHE}/models' ~/.drift/`);
home.configure({ keep_warm_minutes: 0.5 });
// The engine starts outside the sandbox, so that it outlasts each task.
await home.drift(['ask', 'Say yes.']);

const [sandbox, ...options] = sandboxFor(home);
const before = [sandbox, ...options, '--unshare-net'];
for (const { name, setup, prompt, check } of TASKS) {
  home.sh(`find . -mindepth 1 -delete; ${setup}`);
  const started = performance.now();
  const { stdout, stderr } = await home.drift(['chat', '--print', '--yes', '--force', prompt], { before });
  const seconds = (performance.now() - started) / 1000;
  const { status } = spawnSync(sandbox, [...before.slice(1), 'sh', '-c', check], { cwd: home.work, input: stdout });
  console.log(`== ${name}: ${status === 0 ? 'right' : 'wrong'}, ${seconds.toFixed(0)} s\n${stderr}${stdout}`);
}
home.remove();
