// Each agent is exported under the name of its program, which is also its name in `drift guard` and in the history.
export { claude } from './claude.ts';
export { codex } from './codex.ts';
export { cursor } from './cursor.ts';
export { gemini } from './gemini.ts';
export { opencode } from './opencode.ts';
export { pi } from './pi.ts';
