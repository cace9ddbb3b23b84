// The models that each provider has, for `drift models`.
import type { Profile, ProviderName, Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import type { SetupDialog } from '../model.ts';
import type { Library, StoredModel } from '../providers/provider.ts';
import { eachProvider, PROVIDERS } from '../providers/registry.ts';
import { rememberChoice, rememberedChoice } from './choice.ts';
import { hasHostedServer, hostOf, libraryProfile, profileInUse } from './profiles.ts';
import { withProvider } from './resolve.ts';

export interface InstalledModel extends StoredModel {
  provider: ProviderName;
  inUse: boolean;
  /** Where a model is that no provider's library holds. */
  host?: string;
  profile?: string;
}

const libraries = (): [ProviderName, Library][] =>
  eachProvider().flatMap(([name, { library }]) => (library ? [[name, library]] : []));

const withoutLatest = (name: string): string => name.replace(/:latest$/, '');

const defaultProvider = ({ provider }: Settings): ProviderName | undefined =>
  provider === 'auto' ? rememberedChoice().provider : provider;

/** The default profile's hosted model, and each named profile's. */
export function servedModels(settings: Settings): InstalledModel[] {
  const inUse = profileInUse(settings);
  const isDefault = !inUse && hasHostedServer(settings) && ['openai', 'auto'].includes(settings.provider);
  const row = (profile: Profile): InstalledModel => ({
    provider: profile.provider,
    name: profile.model ?? '',
    bytes: 0,
    installed: true,
    inUse: true,
    host: hostOf(profile, settings),
  });
  return [
    ...(isDefault ? [row({ provider: 'openai', endpoint: settings.endpoint, model: settings.model })] : []),
    ...Object.entries(settings.profiles).map(([name, profile]) => ({
      ...row(profile),
      profile: name,
      inUse: name === inUse,
    })),
  ];
}

export async function isLocalModel(name: string, settings: Settings): Promise<boolean> {
  return (await listInstalled(settings)).some((model) => [name, `${name}:latest`].includes(model.name));
}

export async function listInstalled(settings: Settings): Promise<InstalledModel[]> {
  const inUse = servedModels(settings).some(({ inUse }) => inUse) ? undefined : defaultProvider(settings);
  const wanted = withoutLatest(settings.model || (inUse && rememberedChoice().models[inUse]) || '');
  const lists = libraries().map(async ([provider, library]) => {
    // An engine that is not running has nothing to list.
    const models = await library.list(libraryProfile(settings), settings).catch(() => []);
    return models.map((model) => ({
      provider,
      ...model,
      inUse: provider === inUse && withoutLatest(model.name) === wanted,
    }));
  });
  return (await Promise.all(lists)).flat();
}

/** Of two engines that have a model of this name, the one in use wins. */
export async function findInstalled(name: string, settings: Settings): Promise<InstalledModel | undefined> {
  const matches = (await listInstalled(settings)).filter(
    (model) => model.installed && [name, `${name}:latest`].includes(model.name),
  );
  return matches.find(({ provider }) => provider === defaultProvider(settings)) ?? matches[0];
}

export async function installedModel(name: string, settings: Settings): Promise<InstalledModel> {
  const model = await findInstalled(name, settings);
  if (!model)
    throw new DriftError(`The model ${name} is not on this machine.`, `Get it with \`drift models pull ${name}\`.`);
  return model;
}

/** Into the engine in use if that can have it, and otherwise into the one that needs least of the user. */
export async function pull(name: string, settings: Settings, dialog: SetupDialog): Promise<void> {
  const profile = libraryProfile(settings);
  const { provider: inUse } = await withProvider({ ...profile, model: '' }, settings);
  const able = libraries().filter(([, library]) => library.canPull(name));
  const [, library] = able.find(([other]) => other === inUse) ?? (able.at(-1) as [ProviderName, Library]);
  await library.pull(name, profile, settings, dialog);
}

/** The other models that go with this one, because they are the same file. */
export function sharersOf({ provider, name }: InstalledModel): string[] {
  return PROVIDERS[provider].library?.sharersOf?.(name) ?? [];
}

export async function removeInstalled({ provider, name }: InstalledModel, settings: Settings): Promise<void> {
  await PROVIDERS[provider].library?.remove(name, libraryProfile(settings), settings);
  const choice = rememberedChoice();
  if (choice.models[provider] === name)
    rememberChoice({ ...choice, models: { ...choice.models, [provider]: undefined } });
}
