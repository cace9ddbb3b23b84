// The embedded engine's helper on a port that a sandbox can reach, with its replies cached by prompt.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { ROOT } from '../load.mjs';

const [HOME, CACHE] = [`${ROOT}.cache/real-engines`, `${ROOT}.cache/replies`];

/** Installs the engine and the model if they are missing. Returns the address. */
export async function embeddedServer({ dist, model, isTaught, live }) {
  mkdirSync(CACHE, { recursive: true });
  const args = ['--print', '--yes', '--no-memory', '--provider', 'embedded', '--model', model, 'list files'];
  execFileSync(process.execPath, [`${dist}/drift.cjs`, ...args], {
    cwd: dist,
    env: { ...process.env, DRIFT_HOME: HOME },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const socketPath = `${HOME}/run/${readdirSync(`${HOME}/run`)[0]}`;
  const adapter = isTaught ? readFileSync(`${dist}/adapter.gguf`) : '';
  const weights = createHash('sha256').update(model).update(adapter).digest('hex');
  const server = createServer(async (incoming, response) => {
    const asked = JSON.parse(await text(incoming));
    // What Drift adds when it speaks to the helper itself.
    const body = JSON.stringify({ ...asked, stable_messages: 1, with_adapter: isTaught && !asked.response_format });
    const file = `${CACHE}/${createHash('sha256').update(weights).update(body).digest('hex')}`;
    if (!live && existsSync(file)) return response.end(readFileSync(file));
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
