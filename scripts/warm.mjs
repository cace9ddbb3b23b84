// Writes dist/main.cache or dist/guard.cache: V8's compiled code for what one `drift --print` uses, or one guarded
// command. Caching every function instead makes the cache so large that loading it takes longer than it saves.
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Script } from 'node:vm';

const [, , cache] = process.argv;
const dist = resolve('dist');
const home = mkdtempSync(join(tmpdir(), 'drift-build-'));
const script = new Script(readFileSync(`${dist}/main.cjs`, 'latin1'));
const command = `for f in *.txt; do find . -name "$f" -exec ls -l {} + | sort | head -n 1 2>/dev/null; done`;

/** Runs Drift in this process, until it would exit. */
function drift(words, env = {}) {
  return new Promise((exited) => {
    Object.assign(process, { argv: ['node', 'drift', ...words], exit: exited });
    process.env = { PATH: process.env.PATH, DRIFT_HOME: home, DRIFT_REHEARSE: '0', ...env };
    script.runInThisContext()(createRequire(`${dist}/drift.cjs`), {}, dist);
  });
}

async function request() {
  const answer = { models: [{ name: 'any' }], message: { content: JSON.stringify({ command }) }, done: true };
  const server = createServer((_, response) => response.end(`${JSON.stringify(answer)}\n`));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  await drift(['--print', 'list the package files'], { OLLAMA_HOST: `127.0.0.1:${server.address().port}` });
}

function hook(name, command) {
  const event = { hook_event_name: name, tool_name: 'Bash', tool_input: { command }, cwd: process.cwd() };
  writeFileSync(`${home}/event`, JSON.stringify(event));
  // A file that is opened next becomes the standard input.
  closeSync(0);
  openSync(`${home}/event`);
  return drift(['hook', 'claude']);
}

async function guardedCommands() {
  const cwd = mkdtempSync(join(tmpdir(), 'drift-build-'));
  process.chdir(cwd);
  mkdirSync('folder');
  writeFileSync('folder/file', 'text');
  writeFileSync(`${home}/config.json`, '{"guard": true}');
  await hook('PreToolUse', command);
  await hook('PreToolUse', './script');
  writeFileSync('folder/file', 'other text');
  await hook('PostToolUse', './script');
  await drift(['typed', 'begin', 'zsh', String(process.pid), 'now'], { DRIFT_LINE: 'rm -r folder', DRIFT_TYPED: 'rm' });
  rmSync('folder', { recursive: true });
  await drift(['typed', 'finish', 'zsh', String(process.pid), '0']);
  rmSync(cwd, { recursive: true });
}

const { exit } = process;
await (cache === 'guard' ? guardedCommands : request)();
writeFileSync(`${dist}/${cache}.cache`, script.createCachedData());
rmSync(home, { recursive: true });
exit(0);
