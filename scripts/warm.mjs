// Writes dist/main.cache: V8's compiled code for what one `drift --print` uses. Caching every function instead makes
// the cache so large that loading it takes longer than it saves.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Script } from 'node:vm';

const dist = resolve('dist');
const home = mkdtempSync(join(tmpdir(), 'drift-build-'));
const script = new Script(readFileSync(`${dist}/main.cjs`, 'latin1'));
process.on('exit', () => {
  writeFileSync(`${dist}/main.cache`, script.createCachedData());
  rmSync(home, { recursive: true });
});

const command = `for f in *.txt; do find . -name "$f" -exec ls -l {} + | sort | head -n 1 2>/dev/null; done`;
const answer = { models: [{ name: 'any' }], message: { content: JSON.stringify({ command }) }, done: true };
const server = createServer((_, response) => response.end(`${JSON.stringify(answer)}\n`));
server.listen(0, '127.0.0.1', () => {
  process.env = {
    PATH: process.env.PATH,
    DRIFT_HOME: home,
    DRIFT_REHEARSE: '0',
    OLLAMA_HOST: `127.0.0.1:${server.address().port}`,
  };
  process.argv = ['node', 'drift', '--print', 'list the package files'];
  script.runInThisContext()(createRequire(import.meta.url), {}, dist);
});
