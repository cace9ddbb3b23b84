// Stronger models that the user has at hand: a coding agent, a key in the environment, or a larger model in Ollama.
import type { Profile, Settings } from '../../config/schema.ts';
import { listed } from '../../core/words.ts';
import { isSmall, type Model } from '../model.ts';
import type { Discovery } from '../providers/provider.ts';
import { eachProvider, PROVIDERS } from '../providers/registry.ts';
import { destinationOf, templates } from './profiles.ts';

export interface Upgrade extends Discovery {
  profile: Profile;
  /** Undefined if it is on this machine. */
  destination: string | undefined;
}

/** It only looks, and sends nothing to another machine. `current` is undefined where no model is set up. */
export async function findUpgrades(settings: Settings, current: Model | undefined): Promise<Upgrade[]> {
  if (current?.remoteHost || process.env.DRIFT_LOAN) return [];
  const found = (await Promise.all(eachProvider().map(([, provider]) => provider.discover?.(settings) ?? []))).flat();
  const [largest] = found
    .filter((local) => !isSmall(local) && (local.billions ?? 0) > (current ? (current.billions ?? Infinity) : 0))
    .sort((a, b) => (b.billions ?? 0) - (a.billions ?? 0));
  return found
    .filter((discovery) => discovery.billions === undefined || discovery === largest)
    .map((discovery) => {
      const profile = { ...(templates().get(discovery.template) as Profile), model: discovery.model };
      return { ...discovery, profile, destination: destinationOf(profile, settings) };
    })
    .filter(({ destination }) => !(destination && settings.local_only));
}

export const needsModelName = ({ profile }: Upgrade): boolean =>
  !profile.model && PROVIDERS[profile.provider].modelNames !== undefined;

export function upgradeAdvice(upgrades: Upgrade[]): string | undefined {
  const [first] = upgrades;
  if (!first) return undefined;
  const model = needsModelName(first) ? 'NAME' : first.model;
  const add = `drift models add strong ${first.template}${model ? ` --model ${model}` : ''} --stronger`;
  return [
    `A stronger model is at hand: ${listed(
      upgrades.map(({ found }) => found),
      6,
    )}.`,
    `\`${add}\` makes ${upgrades.length > 1 ? 'the first' : 'it'} your second opinion, and \`drift models use strong\` then asks it every time.`,
    ...(first.destination ? [`Those requests go to ${first.destination}.`] : []),
  ].join(' ');
}
