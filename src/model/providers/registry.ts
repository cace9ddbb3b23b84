// A provider's file holds little but its record, and loads the rest when it is used.
import type { ProviderName } from '../../config/schema.ts';
import { embedded } from '../embedded/embedded.ts';
import { ollama } from './ollama/ollama.ts';
import { openAi } from './openai/openai.ts';
import { program } from './program/program.ts';
import type { Provider } from './provider.ts';

/** In the order in which Drift looks for them. */
export const PROVIDERS: Record<ProviderName, Provider> = { ollama, openai: openAi, embedded, program };

export const eachProvider = (): [ProviderName, Provider][] => Object.entries(PROVIDERS) as [ProviderName, Provider][];
