// The models that each engine has, for `drift models`.
import { existsSync, rmSync } from 'node:fs';
import type { Profile, Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { modelPath } from '../embedded/layout.ts';
import type { Provider, SetupDialog } from '../model.ts';
import { isPartOfTaught, listModels, ollamaServer, pullModel, removeModel, TAUGHT_BASE } from '../providers/ollama.ts';
import type { Server } from '../transport/failures.ts';
import { CATALOG, catalogModel, TAUGHT_MODEL } from './catalog.ts';
import { rememberChoice, rememberedChoice } from './choice.ts';
import { endpointOf } from './connect.ts';
import { hostOf, profileInUse } from './profiles.ts';

export interface InstalledModel {
  provider: Provider;
  name: string;
  bytes: number;
  installed: boolean;
  inUse: boolean;
  /** The server of a model that is not in this machine's Ollama or embedded engine. */
  host?: string;
  profile?: string;
}

/** Whether the default settings name an OpenAI-compatible server, in use or not. */
export function hasHostedServer({ provider, endpoint, endpoint_provider: owner }: Settings): boolean {
  return endpoint !== '' && ([provider, owner].includes('openai') || (provider === 'auto' && /\/v1\b/.test(endpoint)));
}

/** A hosted server and its key have nothing to do with it. */
function ollamaOf(settings: Settings, model?: string): Server {
  const own = hasHostedServer(settings) ? { endpoint: '', api_key: '' } : {};
  return ollamaServer(endpointOf({ ...settings, ...own, profile: '' }), model);
}

/** The default settings' hosted model, and each profile's. */
export function servedModels(settings: Settings): InstalledModel[] {
  const inUse = profileInUse(settings);
  const isDefault = !inUse && hasHostedServer(settings) && ['openai', 'auto'].includes(settings.provider);
  const row = (profile: Profile): InstalledModel => ({
    provider: profile.provider,
    name: profile.model ?? '',
    bytes: 0,
    installed: true,
    inUse: true,
    host: hostOf(profile),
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
  const choice = rememberedChoice();
  const isElsewhere = servedModels(settings).some(({ inUse }) => inUse);
  const provider = isElsewhere ? undefined : settings.provider === 'auto' ? choice.provider : settings.provider;
  const pulled = await (async () => listModels(ollamaOf(settings)))().catch(() => []);
  const models = [
    ...pulled
      .map(({ name, size }) => ({ name: name === TAUGHT_BASE ? TAUGHT_MODEL.name : name, bytes: size ?? 0 }))
      .filter(({ name }) => !isPartOfTaught(name))
      .map((model) => ({ provider: 'ollama' as const, ...model, installed: true })),
    ...CATALOG.map((model) => ({
      provider: 'embedded' as const,
      name: model.name,
      bytes: model.bytesOnDisk,
      installed: existsSync(modelPath(model)),
    })),
  ];
  const wanted = (engine: Provider): string => (settings.model || choice.models[engine] || '').replace(/:latest$/, '');
  return models.map((model) => ({
    ...model,
    inUse: model.provider === provider && model.name.replace(/:latest$/, '') === wanted(model.provider),
  }));
}

/** Of two engines that have a model of this name, the one in use wins. */
export async function installedModel(name: string, settings: Settings): Promise<InstalledModel> {
  const preferred = settings.provider === 'auto' ? rememberedChoice().provider : settings.provider;
  const matches = (await listInstalled(settings)).filter(
    (model) => model.installed && [name, `${name}:latest`].includes(model.name),
  );
  const model = matches.find(({ provider }) => provider === preferred) ?? matches[0];
  if (!model)
    throw new DriftError(`The model ${name} is not on this machine.`, `Get it with \`drift models pull ${name}\`.`);
  return model;
}

export async function pull(name: string, settings: Settings, dialog: SetupDialog): Promise<void> {
  const server = ollamaOf(settings, name);
  const known = catalogModel(name);
  const provider = settings.provider === 'auto' ? rememberedChoice().provider : settings.provider;
  const hasOllama = provider === 'ollama' || (!provider && (await listModels(server).catch(() => undefined)));
  const viaOllama = !known || (hasOllama && !known.isOnlyEmbedded);
  if (viaOllama && known === TAUGHT_MODEL)
    await (await import('../providers/ollama-taught.ts')).buildTaught(server, await listModels(server), dialog);
  else if (viaOllama) await pullModel(server, name, dialog);
  else await (await import('../embedded/install.ts')).install(known, false, dialog);
}

/** The other models that go with this one, because they are the same file. */
export function sharersOf({ provider, name }: InstalledModel): string[] {
  const file = provider === 'embedded' && catalogModel(name)?.file;
  return CATALOG.filter((other) => other.file === file && other.name !== name).map((other) => other.name);
}

export async function remove({ provider, name }: InstalledModel, settings: Settings): Promise<void> {
  const [known, server] = [catalogModel(name), ollamaOf(settings, name)];
  if (known && provider === 'embedded') rmSync(modelPath(known));
  else if (known !== TAUGHT_MODEL) await removeModel(server, name);
  else for (const part of await listModels(server)) if (isPartOfTaught(part.name)) await removeModel(server, part.name);
  const choice = rememberedChoice();
  if (choice.models[provider] === name)
    rememberChoice({ ...choice, models: { ...choice.models, [provider]: undefined } });
}
