// Lets a benchmark import Drift's TypeScript source.
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const DRIFT = `${ROOT}dist/drift.cjs`;

/** The exports of the given modules under src/, in one object. */
export function load(...modules) {
  const outfile = `${ROOT}.cache/bench/${modules.join('+').replaceAll('/', '-')}.mjs`;
  mkdirSync(`${ROOT}.cache/bench`, { recursive: true });
  buildSync({
    stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join('\n'), resolveDir: ROOT },
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    outfile,
  });
  return import(outfile);
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}
