// From the settings to the one profile that a request uses. Nothing after this reads the settings' engine, server or key.
import type { ProviderName, Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { refuseIfLocalOnly } from '../providers/access.ts';
import type { NamedProfile } from '../providers/provider.ts';
import { eachProvider } from '../providers/registry.ts';
import { rememberedChoice } from './choice.ts';
import { defaultProfile, destinationOf, profileInUse, profileNamed } from './profiles.ts';

export interface ResolvedProfile extends NamedProfile {
  provider: ProviderName;
}

async function detectProvider(profile: NamedProfile, settings: Settings): Promise<ProviderName> {
  for (const [name, { detect }] of eachProvider()) if (await detect?.(profile, settings)) return name;
  throw new DriftError('No engine was found.', 'Name one with DRIFT_PROVIDER.');
}

/** The provider is the named one, or that of the named server or model, or the one picked before, or the first found. */
export async function withProvider(profile: NamedProfile, settings: Settings): Promise<ResolvedProfile> {
  if (profile.provider !== 'auto') return { ...profile, provider: profile.provider };
  if (profile.endpoint) return { ...profile, provider: await detectProvider(profile, settings) };
  const [owner] = eachProvider().find(([, { owns }]) => owns?.(profile.model ?? '')) ?? [];
  if (owner) return { ...profile, provider: owner };
  const provider = rememberedChoice().provider ?? (await detectProvider(profile, settings));
  return { ...profile, provider, isDetected: true };
}

export async function resolveProfile(settings: Settings): Promise<ResolvedProfile> {
  const name = profileInUse(settings);
  const profile = await withProvider(name ? profileNamed(name, settings) : defaultProfile(settings), settings);
  refuseIfLocalOnly(destinationOf(profile, settings), settings);
  return profile;
}
