// Bundles Drift into dist/. docs/architecture.md gives the reasons for this shape.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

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

rmSync('dist', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ['src/main.ts'],
  outfile: 'dist/main.cjs',
  format: 'cjs',
  // Code compiled through node:vm has no `import()`.
  supported: { 'dynamic-import': false },
  banner: { js: '(function (require, module, __dirname) {' },
  footer: { js: '})' },
  plugins: [leanOllama],
});
await build({
  ...common,
  entryPoints: ['src/fronts/cli/fronts.ts'],
  outfile: 'dist/fronts.cjs',
  format: 'cjs',
  // pi-tui hands it to createRequire, which takes a path too.
  define: { 'import.meta.url': '__filename' },
  // Optional native helpers of ws.
  external: ['bufferutil', 'utf-8-validate'],
  plugins: [leanOllama],
});
await build({
  ...common,
  entryPoints: ['page.ts', 'page.css', 'index.html'].map((name) => `src/fronts/web/page/${name}`),
  outdir: 'dist/web',
  platform: 'browser',
  target: 'es2022',
  loader: { '.html': 'copy' },
});
await build({ ...common, entryPoints: ['src/model/embedded/helper.ts'], outfile: 'dist/helper.mjs', format: 'esm' });

const { outputFiles } = await build({
  ...common,
  entryPoints: ['src/programs/watched.ts'],
  format: 'esm',
  write: false,
});
const { watchedAmong } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
// The entries of whoever builds Drift stay out of it.
process.env.DRIFT_HOME = 'dist/none';
writeFileSync('dist/watched.json', JSON.stringify(watchedAmong()));

cpSync('tuning/adapter.gguf', 'dist/adapter.gguf');
// Ollama keeps a copy of the adapter, under a name that has this in it.
writeFileSync(
  'dist/adapter.gguf.id',
  createHash('sha256').update(readFileSync('dist/adapter.gguf')).digest('hex').slice(0, 8),
);
for (const folder of ['shell', 'plugins']) cpSync(folder, `dist/${folder}`, { recursive: true });
if (/[^\0-\x7f]/.test(readFileSync('dist/main.cjs', 'utf8')))
  throw new Error('The launcher reads the bundle as ASCII: escape the other characters in regular expressions.');
// The guard answers on descriptor 3.
for (const cache of ['main', 'guard'])
  execFileSync(process.execPath, ['scripts/warm.mjs', cache], { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });

// Last, because its age tells scripts/ready.mjs that the build is whole.
await build({ ...common, entryPoints: ['src/launcher.ts'], outfile: 'dist/drift.cjs', format: 'cjs' });
