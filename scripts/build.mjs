// Bundles Drift into dist/. docs/architecture.md gives the reasons for this shape.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifySyntax: true,
  minifyWhitespace: true,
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
await build({ ...common, entryPoints: ['src/model/embedded/helper.ts'], outfile: 'dist/helper.mjs', format: 'esm' });

// Compile every function now. V8 accepts a cache only under the flags that it was saved with, so they are set back.
setFlagsFromString('--no-lazy');
const script = new Script(readFileSync('dist/main.cjs', 'utf8'));
setFlagsFromString('--lazy');
writeFileSync('dist/main.cache', script.createCachedData());

// Last, because its age tells scripts/ready.mjs that the build is whole.
await build({ ...common, entryPoints: ['src/launcher.ts'], outfile: 'dist/drift.cjs', format: 'cjs' });
