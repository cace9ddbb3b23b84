// Lets a benchmark import Drift's TypeScript source.
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const DRIFT = `${ROOT}dist/drift.cjs`;

/** Bundles the given modules under src/ into one file, and returns its path. */
export function bundled(...modules) {
  const outfile = `${ROOT}.cache/bench/${modules.join('+').replaceAll('/', '-')}.mjs`;
  mkdirSync(`${ROOT}.cache/bench`, { recursive: true });
  buildSync({
    stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join('\n'), resolveDir: ROOT },
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    outfile,
  });
  return outfile;
}

/** Their exports, in one object. */
export const load = (...modules) => import(bundled(...modules));

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}
