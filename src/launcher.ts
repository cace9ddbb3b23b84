#!/usr/bin/env node
// Starts the bundle from V8's code cache. Another Node version rejects the cache and compiles as usual.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${__dirname}/main.cjs`;
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(`${__dirname}/main.cache`),
});
script.runInThisContext()(require, {}, __dirname);
