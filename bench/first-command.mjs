// Time to a printed command with the model out of memory, and then in it, on both engines.
// Usage: node bench/first-command.mjs   It needs `ollama` on the PATH, and the model that `npm run test:model` installed.
import { spawn, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { load, percentile, ROOT } from './load.mjs';

const { Home, until, TAUGHT_MODEL } = await load('../tests/support/home', 'model/selection/catalog');
const REQUESTS = [
  'list the files here',
  'print the current directory',
  'count the lines in notes.txt',
  'show the first 3 lines of notes.txt',
  'how much disk space is free',
  'what is the date',
];
const cache = `${ROOT}.cache/real-engines`;

async function measure(name, home) {
  home.sh('seq 9 > notes.txt');
  const times = [];
  for (const request of REQUESTS) {
    const started = performance.now();
    const { code, stderr } = await home.drift(['--print', request]);
    if (code !== 0) throw new Error(stderr);
    times.push((performance.now() - started) / 1000);
  }
  console.log(`${name}: cold ${times[0].toFixed(1)} s, warm ${percentile(times.slice(1), 0.5).toFixed(1)} s`);
}

const embedded = new Home({ DRIFT_PROVIDER: 'embedded', DRIFT_MODEL: TAUGHT_MODEL.name });
embedded.configure({});
for (const part of ['engine', 'models']) symlinkSync(`${cache}/${part}`, `${embedded.store}/${part}`);
await measure('embedded', embedded);
embedded.remove();

const home = new Home({ OLLAMA_HOST: '127.0.0.1:11501', OLLAMA_NO_CLOUD: '1' });
const server = spawn('ollama', ['serve'], { env: home.env, stdio: 'ignore', detached: true });
await until(() => spawnSync('ollama', ['list'], { env: home.env }).status === 0);
home.configure({});
symlinkSync(`${cache}/models`, `${home.store}/models`);
await home.drift(['models', 'pull', TAUGHT_MODEL.name]);
await measure('Ollama', home).finally(() => process.kill(-server.pid, 'SIGKILL'));
home.remove();
