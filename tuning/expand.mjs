// Turns scenes and tasks into lessons, one JSON line each, in a shuffled order.
// Usage: node tuning/expand.mjs [--draws N] [--replay SHARE] [--seed N] [FILE]...
import { parseArgs } from 'node:util';
import { lessonsFrom } from './lessons/select.mjs';

const options = Object.fromEntries(['draws', 'replay', 'seed'].map((name) => [name, { type: 'string' }]));
const { values, positionals } = parseArgs({ allowPositionals: true, options });
for (const { system, exchanges } of lessonsFrom(positionals, values))
  console.log(JSON.stringify({ system, exchanges }));
