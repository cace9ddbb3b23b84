// Bundles Drift into dist/. docs/architecture.md gives the reasons for this shape.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import './indexes.mjs';
import { licencesOf } from './licences.mjs';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minify: true,
  logLevel: 'warning',
};

// Importing the `ollama` client loads a browser polyfill, and its `instanceof Headers` loads all of Node's fetch.
// Drift hands it plain headers and a transport of its own, so both only cost time.
const leanOllama = {
  name: 'lean-ollama',
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules\/ollama\/dist\/browser\.mjs$/ }, ({ path }) => ({
      contents: `class Headers {}\n${readFileSync(path, 'utf8').replace("import 'whatwg-fetch';", '')}`,
    }));
  },
};

// Each is a file in dist/lib, which is read only when one of its functions is called.
const LATE = { secretlint: '@secretlint/secretlint-rule-preset-recommend', csv: 'csv-parse/sync' };

// Each of these takes Node milliseconds to load, and is imported by modules that seldom call it.
const lateBuiltins = {
  name: 'late-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(child_process|crypto|timers\/promises|tty|zlib)$/ }, ({ path, namespace }) =>
      namespace === 'late' ? { external: true } : { path, namespace: 'late' },
    );
    for (const [file, name] of Object.entries(LATE))
      bundler.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: `./lib/${file}.cjs`, namespace: 'late' }));
    bundler.onResolve({ filter: /^\.\/lib\//, namespace: 'late' }, () => ({ external: true }));
    bundler.onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, { get: (_, key) => key === '__esModule' ? false : require('${path}')[key] }));`,
    }));
  },
};

// A third of the code, and no part of a quick answer. Each is a file of its own, which is read when it is first used.
const SELDOM_USED = [
  'execa',
  'prompts',
  'fs-extra',
  'cli-table3',
  'diff',
  'smol-toml',
  'node-diff3',
  'http-proxy-agent',
  'https-proxy-agent',
];
const librariesApart = {
  name: 'libraries-apart',
  setup(bundler) {
    const filter = new RegExp(`^(${SELDOM_USED.join('|')})$`);
    bundler.onResolve({ filter }, ({ path }) => ({ path: `./lib/${path}.cjs`, external: true }));
  },
};

async function imported(path) {
  const { outputFiles } = await build({ ...common, entryPoints: [path], format: 'esm', write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

const bundled = [];
async function bundle(options) {
  const { metafile } = await build({ ...options, metafile: true });
  bundled.push(...Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)));
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');

// In the bundle, the entries' text would be read twice at each start: as source, and from V8's cache.
const { INDEX, SECRET_LINES, TEXTS } = await imported('src/programs/entry-texts.ts');
writeFileSync('dist/entries.txt', TEXTS.join(''));
const starts = TEXTS.reduce((found, text) => found.concat(found.at(-1) + Buffer.byteLength(text)), [0]);
const entriesOnDemand = {
  name: 'entries-on-demand',
  setup(bundler) {
    bundler.onLoad({ filter: /programs\/entry-texts\.ts$/ }, () => ({
      contents: `import { openSync, readSync } from 'node:fs';
        export const INDEX = ${JSON.stringify(INDEX)};
        export const SECRET_LINES = ${JSON.stringify(SECRET_LINES)};
        const starts = ${JSON.stringify(starts)};
        const file = openSync(__dirname + '/entries.txt');
        export function textOf(block) {
          const bytes = Buffer.allocUnsafe(starts[block + 1] - starts[block]);
          readSync(file, bytes, { position: starts[block] });
          return bytes.toString();
        }`,
    }));
  },
};

await bundle({
  ...common,
  entryPoints: ['src/main.ts'],
  outfile: 'dist/main.cjs',
  format: 'cjs',
  // Code compiled through node:vm has no `import()`.
  supported: { 'dynamic-import': false },
  banner: { js: '(function (require, module, __dirname) {' },
  footer: { js: '})' },
  plugins: [leanOllama, entriesOnDemand, lateBuiltins, librariesApart],
});
await bundle({
  ...common,
  entryPoints: { ...Object.fromEntries(SELDOM_USED.map((name) => [name, name])), ...LATE },
  outdir: 'dist/lib',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
});
await bundle({
  ...common,
  entryPoints: ['src/fronts/cli/fronts.ts'],
  outfile: 'dist/fronts.cjs',
  format: 'cjs',
  // pi-tui hands it to createRequire, which takes a path too.
  define: { 'import.meta.url': '__filename' },
  // Optional native helpers of ws.
  external: ['bufferutil', 'utf-8-validate'],
  plugins: [leanOllama, entriesOnDemand],
});
await bundle({
  ...common,
  entryPoints: ['page.ts', 'page.css', 'index.html'].map((name) => `src/fronts/web/page/${name}`),
  outdir: 'dist/web',
  platform: 'browser',
  target: 'es2022',
  loader: { '.html': 'copy' },
});
await bundle({ ...common, entryPoints: ['src/model/embedded/helper.ts'], outfile: 'dist/helper.mjs', format: 'esm' });
writeFileSync('dist/licences.txt', licencesOf(bundled));

// The entries of whoever builds Drift stay out of it.
process.env.DRIFT_HOME = 'dist/none';
writeFileSync('dist/watched.json', JSON.stringify((await imported('src/programs/guard/watched.ts')).watchedAmong()));

cpSync('tuning/adapter.gguf', 'dist/adapter.gguf');
// Ollama keeps a copy of the adapter, under a name that has this in it.
writeFileSync(
  'dist/adapter.gguf.id',
  createHash('sha256').update(readFileSync('dist/adapter.gguf')).digest('hex').slice(0, 8),
);
for (const folder of ['shell', 'plugins', 'exam']) cpSync(folder, `dist/${folder}`, { recursive: true });
if (/[^\0-\x7f]/.test(readFileSync('dist/main.cjs', 'utf8')))
  throw new Error('The launcher reads the bundle as ASCII: escape the other characters in regular expressions.');
// The guard answers on descriptor 3.
for (const cache of ['main', 'guard'])
  execFileSync(process.execPath, ['scripts/warm.mjs', cache], { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });

// Last, because its age tells scripts/ready.mjs that the build is whole.
await build({ ...common, entryPoints: ['src/launcher.ts'], outfile: 'dist/drift.cjs', format: 'cjs' });
