// Written by scripts/indexes.mjs at each build.
export { claude } from './claude.ts';
export { codex } from './codex.ts';
export { cursor } from './cursor.ts';
export { gemini } from './gemini.ts';
export { opencode } from './opencode.ts';
export { pi } from './pi.ts';
