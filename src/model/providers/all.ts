// Written by scripts/indexes.mjs at each build.
export { embedded } from '../embedded/embedded.ts';
export { ollama } from './ollama/ollama.ts';
export { openai } from './openai/openai.ts';
export { program } from './program/program.ts';
