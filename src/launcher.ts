#!/usr/bin/env node
// Starts the bundle from V8's code cache. Another Node version rejects the cache and compiles as usual.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${__dirname}/main.cjs`;
const cache = ['hook', 'typed'].includes(process.argv[2] ?? '') ? 'guard' : 'main';
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(`${__dirname}/${cache}.cache`),
});
script.runInThisContext()(require, {}, __dirname);
