// Written by scripts/indexes.mjs at each build.
export const PROVIDER_NAMES = ['ollama', 'openai', 'program', 'embedded'] as const;
