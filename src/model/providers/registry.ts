// A provider's file holds little but its record, and loads the rest when it is used.
import { PROVIDER_NAMES } from '../../config/provider-names.ts';
import type { ProviderName } from '../../config/schema.ts';
import * as all from './all.ts';
import type { Provider } from './provider.ts';

export const PROVIDERS: Record<ProviderName, Provider> = all;

/** In the order in which Drift looks for them. */
export const eachProvider = (): [ProviderName, Provider][] => PROVIDER_NAMES.map((name) => [name, PROVIDERS[name]]);
