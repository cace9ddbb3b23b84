// Named models. The settings outside any profile are the default one.
import type { Profile, Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import type { NamedProfile } from '../providers/provider.ts';
import { eachProvider, PROVIDERS } from '../providers/registry.ts';

export function templates(): Map<string, Profile> {
  return new Map(
    eachProvider().flatMap(([provider, { templates }]) =>
      Object.entries(templates).map(([name, template]): [string, Profile] => [name, { provider, ...template }]),
    ),
  );
}

export const isProfile = (name: string, { profiles }: Settings): boolean => Object.hasOwn(profiles, name);

/** Empty for the default one. */
export function profileInUse(settings: Settings): string {
  return !settings.profile && isProfile(settings.model, settings) ? settings.model : settings.profile;
}

export function profileNamed(name: string, settings: Settings): Profile & { name: string } {
  if (isProfile(name, settings)) return { ...(settings.profiles[name] as Profile), name };
  const others = Object.keys(settings.profiles);
  throw new DriftError(
    `There is no profile "${name}".`,
    others.length > 0 ? `You have ${listed(others, 8)}.` : '`drift models add` makes one.',
  );
}

export function defaultProfile({ provider, endpoint, model, api_key: key }: Settings): NamedProfile {
  return { name: '', provider, endpoint, model, api_key: key };
}

/** Whether the default profile names an OpenAI-compatible server, in use or not. */
export function hasHostedServer({ provider, endpoint, endpoint_provider: owner }: Settings): boolean {
  return endpoint !== '' && ([provider, owner].includes('openai') || (provider === 'auto' && /\/v1\b/.test(endpoint)));
}

/** The default profile, for the engines that keep models. A hosted server and its key have nothing to do with those. */
export function libraryProfile(settings: Settings): NamedProfile {
  return { ...defaultProfile(settings), ...(hasHostedServer(settings) && { endpoint: '', api_key: '' }) };
}

export const destinationOf = (profile: Profile, settings: Settings): string | undefined =>
  PROVIDERS[profile.provider].destination(profile, settings);

/** Where its requests go, in words. */
export const hostOf = (profile: Profile, settings: Settings): string =>
  destinationOf(profile, settings) ?? 'this machine';

/** The one that the user has named so, or else their only other one. */
export function strongerProfile(settings: Settings): { name: string; host: string } | undefined {
  const names = Object.keys(settings.profiles);
  const name = settings.stronger || (names.length === 1 ? (names[0] ?? '') : '');
  if (!isProfile(name, settings) || name === profileInUse(settings)) return undefined;
  const profile = profileNamed(name, settings);
  return settings.local_only && destinationOf(profile, settings)
    ? undefined
    : { name, host: hostOf(profile, settings) };
}
